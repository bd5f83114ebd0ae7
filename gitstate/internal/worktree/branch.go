package worktree

import (
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

const heads = "refs/heads/"

// Tips are the commits of branches, by name.
type Tips map[string]git.ID

// Names returns those of the branches, sorted.
func (tips Tips) Names() []string { return slices.Sorted(maps.Keys(tips)) }

// Tips returns the branches below a prefix that is empty or ends in a slash.
func (t Tree) Tips(prefix string) (Tips, error) {
	return read(t, func(repo *git.Repo) (Tips, error) {
		refs, err := repo.Refs(heads+prefix, nil)
		tips := Tips{}
		for _, ref := range refs {
			tips[strings.TrimPrefix(ref.Name, heads)] = ref.ID
		}
		return tips, err
	})
}

// Tip returns a branch's commit, or "" if there is no such branch.
func (t Tree) Tip(branch string) (git.ID, error) {
	tips, err := t.Tips(branch[:strings.LastIndex(branch, "/")+1])
	return tips[branch], err
}

// SetBranch points a branch at a commit, wherever it was.
func (t Tree) SetBranch(name string, to git.ID) error {
	return t.do("update-ref", "-m", ownAction, heads+name, string(to))
}

// MoveBranch moves a branch that is still at from, which is "" for a new one.
// It changes no file.
func (t Tree) MoveBranch(name string, from, to git.ID, why string) error {
	_, err := t.run(call{hooks: true}, "update-ref", "-m", ownAction+": "+why, heads+name, string(to), string(from))
	return err
}

// DeleteBranch deletes a branch, merged or not.
func (t Tree) DeleteBranch(name string) error { return t.do("update-ref", "-d", heads+name) }

// A Position is where HEAD is. Branch is empty if that is detached.
type Position struct {
	Branch string
	Commit git.ID
}

// Position returns where HEAD is now.
func (t Tree) Position() (Position, error) {
	return read(t, func(repo *git.Repo) (Position, error) {
		head, err := repo.Head()
		return Position{repo.Branch(), head}, err
	})
}

// Point moves HEAD, and leaves the index and the files as they are. The branch
// must be at its commit.
func (t Tree) Point(to Position) error {
	if now, err := t.Position(); err != nil || now == to {
		return err
	}
	if to.Branch == "" {
		return t.do("-c", keepReflog, "update-ref", "-m", ownAction, "--no-deref", "HEAD", string(to.Commit))
	}
	return t.do("-c", keepReflog, "symbolic-ref", "-m", ownAction, "HEAD", heads+to.Branch)
}

// Detach frees the branch that is checked out, and leaves HEAD at a commit. It
// changes no file, and the Trail goes on through it.
func (t Tree) Detach(at git.ID) error {
	return t.do("update-ref", "-m", "checkout: leaving the branch", "--no-deref", "HEAD", string(at))
}

// IsPublished reports whether a tag or a remote-tracking branch points at a commit.
func (t Tree) IsPublished(id git.ID) (bool, error) {
	return read(t, func(repo *git.Repo) (bool, error) {
		for _, prefix := range []string{"refs/remotes/", "refs/tags/"} {
			refs, err := repo.Refs(prefix, nil)
			if err != nil {
				return false, err
			}
			for _, ref := range refs {
				if target, err := repo.Peel(ref); err == nil && target == id {
					return true, nil
				}
			}
		}
		return false, nil
	})
}
