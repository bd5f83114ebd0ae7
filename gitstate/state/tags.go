package state

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// rotateAtTags moves a log's old rows to the archive at each tag that ends a phase, in the
// history of the requested commit. LogAt gives the log as of a tagged commit.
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
		commit Snapshot
		// surplus are the rows that were due for the archive as of the tagged commit.
		surplus []history.Row
	}
	boundaries := seq.Map(tags, func(tag Tag) boundary {
		commit := w.files.At(tag.Commit)
		return boundary{Boundary: history.Boundary{Phase: phaseOfTag(tag.Name), Time: commit.Time}, commit: commit}
	})
	slices.SortStableFunc(boundaries, func(a, b boundary) int {
		return cmp.Or(a.Time.Compare(b.Time), plan.Number(a.Phase).Compare(plan.Number(b.Phase)))
	})
	// Go back to the newest tag whose rows are all in the archive already. The rows of older tags
	// are then there too.
	first := len(boundaries)
	for ; first > 0; first-- {
		b := &boundaries[first-1]
		b.surplus = logAt(b.commit).Surplus(keep)
		if _, moves := log.Rotate(b.surplus, b.Boundary); !moves && b.Time.Before(log.Surplus(keep)[0].Time) {
			break
		}
	}
	for _, b := range boundaries[first:] {
		log, _ = log.Rotate(b.surplus, b.Boundary)
	}
	return log
}

// phaseOfTag returns the phase number in a tag's name, such as 2 for phase-02-complete. If the
// name has no number, it returns the name.
func phaseOfTag(name string) string {
	n, _ := plan.CutNumber(strings.TrimLeftFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }))
	return cmp.Or(string(n), name)
}
