package git

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// BranchRef returns refs/heads/BRANCH, which git cannot mistake for a tag of the same name. It
// returns "" for "".
func BranchRef(branch string) string {
	if branch == "" {
		return ""
	}
	return branchPrefix + branch
}

// Branches returns the tips of the branches below a prefix that ends in a slash.
func (c Client) Branches(prefix string) (map[string]ID, error) {
	refs, err := Read(c, func(r *Repo) ([]Ref, error) { return r.Refs(branchPrefix+prefix, nil) })
	if err != nil {
		return nil, fmt.Errorf("cannot list the branches: %w", err)
	}
	tips := map[string]ID{}
	for _, ref := range refs {
		tips[strings.TrimPrefix(ref.Name, branchPrefix)] = ref.ID
	}
	return tips, nil
}

// BranchTip returns a branch's commit, or "" if there is no such branch.
func (c Client) BranchTip(branch string) (ID, error) {
	tips, err := c.Branches(branch[:strings.LastIndex(branch, "/")+1])
	return tips[branch], err
}

// SetBranch points a branch at a commit, wherever it was. It changes no file.
func (c Client) SetBranch(branch string, to ID, why string) error {
	_, err := c.Run("update-ref", "-m", why, branchPrefix+branch, string(to))
	return err
}

// MoveBranch points a branch at a commit, provided that the branch is still at from. An empty
// from means that the branch must not exist yet. The reference-transaction hook runs.
func (c Client) MoveBranch(branch string, from, to ID, why string) error {
	_, err := c.Call(Call{Hooks: true}, "update-ref", "-m", why, branchPrefix+branch, string(to), string(from))
	return err
}

// DeleteBranch deletes a branch that is still at a commit, merged or not.
func (c Client) DeleteBranch(branch string, at ID) error {
	_, err := c.Run("update-ref", "-d", branchPrefix+branch, string(at))
	return err
}

// A Checkout is the state of a working tree's HEAD.
type Checkout struct {
	Worktree
	// Busy is set during a merge, a rebase or the like. Branch is then the one
	// that the operation will move.
	Busy bool
}

// Checkout returns the state of this working tree.
func (c Client) Checkout() (Checkout, error) {
	return Read(c, func(r *Repo) (Checkout, error) {
		head, err := r.Head()
		if err != nil {
			return Checkout{}, err
		}
		rebased := cmp.Or(readLine(filepath.Join(r.Dir, "rebase-merge", "head-name")), readLine(filepath.Join(r.Dir, "rebase-apply", "head-name")))
		branch, isRebased := strings.CutPrefix(rebased, branchPrefix)
		if !isRebased {
			branch = r.Branch()
		}
		busy := r.IsReplaying() || r.AwaitedCommit() != ""
		return Checkout{Worktree{Top: r.Top, Head: head, Branch: branch}, busy}, nil
	})
}

// CheckoutOf finds the working tree of the clone that has a branch checked out.
// Its Top is empty if none has.
func (c Client) CheckoutOf(branch string) (Checkout, error) {
	own, err := c.Checkout()
	if err != nil {
		return Checkout{}, err
	}
	if own.Branch == branch {
		return own, nil
	}
	others, err := Read(c, func(r *Repo) ([]Worktree, error) {
		if !ospath.Exists(filepath.Join(r.CommonDir, "worktrees")) {
			return nil, nil
		}
		return r.Worktrees()
	})
	for _, other := range others {
		// A worktree's folder may have been deleted.
		if found, _ := c.At(other.Top).Checkout(); found.Top == other.Top && found.Branch == branch {
			return found, nil
		}
	}
	return Checkout{}, err
}
