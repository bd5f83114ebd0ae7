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
	return reportInstall(result, err, "Installed the hooks and the merge driver.", "The hooks and the merge driver are already installed.")
}

func installOptions(repo *gitstate.Repo) install.Options {
	return install.Options{Program: programPath(), PlanningDirs: repo.PlanningDirs(), TaskLists: repo.TaskLists()}
}

// programPath prefers the name on PATH, a link that outlives an upgrade, to
// the versioned file behind it.
func programPath() string {
	onPath, _ := exec.LookPath(programName)
	self, err := os.Executable()
	if target, _ := filepath.EvalSymlinks(onPath); err != nil || target == self {
		return onPath
	}
	return self
}

func reportInstall(result install.Result, err error, changed, unchanged string) error {
	for _, note := range result.Notes {
		say(note)
	}
	if err != nil {
		return err
	}
	if !result.Changed {
		changed = unchanged
	}
	_, err = fmt.Println(changed)
	return err
}
