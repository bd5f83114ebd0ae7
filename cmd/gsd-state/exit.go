package main

import (
	"errors"
	"fmt"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

const (
	exitRefused     = 1
	exitUsage       = 2
	exitLockTimeout = 3
)

// An exitStatus ends the program without a message, for a command that has printed its own.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A usageError is a command line that makes no sense.
type usageError string

func (e usageError) Error() string { return string(e) }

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
