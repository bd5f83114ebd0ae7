package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
)

func tagCommand() command {
	return command{
		name:    "tag",
		args:    "PHASE",
		summary: "Rotate the history, commit that, and tag phase-N-complete",
		details: "GSD looks for a plan's commits only after the latest tag, so tag a phase when its plans are done.",
		example: "gsd-state tag 2",
		minArgs: 1,
		maxArgs: 1,
		define: func(*pflag.FlagSet) action {
			return func(args []string) error {
				return inRepo(func(repo *gitstate.Repo) error {
					name, err := repo.Tag(args[0])
					if err == nil {
						fmt.Println("Tagged " + name)
					}
					return err
				})
			}
		},
	}
}
