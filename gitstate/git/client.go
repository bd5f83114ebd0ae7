package git

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A Client starts git. Every git process of gsd-state is started by one. Unlike a
// Repo it caches nothing, so it is safe for concurrent use, and for a repository
// that other processes are changing.
type Client struct {
	// Top is the top of the working tree, where git runs. Empty is the current directory.
	Top string
	// Exec runs each git process to its end, and may give it a deadline. Nil is cmd.Run.
	Exec func(cmd *exec.Cmd) error

	// env is added to the environment of every process.
	env []string
	// attended is set if git works for a user's own command, so that hooks run
	// and git may ask for a password.
	attended bool
}

// At returns a Client for another working tree.
func (c Client) At(top string) Client {
	c.Top = top
	return c
}

// A Call is what a git command needs beside its arguments.
type Call struct {
	// Env is added to our own environment.
	Env []string
	// Unset names the variables of our own environment that git must not see.
	Unset []string
	Stdin io.Reader
	// Stdout, if set, gets the output, which is then not returned.
	Stdout io.Writer
	// Hooks lets the repository's hooks run.
	Hooks bool

	// takesLock is set for a command that must not be killed along with us,
	// since it would leave its lock file behind.
	takesLock bool
	// translated lets git speak the user's language, instead of English.
	translated bool
}

// Run is Call with no settings.
func (c Client) Run(args ...string) (string, error) { return c.Call(Call{}, args...) }

// Call runs git, and returns its output without the final line break. If git
// fails, it returns an *Error along with what git has printed.
func (c Client) Call(call Call, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := c.command(call, args)
	cmd.Stderr = &stderr
	if call.Stdout == nil {
		cmd.Stdout = &stdout
	}
	run := c.Exec
	if run == nil {
		run = (*exec.Cmd).Run
	}
	err := run(cmd)
	return strings.TrimSuffix(stdout.String(), "\n"), explain(args, err, stderr.String())
}

// command is the one place that makes a git process.
func (c Client) command(call Call, args []string) *exec.Cmd {
	if !c.attended && !call.Hooks {
		args = append(withoutHooks(), args...)
	}
	cmd := exec.Command("git", args...)
	cmd.Dir = c.Top
	cmd.Stdin = call.Stdin
	cmd.Stdout = call.Stdout
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(call.Unset, name)
	})
	if !call.translated {
		cmd.Env = append(cmd.Env, "LANGUAGE=en")
	}
	if !c.attended {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	}
	cmd.Env = slices.Concat(cmd.Env, c.env, call.Env)
	if call.takesLock {
		detach(cmd)
	}
	return cmd
}

// withoutHooks returns the options that keep git from running hooks. Hooks that are
// set in the configuration ignore core.hooksPath, so they are turned off by event.
func withoutHooks() []string {
	options := []string{"-c", "core.hooksPath=" + os.DevNull}
	for event := range strings.FieldsSeq(`reference-transaction post-index-change post-checkout pre-merge-commit post-merge
		pre-commit prepare-commit-msg commit-msg post-commit pre-rebase post-rewrite pre-push pre-auto-gc`) {
		options = append(options, "-c", "hook."+event+".enabled=false")
	}
	return options
}

// Client returns a Client that runs git on this repository as the user would: with
// hooks, and with prompts for passwords.
func (r *Repo) Client() Client { return Client{Top: r.Top, env: r.env, attended: true} }

// run is short for r.Client().Run.
func (r *Repo) run(args ...string) (string, error) { return r.Client().Run(args...) }

// pipe is run with standard input.
func (r *Repo) pipe(input []byte, args ...string) (string, error) {
	return r.Client().Call(Call{Stdin: bytes.NewReader(input)}, args...)
}

// listIDs is run for a command that prints object names.
func (r *Repo) listIDs(args ...string) ([]ID, error) {
	out, err := r.run(args...)
	if err != nil {
		return nil, err
	}
	var ids []ID
	for id := range strings.FieldsSeq(out) {
		ids = append(ids, ID(id))
	}
	return ids, nil
}

// Read opens the repository as it is now, calls read with it, and closes it.
func Read[T any](c Client, read func(*Repo) (T, error)) (T, error) {
	repo, err := Open(c.Top)
	if err != nil {
		var none T
		return none, err
	}
	defer repo.Close()
	return read(repo)
}

// Records splits output whose records end in NUL bytes.
func Records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
