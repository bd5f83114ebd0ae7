package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run"
	projects "github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/install"
	"github.com/gsd-state/gsd-state/internal/ospath"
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

// installInto installs the hooks and the merge driver in a clone, and prints the result.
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
// this program, it returns the link, which stays valid after an upgrade.
func programPath() string {
	onPath, _ := exec.LookPath(programName) // "" if there is none
	self, err := os.Executable()
	if err != nil {
		return onPath
	}
	target, _ := filepath.EvalSymlinks(onPath) // "" if the link is broken
	if target == self {
		return onPath
	}
	return self
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say whether each hook will really run, and how to fix it",
		Long: "It answers for this worktree, this git and this environment. It changes nothing\n" +
			"and runs no hook. The exit status is 1 if a part does not work at all.",
		Example: "gsd-state doctor",
		RunE:    func(*cobra.Command, []string) error { return inRepo(diagnose) },
	}
}

func diagnose(repo *gitstate.Repo) error {
	findings, err := install.Diagnose(repo.Git(), installOptions(repo))
	if err != nil {
		return err
	}
	verdicts := map[install.Verdict]string{
		install.Works:       green.paint("ok     "),
		install.WorksInPart: yellow.paint("warning"),
		install.Broken:      red.paint("broken "),
	}
	for i, finding := range findings {
		fmt.Printf("%s  %-16s  %s\n", verdicts[finding.Verdict], finding.Part, printable(finding.Detail))
		// If neighbouring findings have the same fix, print it only after the last of them.
		nextSharesFix := i+1 < len(findings) && findings[i+1].Fix == finding.Fix
		if finding.Fix != "" && !nextSharesFix {
			fmt.Printf("%7s  %s\n", "fix:", printable(finding.Fix))
		}
	}
	if slices.ContainsFunc(findings, func(f install.Finding) bool { return f.Verdict == install.Broken }) {
		return exitStatus(exitRefused)
	}
	return nil
}

func uninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "uninstall",
		Short:   "Take the hooks and the merge driver out of this clone",
		Long:    "Your own hooks and settings are put back as they were. It says what stays, and how to remove that.",
		Example: "gsd-state uninstall",
		// Open only git, so that a broken .gsd-state.yml cannot prevent uninstalling.
		RunE: func(*cobra.Command, []string) error { return inGit(uninstall) },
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
	if backups := fold.BackupDir(repo); ospath.Exists(backups) {
		stays("files as they were before `repair`, which may have text that you never committed", "look through "+nearPath(backups)+" first")
	}
	if ospath.Exists(repo.PrivateDir()) {
		stays("caches and locks", "last of all, delete "+nearPath(repo.PrivateDir()))
	}
}
