package gitstate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
)

const tagPrefix = "refs/tags/"

func (r *Repo) boundaryTags() ([]git.Ref, error) {
	return r.git.Refs(tagPrefix, func(name string) bool { return matchesAny(r.settings.tags, name) })
}

// rotateAtTags rotates a log at each boundary tag in a commit's history. LogAt
// gives the history as of a tagged commit.
func (c *chronicle) rotateAtTags(log history.Log, tip git.ID, logAt func(snapshot) history.Log) history.Log {
	keep := c.settings.window.Keep
	tags, err := c.boundaryTags()
	if c.fail(err); len(tags) == 0 || tip == "" || len(log.Surplus(keep)) == 0 {
		return log
	}
	reached, err := c.git.TagsReachedFrom(tip, c.settings.tags)
	c.fail(err)

	type boundary struct {
		history.Boundary
		commit  git.ID
		surplus []history.Row
	}
	var boundaries []boundary
	for _, tag := range tags {
		if _, ok := slices.BinarySearch(reached, tag.Name); ok {
			id, err := c.git.Peel(tag)
			c.fail(err)
			boundaries = append(boundaries, boundary{Boundary: history.Boundary{Phase: phaseOfTag(tag.Name), Time: c.at(id).Time}, commit: id})
		}
	}
	slices.SortStableFunc(boundaries, func(a, b boundary) int {
		return cmp.Or(a.Time.Compare(b.Time), plan.Number(a.Phase).Compare(plan.Number(b.Phase)))
	})
	// Those before a boundary that moves nothing have nothing to move either.
	first := len(boundaries)
	for ; first > 0; first-- {
		b := &boundaries[first-1]
		b.surplus = logAt(c.at(b.commit)).Surplus(keep)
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
func phaseOfTag(ref string) string {
	name := strings.TrimPrefix(ref, tagPrefix)
	n, _ := plan.CutNumber(strings.TrimLeftFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }))
	return cmp.Or(string(n), name)
}
