package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/notice"
)

func resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resume",
		Short:   "Tell a fresh agent where to go on, in under 2,000 characters",
		Long:    "It changes nothing and never waits. With --json, \"done\" says when nothing is left.\nWith GSD_STATE_AGENT set, it gives that agent's own claim and memory.",
		Example: "gsd-state resume\ngsd-state resume --json --max-failures 3",
	}
	asJSON := defineJSON(cmd)
	limit := cmd.Flags().Uint("max-failures", 0, "exit 1 once what comes next has failed `N` times in a row")
	cmd.RunE = onRepo(func(repo *gitstate.Repo, _ []string) error { return resume(repo, *asJSON, int(*limit)) })
	return cmd
}

func resume(repo *gitstate.Repo, asJSON bool, maxFailures int) error {
	briefing, err := repo.Resume()
	if err != nil {
		return err
	}
	err = printResult(briefing, asJSON, func(out io.Writer, b status.Briefing) { fmt.Fprint(out, b.Text()) })
	if err != nil {
		return err
	}
	if briefing.Stuck(maxFailures) {
		failures := notice.Counted(len(briefing.Next.Failures), "failure")
		return fmt.Errorf("stuck: %s in a row at what comes next; see `gsd-state history`, "+
			"and `gsd-state answer TASK -m TEXT` to say what to try and start the count anew", failures)
	}
	return nil
}
