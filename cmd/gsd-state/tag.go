package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
)

func tagCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "tag PHASE",
		Short:   "Rotate the history, commit that, and tag phase-N-complete",
		Long:    "GSD looks for a plan's commits only after the latest tag, so tag a phase when its plans are done.",
		Example: "gsd-state tag 2",
		Args:    argCount(1, 1),
		RunE: onRepo(func(repo *gitstate.Repo, args []string) error {
			name, err := repo.Tag(args[0])
			if err != nil {
				return err
			}
			fmt.Println("Tagged " + name)
			return nil
		}),
	}
}
