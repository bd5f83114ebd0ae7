package main

import (
	"errors"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/githooks"
	"github.com/gsd-state/gsd-state/gitstate"
)

// The commands in this file are hidden, since only git calls them.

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

func mergeDriverCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "merge-driver BASE OURS THEIRS PATH MARKER_SIZE",
		Short:              "Merge two versions of STATE.md, the archive or the roadmap into OURS",
		Example:            "gsd-state merge-driver %O %A %B %P %L",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               argCount(5, 5),
		RunE:               mergeDriver,
	}
}

func mergeDriver(_ *cobra.Command, args []string) error {
	base, baseErr := os.ReadFile(args[0])
	ours, oursErr := os.ReadFile(args[1])
	theirs, theirsErr := os.ReadFile(args[2])
	markerSize, sizeErr := strconv.Atoi(args[4])
	if err := errors.Join(baseErr, oursErr, theirsErr, sizeErr); err != nil {
		return err
	}
	merged, conflicted, err := gitstate.Merge(args[3], base, ours, theirs, markerSize)
	if err != nil {
		return err
	}
	// A merge driver leaves its result in the file with our version. That is git's temporary file, so it needs no
	// lock.
	if err := os.WriteFile(args[1], merged, 0o666); err != nil {
		return err
	}
	if conflicted {
		return exitStatus(exitRefused)
	}
	return nil
}
