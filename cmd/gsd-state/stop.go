package main

import (
	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
)

func stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop [--now | TASK]",
		Short: "End the run in this working tree, or have it pass over one step",
		Long: "The run ends after the attempts in hand, or with --now at once; their work is kept for the next run.\n" +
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
			if len(args) > 0 {
				return stopStep(repo, args[0])
			}
			return stopRun(repo, *now)
		})
	}
	return cmd
}

func stopStep(repo *gitstate.Repo, task string) error {
	step, err := repo.StopStep(task)
	if err != nil {
		return err
	}
	say("the run passes over " + step)
	return nil
}

func stopRun(repo *gitstate.Repo, now bool) error {
	if err := repo.StopRun(now); err != nil {
		return err
	}
	if now {
		say("the run ends now")
	} else {
		say("the run ends after the attempts in hand")
	}
	return nil
}
