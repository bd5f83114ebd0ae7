package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
)

func rejectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reject TASK -m WHY",
		Short: "Revert a task's work, and have it done again",
		Long: "One commit reverts the work and reopens the task. The next agent is told WHY, and where the old\n" +
			"work is. If later work is in the way, nothing changes. It prints the commit's hash.",
		Example: "gsd-state reject 02-01 -m 'Use the parser that we have'",
		Args:    argCount(1, 1),
	}
	paragraphs := cmd.Flags().StringArrayP("message", "m", nil, "`WHY` it is wrong, and what to do instead")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(*paragraphs) == 0 {
			return usageError("give the reason with -m")
		}
		return inRepo(func(repo *gitstate.Repo) error {
			reopened, commit, err := repo.Reject(args[0], strings.Join(*paragraphs, "\n\n"))
			if commit != "" {
				say("reverted and open again: " + strings.Join(reopened, ", ") + "; the next run tells its agent why")
			}
			printHash(commit)
			return err
		})
	}
	return cmd
}
