package state

import (
	"iter"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// gitHistory adds to a repository what it lacks of a History.
type gitHistory struct{ *git.Repo }

func (h gitHistory) Tags(tip git.ID, patterns []string) (tags []Tag, err error) {
	const prefix = "refs/tags/"
	// Listing them starts no process, and most projects have none.
	refs, err := h.Refs(prefix, func(name string) bool { return project.MatchesAny(patterns, name) })
	if err != nil {
		return nil, err
	}
	if len(refs) == 0 {
		return nil, nil
	}
	reached, err := h.TagsReachedFrom(tip, patterns)
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		if _, isReached := slices.BinarySearch(reached, ref.Name); !isReached {
			continue
		}
		commit, err := h.Peel(ref)
		if err != nil {
			return nil, err
		}
		tags = append(tags, Tag{Name: strings.TrimPrefix(ref.Name, prefix), Commit: commit})
	}
	return tags, nil
}

func (h gitHistory) Changing(tip git.ID, globs plan.Globs) iter.Seq2[git.ID, error] {
	return h.CommitsChanging(tip, globs)
}
