package main

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/markdown"
)

func waveStepCommands() []*cobra.Command {
	return []*cobra.Command{
		waveStepCommand(wave.Start, nil, &cobra.Command{
			Use:     "start ID",
			Args:    argCount(1, 1),
			Short:   "Begin a pending task, or retry a failed one",
			Example: "gsd-state wave start W2-001",
		}),
		waveStepCommand(wave.Complete, nil, &cobra.Command{
			Use:     "complete ID",
			Args:    argCount(1, 1),
			Short:   "Say that a task's work is done, and ready to verify",
			Example: "gsd-state wave complete W2-001",
		}),
		waveVerifyCommand(),
		waveStepCommand(wave.Fail, defineWhy, &cobra.Command{
			Use:     "fail ID [-m WHY]",
			Args:    argCount(1, 1),
			Short:   "Say that a task in progress failed",
			Example: "gsd-state wave fail W2-001 -m 'The source report is missing'",
		}),
		waveStepCommand(wave.Block, defineBlock, &cobra.Command{
			Use:     "block ID [-m WHY]",
			Args:    argCount(1, 1),
			Short:   "Say that a task in progress cannot go on",
			Example: "gsd-state wave block W2-001 --type FILE_SIZE_LIMIT -m 'The memo has 1.2 MB' --resolution 'Edit it by section'",
		}),
		waveStepCommand(wave.Unblock, defineUnblock, &cobra.Command{
			Use:     "unblock [ID] [-m HOW]",
			Args:    argCount(0, 1),
			Short:   "Resolve a block, and put its task in progress again",
			Long:    "Leave out ID for a blocking issue that names no task.",
			Example: "gsd-state wave unblock W2-001 -m 'Edited it by section' --workaround",
		}),
		waveStepCommand(wave.Skip, defineWhy, &cobra.Command{
			Use:     "skip ID [-m WHY]",
			Args:    argCount(1, 1),
			Short:   "Give up a task, so that nothing waits for it",
			Example: "gsd-state wave skip W2-001 -m 'The section was dropped'",
		}),
		waveStepCommand(wave.Reopen, defineWhy, &cobra.Command{
			Use:     "reopen ID [-m WHY]",
			Args:    argCount(1, 1),
			Short:   "Make a completed, verified or skipped task pending again",
			Long:    "The waves after it wait for it again. What they have done stays done.",
			Example: "gsd-state wave reopen W2-001 -m 'Its source has changed'",
		}),
	}
}

func defineWhy(flags *pflag.FlagSet, step *wave.Step) {
	flags.StringVarP(&step.Message, "message", "m", "", "say `WHY`")
}

func defineBlock(flags *pflag.FlagSet, step *wave.Step) {
	defineWhy(flags, step)
	flags.StringVar(&step.IssueType, "type", "", "the `KIND` of block, such as FILE_SIZE_LIMIT, SCRIPT_FAILURE or VALIDATION_FAILED")
	flags.StringVar(&step.Resolution, "resolution", "", "say `HOW` it could be resolved")
}

func defineUnblock(flags *pflag.FlagSet, step *wave.Step) {
	flags.StringVarP(&step.Message, "message", "m", "", "say `HOW` it was resolved")
	flags.BoolVar(&step.Workaround, "workaround", false, "the cause is still there")
}

// waveStepCommand makes cmd apply one action to a task. defineFlags, if not nil,
// adds the flags that only this action has.
func waveStepCommand(what wave.Action, defineFlags func(*pflag.FlagSet, *wave.Step), cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	step := wave.Step{Action: what}
	if defineFlags != nil {
		defineFlags(flags, &step)
	}
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = onSession(flags, func(session *wave.Session, args []string) error {
		if len(args) > 0 {
			step.Task = args[0]
		}
		result, err := session.Apply(step)
		if err != nil {
			return err
		}
		return printWaveResult(result, *asJSON)
	})
	return cmd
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
	alsoGood := flags.IntSlice("allow-exit", nil, "let the exit `CODE` complete the task too")
	cmd.RunE = onSession(flags, func(session *wave.Session, args []string) error {
		if flags.ArgsLenAtDash() != 1 {
			return usageError("put -- between the task's id and the program")
		}
		cmd := exec.Command(args[1], args[2:]...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		result, err := session.Run(wave.Script{Task: args[0], Cmd: cmd, Outputs: *outputs, AlsoGood: *alsoGood})
		if err != nil {
			return err
		}
		// Standard output is the script's.
		say(waveResultLine(result) + "\nNext: " + result.Next.String())
		if result.Status != wave.Completed && result.Status != wave.Verified {
			return exitStatus(exitRefused)
		}
		return nil
	})
	return cmd
}

func printWaveResult(result wave.Result, asJSON bool) error {
	if asJSON {
		return printJSON(result)
	}
	fmt.Println(waveResultLine(result))
	printCheckOutput(result.Output)
	if result.Next.Task == result.Task {
		result.Next.LastOutput = "" // it has just been shown
	}
	printWaveNext(result.Next)
	return nil
}

func waveResultLine(result wave.Result) string {
	line := result.Task + ": " + statusWords(result.Status)
	if result.Task == "" {
		line = "The issue is resolved"
	} else if result.Error != "" {
		line += " (" + result.Error + ")"
	}
	return markdown.OneLine(line + ". " + result.Progress)
}
