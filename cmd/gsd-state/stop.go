package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

func stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop [--now | TASK]",
		Short: "End the run in this working tree, or have it pass over one step",
		Long: "The run ends after the attempts in hand, or with --now at once; their work is kept on branches.\n" +
			"With a TASK it ends any attempt at that step, and goes on with the rest. It does not wait for the run.",
		Example: "gsd-state stop\ngsd-state stop --now\ngsd-state stop 02-01",
		Args:    argCount(0, 1),
	}
	now := cmd.Flags().Bool("now", false, "end the attempts in hand too")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *now && len(args) > 0 {
			return usageError("give --now or a task, not both; a task's attempt always ends at once")
		}
		return inRepo(func(repo *gitstate.Repo) error {
			done, err := stop(repo, *now, args)
			if err == nil {
				say(done)
			}
			return err
		})
	}
	return cmd
}

func stop(repo *gitstate.Repo, now bool, tasks []string) (done string, err error) {
	switch {
	case len(tasks) > 0:
		step, err := repo.StopStep(tasks[0])
		return "the run passes over " + step, err
	case now:
		return "the run ends now", repo.StopRun(true)
	}
	return "the run ends after the attempts in hand", repo.StopRun(false)
}

// liveLines tells of each attempt of a run that is under way.
func liveLines(run *runlog.Live, now time.Time) (lines []string) {
	if run == nil {
		return nil
	}
	for _, a := range run.Attempts {
		label := markdown.Shorten(markdown.OneLine(a.Task+" "+a.Title), 60)
		line := fmt.Sprintf("%s (attempt %d, by %s, %s)", label, a.Attempt, a.Agent, runlog.Span(now.Sub(a.Began)))
		if a.Log != "" {
			line += "; log " + nearPath(a.Log)
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return []string{"between attempts; `gsd-state stop` ends the run"}
	}
	return lines
}
