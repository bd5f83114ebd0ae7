package git

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
)

// A Client works on a repository that others change meanwhile, as a run does. It
// remembers nothing of it, and is safe for concurrent use.
type Client struct {
	// Top is the top of the working tree.
	Top string
	// Exec runs each git process to its end, and may give it a deadline. Nil is cmd.Run.
	Exec func(cmd *exec.Cmd) error
}

// At returns a Client for another working tree.
func (c Client) At(top string) Client { return Client{Top: top, Exec: c.Exec} }

// A Call is what a git command needs beside its arguments.
type Call struct {
	// Env is added to our own environment.
	Env   []string
	Stdin io.Reader
	// Stdout, if set, gets the output, which is then not returned.
	Stdout io.Writer
	// Hooks lets the repository's hooks run.
	Hooks bool
}

// Run runs git without hooks, and returns its output without the final line break.
func (c Client) Run(args ...string) (string, error) { return c.Call(Call{}, args...) }

// Call is Run with more settings. The output may be of use even with an error.
func (c Client) Call(call Call, args ...string) (string, error) {
	if !call.Hooks {
		args = append(withoutHooks(), args...)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir = c.Top
	cmd.Env = append(cmd.Environ(), inEnglish, "GIT_TERMINAL_PROMPT=0")
	cmd.Env = append(cmd.Env, call.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = call.Stdin, &stdout, &stderr
	if call.Stdout != nil {
		cmd.Stdout = call.Stdout
	}
	run := c.Exec
	if run == nil {
		run = (*exec.Cmd).Run
	}
	err := run(cmd)
	return strings.TrimSuffix(stdout.String(), "\n"), explain(cmd, err, stderr.String())
}

// withoutHooks returns the options that keep git from running hooks. Those that
// the configuration sets do not heed core.hooksPath, and are turned off by event.
func withoutHooks() []string {
	options := []string{"-c", "core.hooksPath=" + os.DevNull}
	for event := range strings.FieldsSeq(`reference-transaction post-index-change post-checkout pre-merge-commit post-merge
		pre-commit prepare-commit-msg commit-msg post-commit pre-rebase post-rewrite pre-push pre-auto-gc`) {
		options = append(options, "-c", "hook."+event+".enabled=false")
	}
	return options
}

// Read opens the repository as it is now, for one look.
func Read[T any](c Client, look func(*Repo) (T, error)) (T, error) {
	repo, err := Open(c.Top)
	if err != nil {
		var none T
		return none, err
	}
	defer repo.Close()
	return look(repo)
}

// Records splits output whose records end in NUL bytes.
func Records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
