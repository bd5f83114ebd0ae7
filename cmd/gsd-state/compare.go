package main

import (
	"fmt"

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
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return inRepo(func(repo *gitstate.Repo) error {
			comparison, err := repo.Compare(args[0])
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(comparison)
			}
			_, err = fmt.Print(printable(comparison.Markdown()))
			return err
		})
	}
	return cmd
}
