package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/internal/runenv"
)

var outcomes = []string{"success", "failure", "retry", "skipped", "aborted"}

func recordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "record OUTCOME",
		Short: "Record an outcome in a commit of the state alone",
		Long: "OUTCOME is success, failure, retry, skipped or aborted. Half-done work stays uncommitted,\n" +
			"and staged work stays staged. It prints the commit's hash.",
		Example:   "gsd-state record failure -m 'tests time out'",
		Args:      argCount(1, 1),
		ValidArgs: outcomes,
	}
	flags := cmd.Flags()
	task := flags.String("task", "", "the task's `ID` (default: $GSD_TASK, else the next plan)")
	why := flags.StringArrayP("message", "m", nil, "what happened, in a few `WORDS`")
	cmd.RunE = onRepo(func(repo *gitstate.Repo, args []string) error {
		// In a run, default to the agent's own step, which need not be the project's next.
		id := cmp.Or(*task, os.Getenv(runenv.Task))
		commit, err := repo.Record(args[0], id, strings.Join(*why, " "))
		printHash(commit)
		return err
	})
	return cmd
}
