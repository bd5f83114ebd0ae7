package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

func syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sync",
		Short:   "Bring the working STATE.md up to HEAD",
		Long:    "It changes only the text that gsd-state owns, and stages and commits nothing.",
		Example: "gsd-state sync\ngsd-state sync --check",
	}
	check := cmd.Flags().Bool("check", false, "only print the diff, and exit 1 if there is one")
	cmd.RunE = func(*cobra.Command, []string) error {
		if *check {
			return inRepo(checkSync)
		}
		return inRepo(func(repo *gitstate.Repo) error {
			updated, err := repo.Sync()
			printUpdated(updated)
			return err
		})
	}
	return cmd
}

func checkSync(repo *gitstate.Repo) error {
	diff, err := repo.Diff()
	fmt.Print(printable(strings.ReplaceAll(diff, "\r\n", "\n")))
	if err != nil {
		return err
	}
	if diff != "" {
		return exitStatus(exitRefused)
	}
	return nil
}

func printUpdated(paths []string) {
	for _, path := range paths {
		fmt.Println("Updated " + textfile.Visible(path))
	}
}
