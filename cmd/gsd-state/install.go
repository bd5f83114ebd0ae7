package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/install"
)

func installCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install",
		Short: "Add the hooks and the merge driver to this clone",
		Long: "Your own hooks keep running. It names each file of yours that it changes or moves,\n" +
			"and is safe to run again.",
		Example: "gsd-state install",
		RunE:    func(*cobra.Command, []string) error { return inRepo(installInto) },
	}
}

// installInto installs into a clone, and says so.
func installInto(repo *gitstate.Repo) error {
	result, err := install.Install(repo.Git(), installOptions(repo))
	sayEach(result.Notes)
	if err != nil {
		return err
	}
	if result.Changed {
		fmt.Println("Installed the hooks and the merge driver.")
	} else {
		fmt.Println("The hooks and the merge driver are already installed.")
	}
	return nil
}

func installOptions(repo *gitstate.Repo) install.Options {
	return install.Options{Program: programPath(), PlanningDirs: repo.PlanningDirs(), TaskLists: repo.TaskLists()}
}

// programPath returns this program's path. If the gsd-state on PATH is a link to
// it, that is the link, which stays valid after an upgrade.
func programPath() string {
	onPath, _ := exec.LookPath(programName) // "" if there is none
	self, err := os.Executable()
	if err != nil {
		return onPath
	}
	if target, _ := filepath.EvalSymlinks(onPath); target == self {
		return onPath
	}
	return self
}
