package main

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/wave"
)

func waveStepCommands() []*cobra.Command {
	return []*cobra.Command{
		waveStepCommand(wave.Start, &cobra.Command{
			Use:     "start ID",
			Short:   "Begin a pending task, or retry a failed one",
			Example: "gsd-state wave start W2-001",
		}),
		waveStepCommand(wave.Complete, &cobra.Command{
			Use:     "complete ID",
			Short:   "Say that a task's work is done, and ready to verify",
			Example: "gsd-state wave complete W2-001",
		}),
		waveVerifyCommand(),
		waveStepCommand(wave.Fail, &cobra.Command{
			Use:     "fail ID [-m WHY]",
			Short:   "Say that a task in progress failed",
			Example: "gsd-state wave fail W2-001 -m 'The source report is missing'",
		}),
		waveStepCommand(wave.Block, &cobra.Command{
			Use:     "block ID [-m WHY]",
			Short:   "Say that a task in progress cannot go on",
			Example: "gsd-state wave block W2-001 --type FILE_SIZE_LIMIT -m 'The memo has 1.2 MB' --resolution 'Edit it by section'",
		}),
		waveStepCommand(wave.Unblock, &cobra.Command{
			Use:     "unblock [ID] [-m HOW]",
			Args:    argCount(0, 1),
			Short:   "Resolve a block, and put its task in progress again",
			Long:    "Leave out ID for a blocking issue that names no task.",
			Example: "gsd-state wave unblock W2-001 -m 'Edited it by section' --workaround",
		}),
		waveStepCommand(wave.Skip, &cobra.Command{
			Use:     "skip ID [-m WHY]",
			Short:   "Give up a task, so that nothing waits for it",
			Example: "gsd-state wave skip W2-001 -m 'The section was dropped'",
		}),
		waveStepCommand(wave.Reopen, &cobra.Command{
			Use:     "reopen ID [-m WHY]",
			Short:   "Make a completed, verified or skipped task pending again",
			Long:    "The waves after it wait for it again. What they have done stays done.",
			Example: "gsd-state wave reopen W2-001 -m 'Its source has changed'",
		}),
	}
}

// defineStepFlags defines the flags, such as -m, of the wave command for step.Action.
func defineStepFlags(flags *pflag.FlagSet, step *wave.Step) {
	switch step.Action {
	case wave.Verify, wave.Fail, wave.Skip, wave.Reopen:
		flags.StringVarP(&step.Message, "message", "m", "", "say `WHY`")
	case wave.Block:
		flags.StringVarP(&step.Message, "message", "m", "", "say `WHY`")
		flags.StringVar(&step.IssueType, "type", "", "the `KIND` of block, such as FILE_SIZE_LIMIT, SCRIPT_FAILURE or VALIDATION_FAILED")
		flags.StringVar(&step.Resolution, "resolution", "", "say `HOW` it could be resolved")
	case wave.Unblock:
		flags.StringVarP(&step.Message, "message", "m", "", "say `HOW` it was resolved")
		flags.BoolVar(&step.Workaround, "workaround", false, "the cause is still there")
	}
}

// waveStepCommand makes cmd apply one action to a task, whose id is the one argument unless cmd
// sets Args.
func waveStepCommand(what wave.Action, cmd *cobra.Command) *cobra.Command {
	if cmd.Args == nil {
		cmd.Args = argCount(1, 1)
	}
	flags := cmd.Flags()
	step := wave.Step{Action: what}
	defineStepFlags(flags, &step)
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = onSession(flags, func(session *wave.Session, args []string) error {
		if len(args) > 0 {
			step.Task = args[0]
		}
		return applyWaveStep(session, step, *asJSON)
	})
	return cmd
}

// applyWaveStep changes a wave task's status and prints the result. A failed verification gives exit status 1.
func applyWaveStep(session *wave.Session, step wave.Step, asJSON bool) error {
	result, err := session.Apply(step)
	if err != nil {
		return err
	}
	if !asJSON {
		printWaveResult(result)
	} else if err := printJSON(result); err != nil {
		return err
	}
	if step.Action == wave.Verify && result.Status != wave.Verified {
		return exitStatus(exitRefused)
	}
	return nil
}

func waveVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify ID [--check COMMAND [--expect TEXT] [--actual TEXT]]... [-- PROGRAM [ARGUMENT...]]",
		Short: "Check a completed task, and record the result",
		Long: "sh runs each --check; a program after -- runs without a shell. A check expects exit 0, or with\n" +
			"--expect its output: a text, a bound such as '>=50', or 'exit N'. If a check fails, so does the\n" +
			"task: the end of its output is shown and stored, and the exit status is 1. With no check, the\ntask is verified on your word.",
		Example: "gsd-state wave verify W3-001 --check 'grep -c ^### memo.md' --expect '>=50'\n" +
			"gsd-state wave verify W3-002 --check 'rows in the table' --expect 4 --actual 4\n" +
			"gsd-state wave verify 02-01 -- go test ./...",
		Args:              argCount(1, unlimited),
		ValidArgsFunction: completeFiles,
	}
	flags := cmd.Flags()
	checks := defineChecks(flags)
	step := wave.Step{Action: wave.Verify}
	flags.BoolVar(&step.Rejected, "reject", false, "fail the task on your word")
	defineStepFlags(flags, &step)
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = onSession(flags, func(session *wave.Session, args []string) error {
		if len(args) > 1 && flags.ArgsLenAtDash() != 1 {
			return usageError("name one task, and put -- before a program")
		}
		toRun, err := checks(args[1:])
		if err != nil {
			return err
		}
		step.Task = args[0]
		step.Checks, err = session.RunChecks(step.Task, toRun)
		if err != nil {
			return err
		}
		return applyWaveStep(session, step, *asJSON)
	})
	return cmd
}

// defineChecks defines --check, --expect and --actual, whose order matters: --expect and --actual
// belong to the --check before them. Before any --check, they belong to the program after "--".
// The function that it returns takes that program, and returns all the checks.
func defineChecks(flags *pflag.FlagSet) func(program []string) ([]wave.CheckRequest, error) {
	checks := make([]wave.CheckRequest, 1) // the first is for the program after "--"
	flags.Func("check", "run `COMMAND` with sh; may be repeated", func(command string) error {
		if command == "" {
			return errors.New("an empty command checks nothing")
		}
		checks = append(checks, wave.CheckRequest{Command: command})
		return nil
	})
	flags.Func("expect", "the `TEXT` that the check before it must print", func(text string) error {
		if text == "" {
			return errors.New("it is empty; leave it out to expect exit 0")
		}
		checks[len(checks)-1].Expected = text
		return nil
	})
	flags.Func("actual", "the `TEXT` that you found yourself; the check before it is not run", func(text string) error {
		checks[len(checks)-1].Actual = &text
		return nil
	})
	return func(program []string) ([]wave.CheckRequest, error) {
		if len(program) > 0 {
			checks[0].Args = program
			return checks, nil
		}
		if checks[0].Expected != "" || checks[0].Actual != nil {
			return nil, usageError("put --expect and --actual after their --check")
		}
		return checks[1:], nil
	}
}

func waveRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run ID -- PROGRAM [ARGUMENT...]",
		Short: "Run a task's script, and record how it ended",
		Long: "It starts the task if need be, and runs the program here, without a shell. Exit code 0 completes\n" +
			"the task. Any other fails it, and the exit status is 1. A run that is killed stays in progress,\nand `wave resume` reports it.",
		Example:           "gsd-state wave run W3-SCAN --output gaps.json -- python3 scan.py memo.md",
		Args:              argCount(2, unlimited),
		ValidArgsFunction: completeFiles,
	}
	flags := cmd.Flags()
	outputs := flags.StringArray("output", nil, "record `FILE` as an output (default: the session's files that change)")
	allowedExits := flags.IntSlice("allow-exit", nil, "let the exit `CODE` complete the task too")
	cmd.RunE = onSession(flags, func(session *wave.Session, args []string) error {
		if flags.ArgsLenAtDash() != 1 {
			return usageError("put -- between the task's id and the program")
		}
		result, err := session.Run(wave.Script{Task: args[0], Args: args[1:], Outputs: *outputs, AllowedExits: *allowedExits})
		if err != nil {
			return err
		}
		// The result goes to standard error, so that standard output holds only what the script printed.
		say(waveResultLine(result) + "\nNext: " + result.Next.String())
		if result.Status != wave.Completed && result.Status != wave.Verified {
			return exitStatus(exitRefused)
		}
		return nil
	})
	return cmd
}
