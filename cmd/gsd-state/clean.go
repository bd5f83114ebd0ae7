package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/run"
)

func cleanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clean [--force]",
		Short: "Remove the workspaces, branches and logs that runs have left",
		Long: "Without --force it keeps, and lists, what holds the only copy of something, and the last run's logs.\n" +
			"A branch that a run made for --onto goes only once its work is merged.",
		Example: "gsd-state clean\ngsd-state clean --force",
	}
	force := cmd.Flags().BoolP("force", "f", false, "also remove work that has not landed")
	asJSON := defineJSON(cmd)
	cmd.RunE = onRepo(func(repo *gitstate.Repo, _ []string) error {
		cleaning, err := repo.Clean(*force)
		foundNothing := len(cleaning.Removed)+len(cleaning.Kept) == 0
		if err != nil {
			// Return at once only if there is nothing to list. Otherwise first print what was cleaned before the
			// error.
			if foundNothing {
				return err
			}
		}
		switch {
		case *asJSON:
			err = errors.Join(err, printJSON(cleaning))
		case foundNothing:
			fmt.Println("No workspace or branch is left.")
		default:
			printCleaning(cleaning)
		}
		return err
	})
	return cmd
}

func printCleaning(c run.Cleaning) {
	for _, left := range c.Removed {
		fmt.Printf("Removed the %s %s\n", left.Kind, nearPath(left.Name))
	}
	for _, left := range c.Kept {
		fmt.Printf("Kept the %s %s, which alone has: %s\n", left.Kind, nearPath(left.Name), printable(left.Holds))
	}
	if len(c.Kept) > 0 {
		say("hint: `gsd-state clean --force` deletes these too; a run goes on from the workspace or branch of an open task")
	}
}
