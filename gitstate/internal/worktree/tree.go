// Package worktree holds the git command lines of a run: lending a working tree
// to an attempt and getting it back whole, merging, and moving a branch.
package worktree

import (
	"os"
	"os/exec"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// A Tree is a working tree that others change too, so it remembers nothing of
// it. It is safe for concurrent use.
type Tree struct {
	// Top is its directory.
	Top string
	// Prepare adjusts each git process before it starts.
	Prepare func(*exec.Cmd)
}

// At returns another working tree.
func (t Tree) At(top string) Tree { return Tree{top, t.Prepare} }

// read looks at the repository as it is now.
func read[T any](t Tree, look func(*git.Repo) (T, error)) (T, error) {
	repo, err := git.Open(t.Top)
	if err != nil {
		var none T
		return none, err
	}
	defer repo.Close()
	return look(repo)
}

// A call is a git command line that needs more than arguments.
type call struct {
	env   []string
	input string
	// hooks is set for a change that the user's hooks should hear of. An
	// attempt's own comings and goings are none.
	hooks bool
}

func (t Tree) run(c call, args ...string) (string, error) {
	if !c.hooks {
		args = append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)
	}
	return read(t, func(repo *git.Repo) (string, error) {
		cmd := repo.Command(args...)
		cmd.Env = append(cmd.Env, c.env...)
		if t.Prepare != nil {
			t.Prepare(cmd)
		}
		var input []byte
		if c.input != "" {
			input = []byte(c.input)
		}
		out, err := git.Output(cmd, input)
		return strings.TrimSuffix(string(out), "\n"), err
	})
}

func (t Tree) git(args ...string) (string, error) { return t.run(call{}, args...) }

func (t Tree) do(args ...string) error {
	_, err := t.git(args...)
	return err
}

// records splits output whose records end in NUL bytes.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Head returns the commit that is checked out, or "" on a branch that has none.
func (t Tree) Head() (git.ID, error) { return read(t, (*git.Repo).Head) }

// Branch returns the branch that is checked out, or "".
func (t Tree) Branch() string {
	branch, _ := read(t, func(repo *git.Repo) (string, error) { return repo.Branch(), nil })
	return branch
}

// awaitIndex lets an editor's "git status" finish. Git has the better words
// for a lock that stays.
func (t Tree) awaitIndex() {
	_, _ = read(t, func(repo *git.Repo) (bool, error) { return true, repo.WaitForIndex() })
}

// Add makes a worktree, with a branch at a commit. With no branch it is detached.
func (t Tree) Add(dir string, at Position) error {
	args := []string{"worktree", "add", "--quiet", "--detach"}
	if at.Branch != "" {
		args = []string{"worktree", "add", "--quiet", "--force", "--no-track", "-B", at.Branch}
	}
	_, err := t.run(call{hooks: true}, append([]string{"-c", keepReflog}, append(args, dir, string(at.Commit))...)...)
	return err
}

// GitDirs returns the repository's git directory, and the tree's own.
func (t Tree) GitDirs() ([]string, error) {
	return read(t, func(r *git.Repo) ([]string, error) { return []string{r.CommonDir, r.Dir}, nil })
}

// Prune forgets the worktrees that are gone.
func (t Tree) Prune() error { return t.do("worktree", "prune") }

// Remove deletes a worktree with all that is in it. Git wants to be told twice
// for one that it was killed while making.
func (t Tree) Remove(dir string) error { return t.do("worktree", "remove", "--force", "--force", dir) }
