package main

import (
	"errors"
	"os"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate"
)

func mergeDriverCommand() command {
	return command{
		name:     "merge-driver",
		args:     "BASE OURS THEIRS PATH MARKER_SIZE",
		summary:  "Merge two versions of STATE.md, the archive or the roadmap into OURS",
		example:  "gsd-state merge-driver %O %A %B %P %L",
		hidden:   true,
		verbatim: true,
		define:   func(*pflag.FlagSet) action { return mergeDriver },
	}
}

func mergeDriver(args []string) error {
	if len(args) != 5 {
		return usageError("give the five arguments")
	}
	base, baseErr := os.ReadFile(args[0])
	ours, oursErr := os.ReadFile(args[1])
	theirs, theirsErr := os.ReadFile(args[2])
	markerSize, sizeErr := strconv.Atoi(args[4])
	if err := errors.Join(baseErr, oursErr, theirsErr, sizeErr); err != nil {
		return err
	}
	merged, conflicted, err := gitstate.Merge(args[3], base, ours, theirs, markerSize)
	if err == nil {
		err = os.WriteFile(args[1], merged, 0o666) // a temporary file of git's own
	}
	if err == nil && conflicted {
		return exitStatus(exitRefused)
	}
	return err
}
