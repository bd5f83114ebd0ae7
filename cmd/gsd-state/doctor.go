package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/install"
)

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
	for i, finding := range findings {
		verdict := green.paint("ok     ")
		switch finding.Verdict {
		case install.WorksInPart:
			verdict = yellow.paint("warning")
		case install.Broken:
			verdict, err = red.paint("broken "), exitStatus(exitRefused)
		}
		fmt.Printf("%s  %-16s  %s\n", verdict, finding.Part, printable(finding.Detail))
		// One fix often serves several parts in a row.
		if finding.Fix != "" && (i+1 == len(findings) || findings[i+1].Fix != finding.Fix) {
			fmt.Printf("%7s  %s\n", "fix:", printable(finding.Fix))
		}
	}
	return err
}
