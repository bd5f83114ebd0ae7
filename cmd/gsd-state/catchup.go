package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
)

func catchUpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catch-up",
		Short: "Commit whatever the state lacks, as after a merge on the server",
		Long: "It makes one new commit or none, needs no hooks, and leaves uncommitted work alone.\n" +
			"With --push it never forces, and starts anew if someone else pushes first.",
		Example: "git pull && gsd-state catch-up\ngsd-state catch-up --push --skip-ci",
	}
	flags := cmd.Flags()
	var options gitstate.CatchUpOptions
	flags.BoolVar(&options.Push, "push", false, "take the remote branch's new commits first, and push the result")
	flags.BoolVar(&options.SkipCI, "skip-ci", false, "put [skip ci] in the commit's message")
	asJSON := defineJSON(cmd)
	cmd.RunE = onRepo(func(repo *gitstate.Repo, _ []string) error {
		result, err := repo.CatchUp(options)
		if err != nil {
			return err
		}
		return printResult(result, *asJSON, printCaughtUp)
	})
	return cmd
}

func printCaughtUp(out io.Writer, result gitstate.CaughtUp) {
	if result.Commit == "" {
		fmt.Fprintln(out, "The state is up to date.")
	} else {
		fmt.Fprintf(out, "Committed %.7s: %s\n", result.Commit, printable(result.Summary))
	}
	if result.Pushed != "" {
		fmt.Fprintln(out, "Pushed to "+printable(result.Pushed))
	}
}
