package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/wave"
)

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
	probes := defineProbes(flags)
	step := wave.Step{Action: wave.Verify}
	flags.BoolVar(&step.Rejected, "reject", false, "fail the task on your word")
	defineWhy(flags, &step)
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = onSession(flags, func(session *wave.Session, args []string) error {
		if len(args) > 1 && flags.ArgsLenAtDash() != 1 {
			return usageError("name one task, and put -- before a program")
		}
		toRun, err := probes(args[1:])
		if err != nil {
			return err
		}
		step.Task = args[0]
		step.Checks, err = session.Probe(step.Task, toRun, os.Stderr)
		if err != nil {
			return err
		}
		result, err := session.Apply(step)
		if err != nil {
			return err
		}
		if err := printWaveResult(result, *asJSON); err != nil {
			return err
		}
		if result.Status != wave.Verified {
			return exitStatus(exitRefused)
		}
		return nil
	})
	return cmd
}

// defineProbes defines flags whose order matters: --expect and --actual belong
// to the --check before them, or before any to the program after "--".
func defineProbes(flags *pflag.FlagSet) func(program []string) ([]wave.Probe, error) {
	probes := make([]wave.Probe, 1) // the first is kept for the program
	flags.Func("check", "run `COMMAND` with sh; may be repeated", func(command string) error {
		if command == "" {
			return errors.New("an empty command checks nothing")
		}
		probes = append(probes, wave.Probe{Command: command})
		return nil
	})
	flags.Func("expect", "the `TEXT` that the check before it must print", func(text string) error {
		if text == "" {
			return errors.New("it is empty; leave it out to expect exit 0")
		}
		probes[len(probes)-1].Expected = text
		return nil
	})
	flags.Func("actual", "the `TEXT` that you found yourself; the check before it is not run", func(text string) error {
		probes[len(probes)-1].Actual = &text
		return nil
	})
	return func(program []string) ([]wave.Probe, error) {
		if len(program) > 0 {
			probes[0].Args = program
			return probes, nil
		}
		if probes[0].Expected != "" || probes[0].Actual != nil {
			return nil, usageError("put --expect and --actual after their --check")
		}
		return probes[1:], nil
	}
}
