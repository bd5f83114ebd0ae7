// Package project finds the projects of a working tree, and reads their settings.
package project

import (
	"fmt"
	"path"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// The size limits for STATE.md and the archive, in bytes. MaxState applies to roadmaps and plans too.
const (
	MaxState   = textfile.MaxSize
	MaxArchive = 64 << 20
)

// Usual is where most repositories keep their one project.
const Usual Project = ".planning"

const workstreamsDir = "workstreams"

// A Project is a directory with a STATE.md, a roadmap and phases, as a path
// from the top of the working tree.
type Project string

// File returns the path of one of the project's files.
func (p Project) File(name string) string { return path.Join(string(p), name) }

// State returns the path of the project's STATE.md.
func (p Project) State() string { return p.File(statefile.Name) }

// Archive returns the path of the project's archive, iteration-history.md.
func (p Project) Archive() string { return p.File(history.ArchiveFile) }

// Root returns the project's planning directory: ".planning" for both .planning and .planning/workstreams/api.
func (p Project) Root() string {
	if parent := path.Dir(string(p)); path.Base(parent) == workstreamsDir {
		return path.Dir(parent)
	}
	return string(p)
}

// isNamed reports whether the project is in a subdirectory that GSD_PROJECT can name, such as
// .planning/shop.
func (p Project) isNamed() bool { return path.Base(path.Dir(p.Root())) == string(Usual) }

// Owner returns the directory whose code the project plans: "app" for app/.planning.
func (p Project) Owner() string {
	if p.isNamed() {
		return path.Dir(path.Dir(p.Root()))
	}
	return path.Dir(p.Root())
}

// IsWorkstream reports whether the project lies in another's workstreams/.
func (p Project) IsWorkstream() bool { return p.Root() != string(p) }

// isNested reports whether the project lies inside another planning directory.
func (p Project) isNested() bool { return p.IsWorkstream() || p.isNamed() }

// Name is what the GSD-Workstream trailer calls the project.
func (p Project) Name() string {
	if p.IsWorkstream() {
		return path.Base(string(p))
	}
	return string(p)
}

// ErrNoState is the error for a project that has no STATE.md.
func (p Project) ErrNoState() error {
	return fmt.Errorf("there is no %s; run `gsd-state init` to make one, with `--tasks FILE` if you have a checklist", p.State())
}

// IsAttempt reports whether a working tree is the clone that `gsd-state run` made for an agent. STATE.md is not
// updated there, but only when the work lands on the user's branch.
func IsAttempt(repo *git.Repo) bool { return repo.WorkspaceOf() != "" }
