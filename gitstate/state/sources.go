package state

import (
	"io/fs"
	"iter"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// Sources are all that a State is derived from. Tests give them in memory.
type Sources struct {
	History  History
	Worktree Worktree
	Ledger   Ledger
	// Memory is a function, so that an ordinary commit need not load it.
	Memory func() Memory
}

// History is what deriving a State needs of git.
type History interface {
	project.Objects
	Commit(git.ID) (*git.Commit, error)
	FS(tree git.ID, limit int64) fs.FS
	IsShallow(git.ID) bool
	MergeBase([]git.ID) git.ID
	// BroughtBy returns at most so many of the commits that a merge brings, oldest first.
	BroughtBy(merge *git.Commit, most int) ([]git.ID, error)
	// Tags returns those that match some patterns and that tip reaches.
	Tags(tip git.ID, patterns []string) ([]Tag, error)
	// Changing yields the first-parent commits up to tip that change a matching
	// file, newest first.
	Changing(tip git.ID, globs plan.Globs) iter.Seq2[git.ID, error]
}

// A Tag has its name without refs/tags/.
type Tag struct {
	Name   string
	Commit git.ID
}

// Worktree is what deriving a State needs of the working tree.
type Worktree interface {
	// All lists the projects, and Default is the one that the lists belong to.
	All(*git.Commit) ([]project.Project, error)
	Default() project.Project
	Has(path string) bool
	Read(path string, limit int64) ([]byte, error)
	FS(dir string) fs.FS
}

// Ledger is what this clone has noted of its own work; see package ledger.
type Ledger interface {
	IsEmpty() bool
	Settled(git.ID) (conditions string)
	Complete(project string) map[string]bool
}

// Memory is the cache of parsed plans, and the formats that use it.
type Memory struct {
	Cache   *plan.Cache
	Formats plan.Formats
}

// NewMemory starts from a cache.
func NewMemory(cache *plan.Cache) Memory { return Memory{cache, formats.All(cache)} }
