package run

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
)

// refuseDropped returns a Refusal if merging work that is built on a former tip of
// the user's branch would bring back what they have since reset or amended away.
func (r *run) refuseDropped(former, now git.ID) error {
	if _, stays, err := r.tree.Distance(former, now); stays || err != nil {
		return err
	}
	merged, err := r.tree.Merge(now, former, "Merge what was dropped")
	if err != nil {
		return err
	}
	back, err := r.tree.Diff(now, merged)
	if err != nil || !changesCode(back, r.site.Rows...) {
		return err
	}
	return &worktree.Refusal{Reason: "it is built on " + former.Short() + ", which your branch has dropped"}
}

// refuseStalePrior is refuseDropped for the earlier work on a step. Only the reflog
// tells which of its commits were the user's.
func (r *run) refuseStalePrior(a *attempt) error {
	if a.Prior == "" || a.Target == "" {
		return nil
	}
	former, err := r.tree.Former(a.Target)
	if err != nil {
		return err
	}
	commits, err := r.tree.Commits(a.Prior, a.Base)
	if i := slices.IndexFunc(commits, func(c *git.Commit) bool { return slices.Contains(former, c.ID) }); i >= 0 {
		return r.refuseDropped(commits[i].ID, a.Base)
	}
	return err
}
