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

// An Event is one commit's GSD- trailers, and the plans that the commit completed.
type Event struct {
	Commit    git.ID
	Time      time.Time
	Trailers  history.Trailers
	Completed []plan.Plan
}

// Recent returns the trailers and completed plans of head and of each commit since the last settled one, oldest
// first. If p is empty, it returns only the trailers.
func (r Repo) Recent(p project.Project, head *git.Commit) ([]Event, error) {
	f := r.files(cmp.Or(p, project.Usual))
	var events []Event
	for _, s := range f.unsettled(f.At(head.ID), nil) {
		event := Event{Commit: s.ID, Time: s.Time, Trailers: history.ParseTrailers(s.Message)}
		if p != "" {
			did := f.ownEffect(s)
			event.Trailers = did.trailers
			// Leave out the plans that a merge completed, since the merged commits are listed too.
			if len(s.Parents) == 1 {
				event.Completed = did.Completed
			}
		}
		events = append(events, event)
	}
	return events, f.err
}

// unsettled returns head and the commits since the last settled one, oldest first, with merged commits before
// their merge. If no ancestor is settled, it includes ancestors up to the first that mayBeNew rejects; a nil
// mayBeNew rejects all.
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
