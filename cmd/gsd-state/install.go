package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/install"
)

func installCommand() command {
	return command{
		name:    "install",
		summary: "Add the hooks and the merge driver to this clone",
		details: "Your own hooks keep running. It names each file of yours that it changes or moves,\n" +
			"and is safe to run again.",
		example: "gsd-state install",
		define: func(*pflag.FlagSet) action {
			return func([]string) error { return installHere() }
		},
	}
}

// installHere installs into the clone of the working directory, and says so.
func installHere(planningDirs ...string) error {
	repo, err := git.Open(".")
	if err != nil {
		return err
	}
	defer repo.Close()
	program, err := programPath()
	if err != nil {
		return err
	}
	result, err := install.Install(repo, install.Options{Program: program, PlanningDirs: planningDirs})
	return reportInstall(result, err, "Installed the hooks and the merge driver.", "The hooks and the merge driver are already installed.")
}

// programPath prefers the name on PATH, a link that outlives an upgrade, to
// the versioned file behind it.
func programPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath(programName); err == nil {
		if target, _ := filepath.EvalSymlinks(onPath); target == self {
			return onPath, nil
		}
	}
	return self, nil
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
