package upgrade

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

const heads = "refs/heads/"

// A repo is the checkout or a worktree, with a folder for temporary indexes.
type repo struct {
	git.Client
	scratch string
}

// ask returns the answer to a question whose failure means "none".
func (r repo) ask(args ...string) string {
	out, err := r.Run(args...)
	if err != nil {
		return ""
	}
	return out
}

func (r repo) resolve(name string) string { return r.ask("rev-parse", "--quiet", "--verify", name) }

func (r repo) branch() string {
	return strings.TrimPrefix(r.ask("symbolic-ref", "--quiet", "HEAD"), heads)
}

func (r repo) gitFile(name string) string {
	return r.ask("rev-parse", "--path-format=absolute", "--git-path", name)
}

func (r repo) path(name string) string { return filepath.Join(r.Top, filepath.FromSlash(name)) }

// each runs commands until one fails.
func (r repo) each(call git.Call, commands ...[]string) error {
	for _, args := range commands {
		if _, err := r.Call(call, args...); err != nil {
			return err
		}
	}
	return nil
}

// beyond lists the commits that a tip has and the others lack. Any may be "" or gone.
func (r repo) beyond(tip string, others []string, options ...string) ([]string, error) {
	if tip == "" {
		return nil, nil
	}
	lines := []string{tip}
	for _, other := range others {
		if other != "" {
			lines = append(lines, "^"+other)
		}
	}
	out, err := r.Call(git.Call{Stdin: strings.NewReader(strings.Join(lines, "\n") + "\n")}, append([]string{"rev-list", "--ignore-missing", "--stdin"}, options...)...)
	return strings.Fields(out), err
}

// A change gives a path a new version. That has no mode if the path is deleted.
type change struct {
	Path quotedPath
	New  struct{ Mode, ID string }
}

func hasPath(changes []change, path string) bool {
	return slices.ContainsFunc(changes, func(c change) bool { return string(c.Path) == path })
}

// diff runs one of git's commands that print changes in the raw format.
func (r repo) diff(call git.Call, command string, args ...string) (changes []change, err error) {
	out, err := r.Call(call, append([]string{command, "-r", "-z", "--no-renames"}, args...)...)
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(git.Records(out), 2) {
		c := change{Path: quotedPath(pair[1])}
		if words := strings.Fields(pair[0]); words[1] != "000000" {
			c.New.Mode, c.New.ID = words[1], words[3]
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// newIndex returns the file of an empty temporary index, and the way to use it.
func (r repo) newIndex() (string, git.Call, error) {
	if err := os.MkdirAll(r.scratch, 0o700); err != nil {
		return "", git.Call{}, err
	}
	dir, err := os.MkdirTemp(r.scratch, "")
	file := filepath.Join(dir, "index")
	return file, git.Call{Env: []string{"GIT_INDEX_FILE=" + file}}, err
}

// apply returns a commit's tree with some changes.
func (r repo) apply(base string, changes []change) (string, error) {
	_, index, err := r.newIndex()
	if err != nil {
		return "", err
	}
	var input strings.Builder
	for _, c := range changes {
		entry := c.New.Mode + " " + c.New.ID
		if c.New.Mode == "" {
			entry = "0 " + base // git wants an id, and any will do
		}
		input.WriteString(entry + "\t" + string(c.Path) + "\x00")
	}
	if _, err := r.Call(index, "read-tree", base); err != nil {
		return "", err
	}
	if _, err := r.Call(git.Call{Env: index.Env, Stdin: strings.NewReader(input.String())}, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return r.Call(index, "write-tree")
}

// mix returns one tree with another's version of some paths.
func (r repo) mix(base, other string, takes func(path string) bool) (string, error) {
	changes, err := r.diff(git.Call{}, "diff-tree", base, other)
	if err != nil {
		return "", err
	}
	return r.apply(base, slices.DeleteFunc(changes, func(c change) bool { return !takes(string(c.Path)) }))
}

// A move is an entry of a reflog.
type move struct{ to, action string }

const (
	// runAction starts the reflog's entries for the moves that the killed run made.
	runAction = "gsd-state run"
	// detachAction is how that run, and this package, log taking HEAD off a branch
	// that is about to move.
	detachAction = "checkout: leaving the branch"
	ownAction    = "gsd-state upgrade"
)

// moves returns the latest entries of a reflog, newest first.
func (r repo) moves(ref string) (moves []move) {
	for line := range strings.Lines(r.ask("log", "--walk-reflogs", "--max-count=2000", "--no-show-signature", "--format=%H %gs", ref, "--")) {
		to, action, _ := strings.Cut(strings.TrimSpace(line), " ")
		moves = append(moves, move{to, action})
	}
	return moves
}

// reflogFile returns the file whose date is that of a ref's last move, or later.
// The entries themselves have only seconds.
func (r repo) reflogFile(ref string) string {
	if r.ask("config", "extensions.refStorage") == "reftable" {
		return r.gitFile("reftable/tables.list")
	}
	return r.gitFile("logs/" + ref)
}

func (r repo) detach(at string) error {
	_, err := r.Run("update-ref", "--create-reflog", "-m", detachAction, "--no-deref", "HEAD", at)
	return err
}

// setBranch fails unless the branch is still at from, which is "" for a new one.
func (r repo) setBranch(name, from, to string) error {
	_, err := r.Run("update-ref", "-m", ownAction, heads+name, to, from)
	return err
}

func (r repo) deleteBranch(name, at string) error {
	_, err := r.Run("update-ref", "-d", heads+name, at)
	return err
}
