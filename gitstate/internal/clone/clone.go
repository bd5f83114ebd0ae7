// Package clone joins a repository, its working tree and its ledger into what
// package derive reads from.
package clone

import (
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/ledger"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

// A Reader derives states, and gives the whole clone to those who act on them.
type Reader struct {
	derive.Reader
	Git      *git.Repo
	Projects *project.Finder
	Ledger   *ledger.Ledger

	cache *cache
}

// Open opens the working tree that holds dir. The Reader must be closed.
func Open(dir string) (Reader, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return Reader{}, err
	}
	projects, err := project.NewFinder(repo)
	if err != nil {
		return Reader{}, err
	}
	return newReader(repo, projects), nil
}

// OpenWithRoots is Open for planning directories that are known already, whatever
// is checked out now.
func OpenWithRoots(dir string, roots []string) (Reader, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return Reader{}, err
	}
	return newReader(repo, project.FinderOf(repo, roots)), nil
}

func newReader(repo *git.Repo, projects *project.Finder) Reader {
	notes := ledger.Open(repo)
	cache := &cache{file: lockedfile.Scratch(filepath.Join(repo.PrivateDir(), "cache"))}
	return Reader{
		Reader: derive.Reader{History: history{repo}, Worktree: worktree{projects, projects.Disk}, Ledger: notes, Memory: cache.load},
		Git:    repo, Projects: projects, Ledger: notes, cache: cache,
	}
}

// Close releases what reading has opened, and saves the cache.
func (r Reader) Close() {
	r.cache.save()
	r.Git.Close()
}

// A cache is read only when it is needed, which an ordinary commit never does.
type cache struct {
	file   lockedfile.Scratch
	memory derive.Memory
}

func (c *cache) load() derive.Memory {
	if c.memory.Cache == nil {
		c.memory = derive.NewMemory(plan.NewCache(c.file.Read()))
	}
	return c.memory
}

func (c *cache) save() {
	if c.memory.Cache == nil {
		return
	}
	entries, replace := c.memory.Cache.Changes()
	if replace {
		c.file.Replace(entries)
	} else if len(entries) > 0 {
		c.file.Append(entries)
	}
}

type worktree struct {
	*project.Finder
	project.Disk
}

// AtHead returns the request for a command that works on the working tree, and
// so follows its settings even before they are committed.
func (r Reader) AtHead(p project.Project, head *git.Commit) derive.Request {
	return derive.Request{Project: p, Commit: head, Source: derive.WhereKept, Settings: r.Projects.Settings}
}

// Checkout is that of a derive.Request.
func (r Reader) Checkout() *plan.Checkout {
	return &plan.Checkout{Files: r.Projects.Disk.FS("."), Top: r.Git.Top, Branch: r.Git.Branch(), Getenv: os.Getenv}
}
