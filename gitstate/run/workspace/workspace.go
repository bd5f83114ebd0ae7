// Package workspace makes the clones in which a run's agents work and its checks
// run. A workspace borrows the objects of the user's clone, and can write to
// nothing of that.
package workspace

import (
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// A Workspace is one such clone. All that it knows of itself is in its git
// directory, so a later run can open it again.
type Workspace struct {
	// Git works in the clone.
	Git git.Client
	// Checkout works in the user's working tree.
	Checkout git.Client

	origin *Origin
}

// Path returns the file name of a slash-separated path in the workspace.
func (w *Workspace) Path(name string) string {
	return filepath.Join(w.Git.Top, filepath.FromSlash(name))
}

// GitDir returns the clone's git directory.
func (w *Workspace) GitDir() string { return w.Path(".git") }
