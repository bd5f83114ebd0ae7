package state

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// rotateAtTags rotates a log at each boundary tag in the history of the
// requested commit. LogAt gives the log as of a tagged commit.
func (w *walker) rotateAtTags(log history.Log, logAt func(Snapshot) history.Log) history.Log {
	settings, tip := w.request.Settings, w.request.Commit.ID
	keep := settings.Window.Keep
	if tip == "" || len(log.Surplus(keep)) == 0 {
		return log
	}
	tags, err := w.sources.History.Tags(tip, settings.Tags)
	w.files.fail(err)

	type boundary struct {
		history.Boundary
		commit  git.ID
		surplus []history.Row
	}
	var boundaries []boundary
	for _, tag := range tags {
		boundaries = append(boundaries, boundary{Boundary: history.Boundary{Phase: phaseOfTag(tag.Name), Time: w.files.At(tag.Commit).Time}, commit: tag.Commit})
	}
	slices.SortStableFunc(boundaries, func(a, b boundary) int {
		return cmp.Or(a.Time.Compare(b.Time), plan.Number(a.Phase).Compare(plan.Number(b.Phase)))
	})
	// Go back to the newest tag that has no rows left to archive. Older tags have none
	// either.
	first := len(boundaries)
	for ; first > 0; first-- {
		b := &boundaries[first-1]
		b.surplus = logAt(w.files.At(b.commit)).Surplus(keep)
		if _, moves := log.Rotate(b.surplus, b.Boundary); !moves && b.Time.Before(log.Surplus(keep)[0].Time) {
			break
		}
	}
	for _, b := range boundaries[first:] {
		log, _ = log.Rotate(b.surplus, b.Boundary)
	}
	return log
}

// phaseOfTag returns the 2 of phase-02-complete, or else the tag's name.
func phaseOfTag(name string) string {
	n, _ := plan.CutNumber(strings.TrimLeftFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }))
	return cmp.Or(string(n), name)
}
