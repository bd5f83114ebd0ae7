package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/install"
)

func uninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "uninstall",
		Short:   "Take the hooks and the merge driver out of this clone",
		Long:    "Your own hooks and settings are put back as they were. STATE.md stays.",
		Example: "gsd-state uninstall",
		RunE: func(*cobra.Command, []string) error {
			// Not inRepo: a broken settings file must not stand in the way.
			return inGit(uninstall)
		},
	}
}

func uninstall(repo *git.Repo) error {
	result, err := install.Uninstall(repo)
	sayEach(result.Notes)
	if err != nil {
		return err
	}
	if result.Changed {
		fmt.Println("Removed the hooks and the merge driver.")
	} else {
		fmt.Println("Nothing was installed.")
	}
	return nil
}
