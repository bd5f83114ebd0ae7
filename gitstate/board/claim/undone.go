package claim

import (
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/confine"
)

// maxWalk bounds the search for an item whose completion has no date.
const maxWalk = 5000

// isUndone judges a completed item whose plan is open in HEAD. Either the work
// has yet to be merged here, and must not be done twice, or it was taken back.
// When git cannot say which, the item stands.
func (p Project) isUndone(open plan.Plan, item board.Item, remote bool) bool {
	reopened, wasReopened := p.reopenedSince(open, item.CompletedAt)
	switch {
	case wasReopened && !item.CompletedAt.IsZero() && reopened.After(item.CompletedAt):
		return true // even if a squashed branch still holds the old work
	case p.awaitsMerge(open):
		return false
	}
	// A commit that nothing here holds was reset or amended away, unless it is another clone's.
	return wasReopened || item.ByCommit && !remote
}

// reopenedSince finds the newest commit before which the plan's id was
// complete: a revert, or the end of the milestone that used the id before.
func (p Project) reopenedSince(open plan.Plan, since time.Time) (at time.Time, found bool) {
	id := p.Head
	for range maxWalk {
		commit, err := p.Git.Commit(id)
		if err != nil || len(commit.Parents) == 0 {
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
			source.Planning, source.Root, source.Committed, source.Ticks = confine.Tree(w.Top).FS(p.Dir), confine.Tree(w.Top).FS("."), nil, nil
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
		// A branch that began before a revert has the plan complete, and has not completed it.
		return completes(p.plansAt(tip), open) && !completes(p.plansAt(p.Git.MergeBase([]git.ID{p.Head, tip})), open)
	})
}

func (p Project) plansAt(id git.ID) *plan.Tree { return p.past.Plans(p.past.At(id)) }

// completes tells a plan from another milestone's by its directory, or by its
// title if it is only a line of a list.
func completes(plans *plan.Tree, open plan.Plan) bool {
	other, _ := plans.Find(open.ID.String())
	return other.Complete && other.Dir == open.Dir && (open.Dir != "" || other.Title == open.Title)
}
