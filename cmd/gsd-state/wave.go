package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/shell"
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

// onSession defines --dir, and returns a command's function, which passes on the wave session in that directory.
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

func waveStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Draw the waves, each with a bar of its verified or skipped tasks",
		Long:    "It lists the tasks that are under way, and the first that may start.",
		Example: "gsd-state wave status\ngsd-state wave status --json",
	}
	flags := cmd.Flags()
	all := flags.Bool("all", false, "list every task")
	asJSON := flags.Bool("json", false, "print JSON, with every task")
	cmd.RunE = onSession(flags, func(session *wave.Session, _ []string) error {
		overview, err := session.Overview()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(overview)
		}
		printWaveOverview(overview, *all)
		return nil
	})
	return cmd
}

func waveResumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resume",
		Short:   "Say what not to repeat and what is next, and check the environment",
		Long:    "Run it first after a lost context. It changes nothing.",
		Example: "gsd-state wave resume",
	}
	flags := cmd.Flags()
	asJSON := flags.Bool("json", false, "print JSON, with the lists in full")
	cmd.RunE = onSession(flags, func(session *wave.Session, _ []string) error {
		briefing, err := session.Resume()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(briefing)
		}
		printWaveBriefing(briefing)
		return nil
	})
	return cmd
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
		if *asJSON {
			err = printJSON(append([]wave.Problem{}, problems...)) // print [] rather than null
		} else {
			for _, problem := range problems {
				fmt.Println(problem)
			}
		}
		if len(problems) > 0 {
			return errors.Join(err, errors.New("the wave file has "+notice.Counted(len(problems), "problem")))
		}
		return err
	})
	return cmd
}

func waveInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init [--from FILE | --phase N]",
		Short:   "Read the tasks from a dispatch file or a phase's plans",
		Long:    "It makes the session the clone's active one. Run it again to add new tasks: it changes\nno task that is already there.",
		Example: "gsd-state wave init --from reports/today/qa-outputs/remediation-dispatch.md\ngsd-state wave init --phase 2",
	}
	flags := cmd.Flags()
	source := defineWaveSource(flags)
	dir := defineSessionDir(flags)
	cmd.RunE = func(*cobra.Command, []string) error {
		from, err := source()
		if err != nil {
			return err
		}
		report, err := wave.Init(*dir, from)
		if refusal, ok := errors.AsType[*wave.Refusal](err); ok && refusal.Reason == wave.NoSession {
			return usageError("name the tasks' source with --from FILE or --phase N") // there is no wave file yet to say where the tasks come from
		}
		if err != nil {
			return err
		}
		printWaveReport(report)
		activate(report.Session)
		return nil
	}
	return cmd
}

// activate makes a session the default for later wave commands, or tells the user that they need --dir.
func activate(session *wave.Session) {
	activated, err := session.Activate()
	if err != nil {
		say("warning: cannot set " + wave.DirKey + ": " + err.Error())
	} else if activated {
		say("this is now the active session (git config " + wave.DirKey + ")")
	}
	if found, _ := wave.Find(""); found == nil || found.Dir != session.Dir {
		say("hint: from here, give each wave command --dir " + shell.Word(nearPath(session.Dir)))
	}
}

func waveRecoverCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recover [--from FILE | --phase N]",
		Short: "Rebuild a lost or corrupt wave file, keeping a backup",
		Long: "It keeps what is whole of the old file, takes the other tasks from their source, and verifies\n" +
			"those whose file in remediation-outputs/ says STATUS: SUCCESS. In a file that can be read it\nrecomputes what is derived.",
		Example: "gsd-state wave recover --dir reports/today",
	}
	flags := cmd.Flags()
	source := defineWaveSource(flags)
	cmd.RunE = onSession(flags, func(session *wave.Session, _ []string) error {
		from, err := source()
		if err != nil {
			return err
		}
		report, err := session.Recover(from)
		if err != nil {
			return err
		}
		printWaveReport(report)
		return nil
	})
	return cmd
}

// defineWaveSource defines --from and --phase. The function that it returns reads them once they are parsed.
func defineWaveSource(flags *pflag.FlagSet) func() (wave.Source, error) {
	dispatch := flags.String("from", "", "read the dispatch `FILE`")
	phase := flags.String("phase", "", "read the plans of phase `N`")
	return func() (wave.Source, error) {
		if *phase == "" {
			return wave.Source{Dispatch: *dispatch}, nil
		}
		if *dispatch != "" {
			return wave.Source{}, usageError("give --from or --phase, not both")
		}
		source := wave.Source{Planning: ".planning", Phase: *phase}
		err := inRepo(func(repo *gitstate.Repo) (err error) {
			source.Planning, err = repo.ProjectDir()
			return err
		})
		if errors.Is(err, git.ErrNoRepository) {
			return source, nil // waves need no repository
		}
		return source, err
	}
}
