// Package project finds the projects of a working tree, and reads their settings.
package project

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// The largest files that are read. MaxState also bounds roadmaps and plans.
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

// State returns the path of its STATE.md.
func (p Project) State() string { return p.File(statefile.Name) }

// Archive returns the path of the file that its old rows move to.
func (p Project) Archive() string { return p.File(history.ArchiveFile) }

// Root returns the planning directory that the project is, or is a workstream of.
func (p Project) Root() string {
	if parent := path.Dir(string(p)); path.Base(parent) == workstreamsDir {
		return path.Dir(parent)
	}
	return string(p)
}

// isNamed reports whether the project is one of those that GSD_PROJECT chooses.
func (p Project) isNamed() bool { return path.Base(path.Dir(p.Root())) == string(Usual) }

// Owner returns the directory whose work the project plans.
func (p Project) Owner() string {
	if p.isNamed() {
		return path.Dir(path.Dir(p.Root()))
	}
	return path.Dir(p.Root())
}

// IsWorkstream reports whether the project lies in another's workstreams/.
func (p Project) IsWorkstream() bool { return p.Root() != string(p) }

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

// Objects are what reading a commit's file needs of git.
type Objects interface {
	Lookup(tree git.ID, path string) (git.Entry, error)
	Blob(id git.ID, limit int64) ([]byte, error)
}

// Blob reads a file of a commit or of the index. It returns nil for one that
// is not there, or is no regular file.
func Blob(repo Objects, path string, entry git.Entry, limit int64) ([]byte, error) {
	if !entry.IsRegular() {
		return nil, nil
	}
	content, err := repo.Blob(entry.ID, limit)
	if errors.Is(err, git.ErrTooLarge) {
		return nil, fmt.Errorf("%s is %w; move old text to another file", path, err)
	} else if err != nil {
		return nil, err
	}
	return withinLines(path, content, limit)
}

// MaxLines returns how many lines a file may have, given its limit in bytes.
func MaxLines(limit int64) int { return textfile.MaxLines * max(1, int(limit/textfile.MaxSize)) }

// withinLines refuses a file whose lines would take far more memory than its bytes.
func withinLines(path string, content []byte, limit int64) ([]byte, error) {
	most := MaxLines(limit)
	if lines := textfile.CountLines(content); lines > most {
		return nil, fmt.Errorf("%s is %w: %d lines, over the limit of %d; move old text to another file", path, git.ErrTooLarge, lines, most)
	}
	return content, nil
}

// StagedAt returns the index's entry for a path, or the zero one.
func StagedAt(index []git.Staged, path string) git.Staged {
	if i := slices.IndexFunc(index, func(s git.Staged) bool { return s.Name == path }); i >= 0 {
		return index[i]
	}
	return git.Staged{}
}
