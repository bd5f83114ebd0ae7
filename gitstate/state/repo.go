package state

import (
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/formats"
	"github.com/gsd-state/gsd-state/gitstate/state/ledger"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// A Repo is an open working tree: its git repository, its projects and its ledger. Its
// View method gives the projects' states.
type Repo struct {
	Git      *git.Repo
	Projects *project.Finder
	Ledger   *ledger.Ledger

	cache *cache
}

// Open opens the working tree that holds dir. The Repo must be closed.
func Open(dir string) (Repo, error) {
	r, err := OpenWithRoots(dir, nil)
	if err != nil {
		return Repo{}, err
	}
	if err := r.Projects.Reload(); err != nil {
		return Repo{}, err
	}
	return r, nil
}

// OpenWithRoots opens the working tree that holds dir, given its planning directories, roots. It does not read the
// working tree's settings, so it works whatever branch is checked out.
func OpenWithRoots(dir string, roots []string) (Repo, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return Repo{}, err
	}
	cache := &cache{file: lockedfile.Scratch(filepath.Join(repo.PrivateDir(), "cache"))}
	return Repo{Git: repo, Projects: project.NewFinder(repo, roots), Ledger: ledger.Open(repo), cache: cache}, nil
}

// Close releases what reading has opened, and saves the cache.
func (r Repo) Close() {
	r.cache.save()
	r.Git.Close()
}

// A cache is the file .git/gsd-state/cache, which has the results of parsing plans. It is loaded
// on first use, so a commit that touches no plan never reads it.
type cache struct {
	file lockedfile.Scratch
	// values is the cache's content, and nil until the file is loaded. formats are the plan parsers, which store
	// their results there.
	values  *plan.Cache
	formats plan.Formats
}

func (c *cache) load() *cache {
	if c.values == nil {
		c.values = plan.NewCache(c.file.Read())
		c.formats = formats.All(c.values)
	}
	return c
}

func (c *cache) save() {
	if c.values == nil {
		return
	}
	entries, replace := c.values.Changes()
	if replace {
		c.file.Replace(entries)
	} else if len(entries) > 0 {
		c.file.Append(entries)
	}
}

// AtHead returns the request for a project's state at head with the working tree's settings, committed or not. It
// is for commands that work on the working tree.
func (r Repo) AtHead(p project.Project, head *git.Commit) Request {
	return Request{Project: p, Commit: head, Source: WhereKept, Settings: r.Projects.Settings}
}

// Checkout returns the working tree's files, branch and environment. Planning tools such as Spec Kit use these to
// say which task list is current.
func (r Repo) Checkout() *plan.Checkout {
	return &plan.Checkout{Files: r.Projects.Disk.FS("."), Top: r.Git.Top, Branch: r.Git.Branch(), Getenv: os.Getenv}
}
