package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/install"
)

func doctorCommand() command {
	return command{
		name:    "doctor",
		summary: "Say whether each hook will really run, and how to fix it",
		details: "It answers for this worktree, this git and this environment. It changes nothing\n" +
			"and runs no hook. The exit status is 1 if a part does not work at all.",
		example: "gsd-state doctor",
		define: func(*pflag.FlagSet) action {
			return func([]string) error { return inRepo(diagnose) }
		},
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
