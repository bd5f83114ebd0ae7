// Package claim decides which of a project's plans the board may hand out, so
// that the board agrees with git.
package claim

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// A Project is a project as of HEAD.
type Project struct {
	Git *git.Repo
	// Dir is its planning directory, from the top of the working tree.
	Dir      string
	Head     git.ID
	Plans    *plan.Tree
	Progress plan.Progress
	// Rows are the recent history, newest first.
	Rows []history.Row
	// Notes hold back the plans that await an answer.
	Notes history.Notes

	repo state.Repo
	// past reads other commits. It is set while an item is being judged.
	past *state.Files
}

// Of returns the Project that a state describes.
func Of(r state.Repo, s *state.State) Project {
	return Project{
		Git: r.Git, Dir: string(s.Project), Head: s.Commit.ID, Plans: s.Plans, Progress: s.Progress, Rows: s.Log.Table(), Notes: s.Log.Notes(),
		repo: r,
	}
}

// Offer returns the ready plans, those with the fewest failures in a row first.
// Remote is set if the board is shared with other clones, and withOthers to
// offer the items that were added by hand too.
func (p Project) Offer(remote, withOthers bool) board.Offer {
	ready := slices.DeleteFunc(p.Plans.Ready(p.Progress), func(open plan.Plan) bool {
		_, isAsked := p.Notes.Open(open.ID.String())
		return isAsked
	})
	failures := func(open plan.Plan) int { return len(history.Failures(p.Rows, open.ID.String())) }
	slices.SortStableFunc(ready, func(a, b plan.Plan) int { return failures(a) - failures(b) })
	offer := board.Offer{Project: p.Dir, Ready: onBoard(ready)}
	if withOthers {
		offer.Any, offer.Known = true, onBoard(p.Plans.Plans())
	}
	offer.Undone = func(open board.Plan, item board.Item) bool {
		// If the past cannot be read, the answer is false, and the item stays completed.
		undone, _ := state.Query(p.repo, func(v state.View) (bool, error) {
			p.past = v.Files(project.Project(p.Dir))
			return p.isUndone(ready[slices.Index(offer.Ready, open)], item, remote), nil
		})
		return undone
	}
	return offer
}

func onBoard(plans []plan.Plan) []board.Plan {
	listed := make([]board.Plan, len(plans))
	for i, p := range plans {
		listed[i] = board.Plan{ID: p.ID.String(), Title: p.Title}
	}
	return listed
}
