package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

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
