package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// inEnglish lets callers tell git's messages apart.
const inEnglish = "LANGUAGE=en"

// Git's exit statuses for a fatal error, and for arguments that it does not know.
const (
	statusFatal = 128
	statusUsage = 129
)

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

// Command prepares a git process at the top of the working tree, for a caller
// that needs its streams or environment.
func (r *Repo) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Top
	cmd.Env = append(os.Environ(), r.env...)
	return cmd
}

// Run runs git and returns its output without the final line break.
func (r *Repo) Run(args ...string) (string, error) { return r.pipe(nil, args...) }

// listIDs is Run for a command that prints object names.
func (r *Repo) listIDs(args ...string) (ids []ID, err error) {
	out, err := r.Run(args...)
	for id := range strings.FieldsSeq(out) {
		ids = append(ids, ID(id))
	}
	return ids, err
}

// pipe is Run with standard input.
func (r *Repo) pipe(input []byte, args ...string) (string, error) {
	out, err := Output(r.Command(args...), input)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Output runs a Command and returns its output, which may be of use even with
// an error.
func Output(cmd *exec.Cmd, input []byte) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = append(cmd.Environ(), inEnglish)
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	err := cmd.Run()
	return stdout.Bytes(), explain(cmd, err, stderr.String())
}

func explain(cmd *exec.Cmd, err error, stderr string) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		args := cmd.Args[1:]
		for len(args) > 2 && args[0] == "-c" {
			args = args[2:]
		}
		return &Error{Command: args[0], Status: exit.ExitCode(), Stderr: strings.TrimSpace(stderr)}
	}
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is not on PATH; install git 2.39 or later")
	}
	return err
}
