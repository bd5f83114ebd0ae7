package state

import (
	"cmp"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// An Event is what one commit declared and completed.
type Event struct {
	Commit    git.ID
	Time      time.Time
	Trailers  history.Trailers
	Completed []plan.Plan
}

// Recent returns the events of head and of the commits since the last one that the ledger has as
// up to date, oldest first. If no project is given, the events have trailers and no completed
// plans.
func (r Repo) Recent(p project.Project, head *git.Commit) ([]Event, error) {
	f := r.files(cmp.Or(p, project.Usual))
	var events []Event
	for _, s := range f.unsettled(f.At(head.ID), nil) {
		event := Event{Commit: s.ID, Time: s.Time, Trailers: history.ParseTrailers(s.Message)}
		if p != "" {
			did := f.ownEffect(s)
			event.Trailers = did.trailers
			// A merge's completed plans are left out, since the merged commits have events of
			// their own.
			if len(s.Parents) == 1 {
				event.Completed = did.Completed
			}
		}
		events = append(events, event)
	}
	return events, f.err
}

// unsettled returns head and the commits since the last one that the ledger has, oldest first.
// The commits that a merge brings come before the merge. If the ledger has no ancestor of head,
// it goes back only as long as mayBeNew, which may be nil, accepts the commits.
func (f *Files) unsettled(head Snapshot, mayBeNew func(Snapshot) bool) []Snapshot {
	mainline := []Snapshot{head}
	s := f.FirstParent(head)
	for ; s.ID != "" && len(mainline) < MaxWalk && f.repo.Ledger.Settled(s.ID) == ""; s = f.FirstParent(s) {
		mainline = append(mainline, s)
	}
	if f.repo.Ledger.Settled(s.ID) == "" {
		count := 1
		for mayBeNew != nil && count < len(mainline) && mayBeNew(mainline[count]) {
			count++
		}
		mainline = mainline[:count]
	}

	var commits []Snapshot
	for _, s := range slices.Backward(mainline) {
		brought, err := f.repo.Git.BroughtBy(s.Commit, MaxWalk)
		f.fail(err)
		for _, id := range brought {
			commits = append(commits, f.At(id))
		}
		commits = append(commits, s)
	}
	return commits
}
