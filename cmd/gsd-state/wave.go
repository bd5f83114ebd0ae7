package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/markdown"
)

func waveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wave COMMAND [--dir SESSION_DIR]",
		Short: "Track waves of tasks, so that work survives a lost context",
		Long: "The state is SESSION_DIR/qa-outputs/" + wave.FileName + ". Say what happened\n" +
			"to a task, and the rest is derived. Without --dir the session is the working directory, if\n" +
			"it is one, else the one that " + wave.DirKey + " names in git config.",
		Example: "gsd-state wave init --from qa-outputs/remediation-dispatch.md\ngsd-state wave start W1-001\ngsd-state wave resume",
	}
	cmd.AddCommand(waveInitCommand(), waveStatusCommand(), waveResumeCommand())
	cmd.AddCommand(waveStepCommands()...)
	cmd.AddCommand(waveRunCommand(), waveNoteCommand(), waveValidateCommand(), waveRecoverCommand())
	return cmd
}

func defineSessionDir(flags *pflag.FlagSet) *string {
	return flags.String("dir", "", "use the session in `SESSION_DIR`")
}

// onSession defines --dir, and returns an action on that session.
func onSession(flags *pflag.FlagSet, use func(session *wave.Session, args []string) error) action {
	dir := defineSessionDir(flags)
	return func(_ *cobra.Command, args []string) error {
		session, err := wave.Find(*dir)
		if err != nil {
			return err
		}
		return use(session, args)
	}
}

func waveNoteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "note [TEXT] [--replace]",
		Short:   "Leave a fact for whoever resumes",
		Example: "gsd-state wave note 'Section IV.F needs 31 headers'\ngsd-state wave note --replace",
		Args:    argCount(0, unlimited),
	}
	flags := cmd.Flags()
	replace := flags.Bool("replace", false, "drop the earlier notes")
	cmd.RunE = onSession(flags, func(session *wave.Session, args []string) error {
		if len(args) == 0 && !*replace {
			return usageError("give the note's text")
		}
		return session.Note(strings.Join(args, " "), *replace)
	})
	return cmd
}

func waveValidateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate",
		Short:   "List every contradiction in the wave file",
		Long:    "Exit status 1 means that there is one.",
		Example: "gsd-state wave validate --dir reports/today",
	}
	flags := cmd.Flags()
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = onSession(flags, func(session *wave.Session, _ []string) error {
		problems, err := session.Validate()
		if err != nil {
			return err
		}
		if err := printWaveProblems(problems, *asJSON); err != nil {
			return err
		}
		if len(problems) > 0 {
			return errors.New("the wave file has " + notice.Counted(len(problems), "problem"))
		}
		return nil
	})
	return cmd
}

func printWaveProblems(problems []wave.Problem, asJSON bool) error {
	if asJSON {
		return printJSON(append([]wave.Problem{}, problems...)) // an empty list is not null
	}
	for _, problem := range problems {
		fmt.Println(problem)
	}
	return nil
}

func printWaveNext(next wave.NextStep) {
	fmt.Println(bold.paint("Next:"), next)
	if next.LastError != "" {
		fmt.Println("  It failed before:", next.LastError)
	}
	if next.Reopened != "" {
		fmt.Println("  It was reopened:", next.Reopened)
	}
	printCheckOutput(next.LastOutput)
	if next.Command != "" {
		fmt.Println(" ", markdown.OneLine(next.Command))
	}
}

// printCheckOutput starts each line with a bar, so that a check's output cannot be
// mistaken for gsd-state's own.
func printCheckOutput(output string) {
	for line := range strings.Lines(printable(output)) {
		fmt.Println(faint.paint("  |"), strings.TrimSuffix(line, "\n"))
	}
}
