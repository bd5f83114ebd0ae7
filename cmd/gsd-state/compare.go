package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "compare BASE",
		Short:   "Say what this branch completes, as Markdown for a pull request",
		Long:    "It compares HEAD with the commit at which it left BASE, and changes nothing.",
		Example: "gsd-state compare origin/main",
		Args:    argCount(1, 1),
	}
	asJSON := defineJSON(cmd)
	cmd.RunE = onRepo(func(repo *gitstate.Repo, args []string) error {
		comparison, err := repo.Compare(args[0])
		if err != nil {
			return err
		}
		return printResult(comparison, *asJSON, func(out io.Writer, c gitstate.Comparison) { fmt.Fprint(out, printable(c.Markdown())) })
	})
	return cmd
}
