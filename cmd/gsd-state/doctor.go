package main

import (
	"fmt"
	"slices"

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
		// Parts in a row often share a fix. It is printed after the last of them.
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
