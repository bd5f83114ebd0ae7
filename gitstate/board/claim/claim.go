// Package claim decides which of a project's plans the board may hand out, so
// that the board agrees with git.
package claim

import (
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// maxWalk limits how many commits are searched for the revert of a plan. The search usually stops much sooner, at
// the time when the board says that the plan was completed.
const maxWalk = 5000

// Offer returns the plans that an agent may claim: those that are ready in s and await no answer, with the fewest
// failures in a row first. remote is set if the board is shared with other clones.
func Offer(repo state.Repo, s *state.State, remote bool) board.Offer {
	rows, notes := s.Log.Table(), s.Log.Notes()
	ready := slices.DeleteFunc(s.Plans.Ready(s.Progress), func(open plan.Plan) bool {
		_, isAsked := notes.Open(open.ID.String())
		return isAsked
	})
	failures := func(open plan.Plan) int { return len(history.Failures(rows, open.ID.String())) }
	slices.SortStableFunc(ready, func(a, b plan.Plan) int { return failures(a) - failures(b) })

	offer := board.Offer{Project: string(s.Project), Ready: seq.Map(ready, onBoard), Known: seq.Map(s.Plans.Plans(), onBoard)}
	p := atHead{git: repo.Git, dir: s.Project, head: s.Commit.ID, plans: s.Plans}
	offer.Undone = func(open board.Plan, item board.Item) bool {
		// If earlier commits cannot be read, assume that the work was not reverted, so the item stays completed.
		undone, _ := state.Query(repo, func(v state.View) (bool, error) {
			p.files = v.Files(p.dir)
			return p.isUndone(ready[slices.Index(offer.Ready, open)], item, remote), nil
		})
		return undone
	}
	return offer
}

func onBoard(p plan.Plan) board.Plan { return board.Plan{ID: p.ID.String(), Title: p.Title} }

// atHead is a project's plans as of HEAD, with the means to read them in other commits.
type atHead struct {
	git   *git.Repo
	dir   project.Project
	head  git.ID
	plans *plan.Tree
	files *state.Files
}

// isUndone reports whether a plan that is completed on the board, but open in HEAD, had its work reverted or lost.
// Otherwise the work has yet to be merged here. If unsure it returns false, so that no work is done twice.
func (p atHead) isUndone(open plan.Plan, item board.Item, remote bool) bool {
	reopened, wasReopened := p.reopenedSince(open, item.CompletedAt)
	switch {
	case wasReopened && !item.CompletedAt.IsZero() && reopened.After(item.CompletedAt):
		return true // reverted since, even if a branch that was squash-merged still has the old work
	case p.awaitsMerge(open):
		return false
	}
	// No branch here has the completing commit. On a local board it must have been reset or
	// amended away. On a remote board it may be in another clone.
	return wasReopened || item.ByCommit && !remote
}

// reopenedSince returns the time of the newest commit that made the plan's id open again: a
// revert, or a new milestone that reuses the id.
func (p atHead) reopenedSince(open plan.Plan, since time.Time) (at time.Time, found bool) {
	id := p.head
	for range maxWalk {
		commit, err := p.git.Commit(id)
		if err != nil {
			break
		}
		if len(commit.Parents) == 0 {
			break
		}
		// Stop at the first commit that is too old, unless it was rebased: it then keeps its old date, and its
		// ancestors may be newer.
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
func (p atHead) awaitsMerge(open plan.Plan) bool {
	worktrees, err := p.git.Worktrees()
	if err != nil {
		return true
	}
	if _, tracked := p.plansAt(p.head).Find(open.ID.String()); !tracked {
		return slices.ContainsFunc(worktrees, func(w git.Worktree) bool {
			source := p.plans.Source
			source.Planning = confine.Tree(w.Top).FS(string(p.dir))
			source.Root = confine.Tree(w.Top).FS(".")
			source.Committed, source.Ticks = nil, nil
			plans, err := p.plans.Format.Read(source)
			if err != nil {
				return false
			}
			return completes(plans, open)
		})
	}
	tips, err := p.git.UnmergedBranches(p.head)
	if err != nil {
		return true
	}
	for _, w := range worktrees {
		tips = append(tips, w.Head)
	}
	return slices.ContainsFunc(tips, func(tip git.ID) bool {
		// A branch that forked before a revert still has the plan complete, so count a branch only if it completed
		// the plan after its merge base.
		return completes(p.plansAt(tip), open) && !completes(p.plansAt(p.git.MergeBase([]git.ID{p.head, tip})), open)
	})
}

func (p atHead) plansAt(id git.ID) *plan.Tree { return p.files.Plans(p.files.At(id)) }

// completes reports whether a tree has the plan complete. Another milestone may reuse the id,
// so the directory must match too, or the title if the plan has no directory.
func completes(plans *plan.Tree, open plan.Plan) bool {
	other, _ := plans.Find(open.ID.String())
	return other.Complete && other.Dir == open.Dir && (open.Dir != "" || other.Title == open.Title)
}
