package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Install the hooks, write what is missing, and bring STATE.md up to date",
		Long: "It adopts a GSD project, or the tasks of Spec Kit, OpenSpec, Kiro, Conductor, Ralph, Backlog.md, BMAD and Taskmaster,\n" +
			"as they are. Only where there are no plans does it write a starter ROADMAP.md. It commits nothing.",
		Example: "gsd-state init\ngit add .planning && git commit -m 'Adopt gsd-state'\ngsd-state init --tasks TODO.md",
	}
	tasks := cmd.Flags().StringArray("tasks", nil, "take the files that match `GLOB` for task lists; quote a *, and repeat for more")
	cmd.RunE = onRepo(func(repo *gitstate.Repo, _ []string) error { return initialize(repo, *tasks) })
	return cmd
}

func initialize(repo *gitstate.Repo, tasks []string) error {
	changed, err := repo.AddTaskLists(tasks)
	if err != nil {
		return err
	}
	if changed {
		fmt.Println("Named the task lists in .gsd-state.yml; commit it, and them, with the rest")
	}
	// Write the state files even if installing fails: they are of use when the hooks must be added by hand.
	installErr := installInto(repo)
	filesErr := writeFirstState(repo)
	if err := errors.Join(installErr, filesErr); err != nil {
		return err
	}
	fmt.Println("Nothing was committed. See `gsd-state status`; from now on each commit keeps STATE.md true.")
	return nil
}

// writeFirstState creates STATE.md and ROADMAP.md if missing, updates them, and prints which old values were
// wrong.
func writeFirstState(repo *gitstate.Repo) error {
	created, err := repo.Init()
	for _, path := range created {
		fmt.Println("Created " + textfile.Visible(path))
	}
	if slices.ContainsFunc(created, func(path string) bool { return strings.HasSuffix(path, "ROADMAP.md") }) {
		fmt.Println("  If your plans are in a checklist already, delete ROADMAP.md and run `gsd-state init --tasks FILE`.")
	}
	if err != nil {
		return err
	}
	corrections, doubts, _ := repo.Corrections() // Sync, below, meets and reports the same errors
	updated, err := repo.Sync()
	printUpdated(slices.DeleteFunc(updated, func(path string) bool { return slices.Contains(created, path) }))
	if err != nil {
		return err
	}
	for _, correction := range corrections {
		fmt.Println("  " + correction.String())
	}
	printDoubts(os.Stdout, doubts, fewDoubts)
	return nil
}
