package state

import (
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// Sources are all that a State is derived from. They are interfaces so that tests can hold a
// repository in memory.
type Sources struct {
	History  History
	Worktree Worktree
	Ledger   Ledger
	// Memory is a function so that the cache file is loaded only when plans are read.
	Memory func() Memory
}

// History is what deriving a State needs of git.
type History interface {
	project.Objects
	Commit(git.ID) (*git.Commit, error)
	FS(tree git.ID, limit int64) fs.FS
	IsShallow(git.ID) bool
	MergeBase([]git.ID) git.ID
	// BroughtBy returns the commits that a merge adds to its first parent, oldest first, up to a
	// limit.
	BroughtBy(merge *git.Commit, most int) ([]git.ID, error)
	// Tags returns the tags in tip's history whose names match one of the patterns.
	Tags(tip git.ID, patterns []string) ([]Tag, error)
	// CommitsChanging yields the first-parent commits up to tip that change a matching file,
	// newest first.
	CommitsChanging(tip git.ID, globs []string) iter.Seq2[git.ID, error]
}

// A Tag is a git tag. Its Name lacks the prefix refs/tags/.
type Tag struct {
	Name   string
	Commit git.ID
}

// Worktree is what deriving a State needs of the working tree.
type Worktree interface {
	// All lists the projects, and Default returns the project that owns the task lists.
	All(*git.Commit) ([]project.Project, error)
	Default() project.Project
	Has(path string) bool
	Read(path string, limit int64) ([]byte, error)
	FS(dir string) fs.FS
}

// Ledger is what this clone has noted of its own work; see package ledger.
type Ledger interface {
	IsEmpty() bool
	Settled(git.ID) (digest string)
	Complete(project string) map[string]bool
}

// Memory is the cache of parsed plans, and the formats that use it.
type Memory struct {
	Cache   *plan.Cache
	Formats plan.Formats
}

// NewMemory returns all the plan formats, sharing one cache.
func NewMemory(cache *plan.Cache) Memory { return Memory{cache, formats.All(cache)} }

// gitHistory is the History of a real repository.
type gitHistory struct{ *git.Repo }

func (h gitHistory) Tags(tip git.ID, patterns []string) (tags []Tag, err error) {
	const prefix = "refs/tags/"
	// List the tags first, since that starts no git process and most projects have no tag that
	// matches.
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
