package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/githooks"
)

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "hook NAME [git's arguments]",
		Short:              "Run one of the git hooks",
		Example:            `gsd-state hook post-rewrite "$@"`,
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               argCount(1, unlimited),
		RunE:               runHook,
	}
}

func runHook(_ *cobra.Command, args []string) error {
	return githooks.Run(args[0], args[1:], os.Stdin, say)
}
