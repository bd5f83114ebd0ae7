package claim

import (
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/confine"
)

// maxWalk limits how many commits are searched, for an item that has no completion date to
// stop at.
const maxWalk = 5000

// isUndone is asked about an item that the board has as completed, though its plan is open in
// HEAD. It returns true if the work was reverted or lost, and false if it only has yet to be
// merged here. In doubt it returns false, so that no work is done twice.
func (p Project) isUndone(open plan.Plan, item board.Item, remote bool) bool {
	reopened, wasReopened := p.reopenedSince(open, item.CompletedAt)
	switch {
	case wasReopened && !item.CompletedAt.IsZero() && reopened.After(item.CompletedAt):
		return true // even if a squashed branch still holds the old work
	case p.awaitsMerge(open):
		return false
	}
	// No branch here has the completing commit. On a local board it must have been reset or
	// amended away. On a remote board it may be in another clone.
	return wasReopened || item.ByCommit && !remote
}

// reopenedSince returns the time of the newest commit that made the plan's id open again: a
// revert, or a new milestone that reuses the id.
func (p Project) reopenedSince(open plan.Plan, since time.Time) (at time.Time, found bool) {
	id := p.Head
	for range maxWalk {
		commit, err := p.Git.Commit(id)
		if err != nil {
			break
		}
		if len(commit.Parents) == 0 {
			break
		}
		// A rebased commit keeps its date, so newer ones may come before it.
		if commit.Time.Before(since) && !commit.IsReplayed() {
			break
		}
		id = commit.Parents[0]
		if earlier, _ := p.plansAt(id).Find(open.ID.String()); earlier.Complete {
			return commit.Time, !commit.Time.Before(since)
		}
	}
	return time.Time{}, false
}

// awaitsMerge reports whether another branch or worktree has completed the plan.
func (p Project) awaitsMerge(open plan.Plan) bool {
	worktrees, err := p.Git.Worktrees()
	if err != nil {
		return true
	}
	if _, tracked := p.plansAt(p.Head).Find(open.ID.String()); !tracked {
		return slices.ContainsFunc(worktrees, func(w git.Worktree) bool {
			source := p.Plans.Source
			source.Planning = confine.Tree(w.Top).FS(p.Dir)
			source.Root = confine.Tree(w.Top).FS(".")
			source.Committed, source.Ticks = nil, nil
			plans, err := p.Plans.Format.Read(source)
			return err == nil && completes(plans, open)
		})
	}
	tips, err := p.Git.UnmergedBranches(p.Head)
	if err != nil {
		return true
	}
	for _, w := range worktrees {
		tips = append(tips, w.Head)
	}
	return slices.ContainsFunc(tips, func(tip git.ID) bool {
		// A branch that forked before a revert still has the plan complete. That is not new
		// work, so compare with the merge base.
		return completes(p.plansAt(tip), open) && !completes(p.plansAt(p.Git.MergeBase([]git.ID{p.Head, tip})), open)
	})
}

func (p Project) plansAt(id git.ID) *plan.Tree { return p.past.Plans(p.past.At(id)) }

// completes reports whether a tree has the plan complete. Another milestone may reuse the id,
// so the directory must match too, or the title if the plan has no directory.
func completes(plans *plan.Tree, open plan.Plan) bool {
	other, _ := plans.Find(open.ID.String())
	return other.Complete && other.Dir == open.Dir && (open.Dir != "" || other.Title == open.Title)
}
