package worktree

import (
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

const heads = "refs/heads/"

// Branches lists those whose names start with a prefix that ends in a slash.
func (t Tree) Branches(prefix string) ([]string, error) {
	return read(t, func(repo *git.Repo) ([]string, error) {
		refs, err := repo.Refs(heads+prefix, nil)
		var names []string
		for _, ref := range refs {
			names = append(names, strings.TrimPrefix(ref.Name, heads))
		}
		return names, err
	})
}

// RenameBranch gives a branch a name that is free.
func (t Tree) RenameBranch(from, to string) error { return t.do("branch", "--move", from, to) }

// DeleteBranch deletes a branch, merged or not.
func (t Tree) DeleteBranch(name string) error { return t.do("update-ref", "-d", heads+name) }

// DeleteIfMerged deletes a branch that has nothing that HEAD lacks.
func (t Tree) DeleteIfMerged(name string) error {
	if !t.Holds(heads + name) {
		return nil
	}
	return t.DeleteBranch(name)
}

// Return puts HEAD back on a branch that an agent may have left, and leaves the
// files as they are. The branch follows any commits that were made on top of it.
func (t Tree) Return(branch string) error {
	if t.Branch() == branch {
		return nil
	}
	if t.Holds(heads+branch) || t.do("show-ref", "--verify", heads+branch) != nil {
		if err := t.do("update-ref", heads+branch, "HEAD"); err != nil {
			return err
		}
	}
	return t.do("symbolic-ref", "HEAD", heads+branch)
}

// Add makes a worktree on a branch. With a start, the branch is a new one.
func (t Tree) Add(dir, branch string, start git.ID) error {
	if start == "" {
		return t.do("worktree", "add", "--quiet", dir, branch)
	}
	return t.do("worktree", "add", "--quiet", "--no-track", "-b", branch, dir, string(start))
}

// Remove deletes a worktree with all that is in it. Git wants to be told twice
// for one that it was killed while making.
func (t Tree) Remove(dir string) error { return t.do("worktree", "remove", "--force", "--force", dir) }

// Detach frees the branch that is checked out.
func (t Tree) Detach() error { return t.do("update-ref", "--no-deref", "HEAD", "HEAD") }
