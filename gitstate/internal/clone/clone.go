// Package clone joins a repository, its working tree and its ledger into what
// package derive reads from.
package clone

import (
	"os"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/ledger"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
)

// A Reader derives states, and gives the whole clone to those who act on them.
type Reader struct {
	derive.Reader
	Git      *git.Repo
	Projects *project.Finder
	Ledger   *ledger.Ledger
}

// Open reads nothing yet.
func Open(repo *git.Repo, projects *project.Finder, memory func() derive.Memory) Reader {
	notes := ledger.Open(repo)
	return Reader{
		Reader: derive.Reader{History: history{repo}, Worktree: worktree{projects, projects.Disk}, Ledger: notes, Memory: memory},
		Git:    repo, Projects: projects, Ledger: notes,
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
