package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/markdown"
)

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
		if from == (wave.Source{}) {
			// Only a session that exists remembers its source.
			if _, err := wave.Find(*dir); err != nil {
				return usageError("name the tasks' source with --from FILE or --phase N")
			}
		}
		report, err := wave.Init(*dir, from)
		if err != nil {
			return err
		}
		printWaveReport(report)
		activated, err := report.Session.Activate()
		if err != nil {
			say("warning: cannot set " + wave.DirKey + ", so pass --dir: " + err.Error())
			return nil
		}
		if activated {
			say("this is now the active session (git config " + wave.DirKey + ")")
		}
		return nil
	}
	return cmd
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
		planning, err := planningDir()
		return wave.Source{Planning: planning, Phase: *phase}, err
	}
}

func planningDir() (dir string, err error) {
	err = inRepo(func(repo *gitstate.Repo) error {
		dir, err = repo.ProjectDir()
		return err
	})
	if errors.Is(err, git.ErrNoRepository) {
		return ".planning", nil
	}
	return dir, err
}

func printWaveReport(report wave.Report) {
	sayEach(report.Notes)
	line := fmt.Sprintf("Session %s: %s added, %d kept", markdown.OneLine(report.Summary.Dir), notice.Counted(report.Added, "task"), report.Kept)
	if report.Found > 0 {
		line += fmt.Sprintf(", %d moved by their outputs or validations", report.Found)
	}
	if !report.Changed {
		line += "; the file is unchanged"
	}
	fmt.Println(line)
	if report.Backup != "" {
		fmt.Println("The old file is", markdown.OneLine(report.Backup))
	}
	fmt.Println(report.Summary.Progress)
	printWaveNext(report.Summary.Next)
}
