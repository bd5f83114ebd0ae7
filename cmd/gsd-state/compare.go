package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
)

func compareCommand() command {
	return command{
		name:    "compare",
		args:    "BASE",
		summary: "Say what this branch completes, as Markdown for a pull request",
		details: "It compares HEAD with the commit at which it left BASE, and changes nothing.",
		example: "gsd-state compare origin/main",
		minArgs: 1,
		maxArgs: 1,
		define: func(flags *pflag.FlagSet) action {
			asJSON := flags.Bool("json", false, "print JSON")
			return func(args []string) error {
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
		},
	}
}
