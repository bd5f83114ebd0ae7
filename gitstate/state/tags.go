package state

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// rotateAtTags moves old rows to the archive for each tag such as phase-2 that the requested commit can reach.
// logAt returns the rows as of a tagged commit.
func (w *walker) rotateAtTags(log history.Log, logAt func(Snapshot) history.Log) history.Log {
	keep := w.request.Settings.Window.Keep
	if w.request.Commit.ID == "" || len(log.Surplus(keep)) == 0 {
		return log
	}
	boundaries, err := w.taggedBoundaries()
	w.fail(err)
	slices.SortStableFunc(boundaries, func(a, b taggedBoundary) int {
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

// A taggedBoundary is a tag that ends a phase.
type taggedBoundary struct {
	history.Boundary
	commit Snapshot
	// surplus are the rows that were due for the archive as of the tagged commit.
	surplus []history.Row
}

// taggedBoundaries returns the tags in the requested commit's history that end a phase.
func (w *walker) taggedBoundaries() (boundaries []taggedBoundary, err error) {
	const prefix = "refs/tags/"
	patterns := w.request.Settings.Tags
	// List the tags first, since that starts no git process and mostly no tag matches.
	refs, err := w.repo.Git.Refs(prefix, func(name string) bool { return project.MatchesAny(patterns, name) })
	if err != nil {
		return nil, err
	}
	if len(refs) == 0 {
		return nil, nil
	}
	reached, err := w.repo.Git.TagsReachedFrom(w.request.Commit.ID, patterns)
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		if _, isReached := slices.BinarySearch(reached, ref.Name); !isReached {
			continue
		}
		id, err := w.repo.Git.Peel(ref)
		if err != nil {
			return nil, err
		}
		commit := w.At(id)
		boundary := history.Boundary{Phase: phaseOfTag(strings.TrimPrefix(ref.Name, prefix)), Time: commit.Time}
		boundaries = append(boundaries, taggedBoundary{Boundary: boundary, commit: commit})
	}
	return boundaries, nil
}

// phaseOfTag returns the phase number in a tag's name, such as 2 for phase-02-complete. If the
// name has no number, it returns the name.
func phaseOfTag(name string) string {
	n, _ := plan.CutNumber(strings.TrimLeftFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }))
	return cmp.Or(string(n), name)
}
