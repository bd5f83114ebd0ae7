package git

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// statusFatal is git's exit status for a fatal error.
const statusFatal = 128

// An Error is a git process that ran and failed.
type Error struct {
	Command string
	Status  int
	Stderr  string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s exited with status %d", e.Command, e.Status)
	}
	return "git " + e.Command + ": " + e.Stderr
}

// saidNo reports whether git exited with status 1, by which many commands answer "no" or
// "not found", and do not fail.
func saidNo(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Status == 1
}

// explain turns the error of a git process into one that a user can act on.
func explain(args []string, err error, stderr string) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{Command: subcommand(args), Status: exit.ExitCode(), Stderr: strings.TrimSpace(stderr)}
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is not on PATH; install git 2.39 or later")
	}
	return err
}

// unreadable is the error for a part of the repository that git could not read.
func unreadable(what string, cause error) error {
	return fmt.Errorf("cannot read %s (%w); check the repository with `git fsck`", what, cause)
}

// subcommand returns the first argument after git's own options.
func subcommand(args []string) string {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-c" && len(args) > 2 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args[0]
}
