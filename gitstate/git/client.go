package git

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Client starts git. Every git process of gsd-state is started by one. Unlike a
// Repo it caches nothing, so it is safe for concurrent use, and for a repository
// that other processes are changing.
type Client struct {
	// Top is the top of the working tree, where git runs. Empty means the current directory.
	Top string
	// Exec runs each git process to its end, and may give it a deadline. Nil means cmd.Run.
	Exec func(cmd *exec.Cmd) error

	// env is added to the environment of every process.
	env []string
	// attended lets hooks run and git ask for a password, as in a command that the user typed.
	attended bool
}

// At returns a Client for another working tree.
func (c Client) At(top string) Client {
	c.Top = top
	return c
}

// A Call holds the options of one git command other than its arguments.
type Call struct {
	// Env is added to the environment that git inherits.
	Env []string
	// Unset names the variables of our own environment that git must not see.
	Unset []string
	Stdin io.Reader
	// Stdout, if set, receives git's output, and Client.Call then returns "".
	Stdout io.Writer
	// Hooks lets the repository's hooks run.
	Hooks bool

	// settings override git's configuration, each as "key=value".
	settings []string
	// takesLock is set for a command that creates a lock file. It runs in its own process group, so that killing
	// gsd-state does not leave the lock behind.
	takesLock bool
}

// Run is Client.Call with no options: it runs git and returns the output.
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

// command builds the exec.Cmd for a git command. Every git process is set up here.
func (c Client) command(call Call, args []string) *exec.Cmd {
	settings := call.settings
	if !c.attended && !call.Hooks {
		settings = append(hooksOff(), settings...)
	}
	var options []string
	for _, setting := range settings {
		options = append(options, "-c", setting)
	}
	cmd := exec.Command("git", append(options, args...)...)
	cmd.Dir = c.Top
	cmd.Stdin = call.Stdin
	cmd.Stdout = call.Stdout
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(call.Unset, name)
	})
	if !c.attended {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	}
	cmd.Env = slices.Concat(cmd.Env, c.env, call.Env)
	if call.takesLock {
		detach(cmd)
	}
	return cmd
}

// hooksOff returns the settings that keep git from running hooks. Hooks that are
// set in the configuration ignore core.hooksPath, so they are turned off by event.
func hooksOff() []string {
	settings := []string{"core.hooksPath=" + os.DevNull}
	for event := range strings.FieldsSeq(`reference-transaction post-index-change post-checkout pre-merge-commit post-merge
		pre-commit prepare-commit-msg commit-msg post-commit pre-rebase post-rewrite pre-push pre-auto-gc`) {
		settings = append(settings, "hook."+event+".enabled=false")
	}
	return settings
}

// Client returns a Client that runs git on this repository as the user would: with
// hooks, and with prompts for passwords.
func (r *Repo) Client() Client { return Client{Top: r.Top, env: r.env, attended: true} }

// run runs git in the repository, and returns its output.
func (r *Repo) run(args ...string) (string, error) { return r.Client().Run(args...) }

// listIDs runs a git command that prints object names, such as rev-list.
func (r *Repo) listIDs(args ...string) ([]ID, error) {
	out, err := r.run(args...)
	if err != nil {
		return nil, err
	}
	return splitIDs(out), nil
}

// splitIDs splits object names that have spaces or line breaks between them.
func splitIDs(text string) (ids []ID) {
	for id := range strings.FieldsSeq(text) {
		ids = append(ids, ID(id))
	}
	return ids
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

// lines splits git's output at line breaks. strings.Fields would also split at a Unicode space in a ref's name.
func lines(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })
}

func prefixEach(prefix string, texts []string) []string {
	return seq.Map(texts, func(text string) string { return prefix + text })
}

// globPathspec, put before a glob, makes git match it from the top of the working tree, in any letter case.
const globPathspec = ":(top,glob,icase)"

// pathspecVariables are the environment variables that change how git reads a pathspec. We unset them.
var pathspecVariables = []string{"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}

// Version returns the version of the git program, such as 2.39.5.
func (r *Repo) Version() string {
	version, _ := r.run("version") // without git, there is no version to show
	return strings.TrimPrefix(version, "git version ")
}
