// Package worktree holds the git command lines of a run: commits of its own,
// worktrees for agents, and merges that move a branch only once they are good.
package worktree

import (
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

// At returns another working tree of the clone.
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
	input []byte
}

func (t Tree) run(c call, args ...string) (string, error) {
	return read(t, func(repo *git.Repo) (string, error) {
		cmd := repo.Command(args...)
		cmd.Env = append(cmd.Env, c.env...)
		if t.Prepare != nil {
			t.Prepare(cmd)
		}
		out, err := git.Output(cmd, c.input)
		return strings.TrimSuffix(string(out), "\n"), err
	})
}

func (t Tree) git(args ...string) (string, error) { return t.run(call{}, args...) }

func (t Tree) do(args ...string) error {
	_, err := t.git(args...)
	return err
}

// list runs a command whose output is ended by NUL bytes.
func (t Tree) list(args ...string) ([]string, error) {
	out, err := t.git(args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Head returns the commit that is checked out.
func (t Tree) Head() (git.ID, error) { return read(t, (*git.Repo).Head) }

// Branch returns the branch that is checked out, or "".
func (t Tree) Branch() string {
	branch, _ := read(t, func(repo *git.Repo) (string, error) { return repo.Branch(), nil })
	return branch
}

// Dirty lists the paths that differ from HEAD or are untracked.
func (t Tree) Dirty() ([]string, error) { return read(t, (*git.Repo).Dirty) }

// Changed lists the paths that differ between two commits.
func (t Tree) Changed(from, to git.ID) ([]string, error) {
	if from == to {
		return nil, nil
	}
	return t.list("diff-tree", "-r", "-z", "--name-only", string(from), string(to))
}

// Commits returns those that to has and from lacks, newest first.
func (t Tree) Commits(from, to git.ID) ([]*git.Commit, error) {
	if from == to {
		return nil, nil
	}
	ids, err := t.git("rev-list", string(from)+".."+string(to))
	if err != nil {
		return nil, err
	}
	return read(t, func(repo *git.Repo) (commits []*git.Commit, err error) {
		for id := range strings.FieldsSeq(ids) {
			commit, err := repo.Commit(git.ID(id))
			if err != nil {
				return nil, err
			}
			commits = append(commits, commit)
		}
		return commits, nil
	})
}

// Holds reports whether HEAD's history has a revision.
func (t Tree) Holds(revision string) bool {
	return t.do("merge-base", "--is-ancestor", revision, "HEAD") == nil
}

// File returns a commit's copy of a file, or nil if it has none.
func (t Tree) File(commit git.ID, path string) ([]byte, error) {
	return read(t, func(repo *git.Repo) ([]byte, error) {
		entry, err := entryAt(repo, commit, path)
		if err != nil {
			return nil, err
		}
		return contentOf(repo, entry)
	})
}

func entryAt(repo *git.Repo, commit git.ID, path string) (git.Entry, error) {
	c, err := repo.Commit(commit)
	if err != nil {
		return git.Entry{}, err
	}
	return repo.Lookup(c.Tree, path)
}

// awaitIndex lets an editor's "git status" finish. Git has the better words
// for a lock that stays.
func (t Tree) awaitIndex() {
	_, _ = read(t, func(repo *git.Repo) (bool, error) { return true, repo.WaitForIndex() })
}
