package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/internal/cli"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "gsd-state version",
		RunE:    printVersion,
	}
}

func printVersion(*cobra.Command, []string) error {
	_, err := fmt.Println(programName, cli.Version())
	return err
}
