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

// exitStatus returns the status of a git process that failed, and 0 for any other error.
func exitStatus(err error) int {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Status
	}
	return 0
}

// unlessSaidNo returns err, or nil if git exited with status 1, which for many commands just means "no" or "not
// found".
func unlessSaidNo(err error) error {
	if exitStatus(err) == 1 {
		return nil
	}
	return err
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

// unreadable wraps a git failure as "cannot read WHAT", with advice to run git fsck. Other errors, and nil, are
// returned unchanged.
func unreadable(what string, err error) error {
	if exitStatus(err) == 0 {
		return err
	}
	return fmt.Errorf("cannot read %s (%w); check the repository with `git fsck`", what, err)
}

// damaged returns the error for an object that we cannot parse, such as "tree 1a2b…".
func damaged(what string) error {
	return fmt.Errorf("%s is damaged; check the repository with `git fsck`", what)
}

// subcommand returns the git command in args: "commit" for "-c a=b commit -q".
func subcommand(args []string) string {
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		if args[0] == "-c" && len(args) > 2 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args[0]
}
