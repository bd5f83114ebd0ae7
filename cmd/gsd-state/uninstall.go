package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run"
	projects "github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/install"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

func uninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "uninstall",
		Short:   "Take the hooks and the merge driver out of this clone",
		Long:    "Your own hooks and settings are put back as they were. It says what stays, and how to remove that.",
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
	printWhatStays(repo)
	return nil
}

func printWhatStays(repo *git.Repo) {
	stays := func(what, remedy string) { fmt.Printf("  %s: %s\n", what, remedy) }
	fmt.Println("What stays, and how to remove it:")
	stays("STATE.md and its archive", "delete them, or the two regions between our markers")
	if ospath.Exists(repo.Path(projects.SettingsFile)) {
		stays("the settings", "git rm "+projects.SettingsFile)
	}
	stays("what `setup` gave your agents, if you ran it", "gsd-state setup agents --remove; gsd-state setup claude --remove")
	if run.HasLeftovers(repo) {
		stays("the workspaces, branches and logs of runs", "gsd-state clean --force")
	}
	if len(savedSettings(repo)) > 0 {
		stays("the flags of `run --save`", "git config --remove-section "+savedSection)
	}
	if folder := board.Folders(repo)[0]; ospath.Exists(folder) {
		stays("the board and the agents' memory", "delete "+nearPath(folder))
	}
	if ospath.Exists(repo.PrivateDir()) {
		stays("caches and locks", "last of all, delete "+nearPath(repo.PrivateDir()))
	}
}
