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
	cmd.RunE = onRepo(func(repo *gitstate.Repo, _ []string) error {
		if *check {
			return checkSync(repo)
		}
		updated, err := repo.Sync()
		printUpdated(updated)
		return err
	})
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

func repairCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "repair",
		Short:   "Mend what validate refuses",
		Long:    "It keeps a backup, takes missing rows from git, keeps both sides of a conflict, and deletes no prose.",
		Example: "gsd-state repair\ngit add .planning",
		RunE:    func(*cobra.Command, []string) error { return inRepo(repair) },
	}
}

func repair(repo *gitstate.Repo) error {
	repaired, err := repo.Repair()
	for _, file := range repaired {
		if file.Backup == "" {
			fmt.Println(textfile.Visible("Restored " + file.Path))
		} else {
			fmt.Println(textfile.Visible("Repaired " + file.Path + "; the old bytes are in " + file.Backup))
		}
	}
	if err != nil {
		return err
	}
	if len(repaired) == 0 {
		fmt.Println("The working files need no repair.")
	} else {
		fmt.Println("Look at `git diff`, then `git add` what was mended.")
	}
	return nil
}
