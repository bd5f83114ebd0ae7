// Gsd-state keeps a GSD project's .planning/STATE.md true to git.
//
// Each command is a file of this package that parses its flags, calls the
// packages below and prints. The rules live in those packages.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/runenv"
)

const (
	exitRefused     = 1
	exitUsage       = 2
	exitLockTimeout = 3
)

// An exitStatus ends the program silently: all has been said.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A usageError is a command line that makes no sense.
type usageError string

func (e usageError) Error() string { return string(e) }

func main() {
	runenv.Restore()
	os.Exit(exitCode(execute(os.Args[1:])))
}

func execute(args []string) error {
	for len(args) > 0 && strings.HasPrefix(args[0], "-C") {
		dir := args[0][len("-C"):]
		args = args[1:]
		if dir == "" {
			if len(args) == 0 {
				return usageError("-C needs a directory")
			}
			dir, args = args[0], args[1:]
		}
		if err := os.Chdir(dir); err != nil {
			return fmt.Errorf("cannot change to %q: %w; check the directory after -C", dir, errors.Unwrap(err))
		}
	}
	if len(args) > 0 && args[0] == "--version" {
		args[0] = "version"
	}
	return rootCommand().execute(programName, args)
}

// exitCode reports an error and returns the exit status for it.
func exitCode(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	sayError(err)
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	if errors.Is(err, lockedfile.ErrTimeout) {
		return exitLockTimeout
	}
	return exitRefused
}
