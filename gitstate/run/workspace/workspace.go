// Package workspace makes the clones in which a run's agents work and its checks
// run. A workspace reads the objects of the user's clone, as "git clone --shared"
// does, but has its own refs, configuration and hooks.
package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A Workspace is a clone of the user's repository, for agents or checks to run in. All that is known about it is
// on disk, so a later run can open it again.
type Workspace struct {
	// Git runs git in the workspace.
	Git git.Client
	// Checkout runs git in the user's working tree.
	Checkout git.Client

	origin *Origin
}

// Path returns the absolute path of name, a slash-separated path from the top of the workspace.
func (w *Workspace) Path(name string) string {
	return filepath.Join(w.Git.Top, filepath.FromSlash(name))
}

// GitDir returns the workspace's git directory.
func (w *Workspace) GitDir() string { return w.Path(".git") }

func (o *Origin) workspaceAt(dir string) *Workspace {
	return &Workspace{Git: o.user.At(resolveParent(dir)), Checkout: o.user.Client, origin: o}
}

// Open returns the workspace in dir. A workspace is not usable if it is gone, was never
// finished, or has a broken git directory; SaveWork and Remove work even then.
func (o *Origin) Open(dir string) (w *Workspace, usable bool) {
	w = o.workspaceAt(dir)
	if !w.hasGitDir() || w.markedCheckout() != w.Checkout.Top || w.isDisposable() {
		return w, false
	}
	c := w.clone()
	// Test the clone with one command that needs its config, HEAD, its index and the user's objects.
	_, err := c.Run("diff-index", "--cached", "--name-only", string(c.givenRefs()["HEAD"]), "--")
	return w, err == nil
}

// Each workspace has a record in the user's git directory. The record is written before
// the folder is made and deleted after the folder, so the folder is recognised after a
// kill, and after an agent has deleted its .git. The record holds one of these states.
const (
	// disposable means that the folder is being made or deleted, or holds only caches.
	disposable = "disposable"
	inUse      = "in use"
)

func (w *Workspace) recordFile() string {
	return filepath.Join(w.origin.user.commonDir, "gsd-state", "workspace-folders", pathDigest(w.Git.Top))
}

func (w *Workspace) isDisposable() bool { return readText(w.recordFile()) == disposable }

func (w *Workspace) setState(state string) error {
	return writeText(w.recordFile(), state+"\n", 0o666)
}

// markedCheckout returns the user's checkout that the workspace was made from, by a file in its .git, or "".
func (w *Workspace) markedCheckout() string {
	return readText(filepath.Join(w.GitDir(), git.WorkspaceMarker))
}

// isOurs reports whether the folder is a workspace of the user's clone.
func (w *Workspace) isOurs() bool {
	if !ospath.IsDir(w.Git.Top) {
		return false
	}
	marked := w.markedCheckout()
	if marked == w.Checkout.Top {
		return true
	}
	// The workspace was made from another checkout, so see whether that is a worktree of this clone. The record
	// file in the user's git directory would not tell, since "cp -R" of a clone copies those files too.
	if ospath.Exists(marked) {
		commonDir, _ := git.Read(w.Git.At(marked), func(r *git.Repo) (string, error) { return r.CommonDir, nil })
		return commonDir == w.origin.user.commonDir
	}
	return ospath.Exists(w.recordFile())
}

// hasGitDir reports whether the folder is a workspace whose .git is a real folder.
// A file or a link called .git could lead anywhere, even to the user's clone.
func (w *Workspace) hasGitDir() bool { return w.isOurs() && ospath.IsDir(w.GitDir()) }

// Unlock deletes the lock files that killed git processes have left. No process
// may be at work in the workspace.
func (w *Workspace) Unlock() {
	if !w.hasGitDir() {
		return
	}
	// Git itself reports a lock that could not be found or deleted here.
	_ = filepath.WalkDir(w.GitDir(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && filepath.Dir(path) == w.GitDir():
			if !slices.Contains([]string{"refs", "logs", "info", "modules", "worktrees"}, entry.Name()) {
				return fs.SkipDir
			}
		case strings.HasSuffix(path, ".lock") && entry.Type().IsRegular():
			_ = os.Remove(path)
		}
		return nil
	})
}

// Writable returns the folders that a sandboxed agent must be able to write, besides the
// workspace's files. It makes those folders, since a sandbox cannot allow a missing one.
func (w *Workspace) Writable() []string {
	folders := []string{w.GitDir()}
	boards, _ := git.Read(w.Checkout, func(r *git.Repo) ([]string, error) { return board.Folders(r), nil })
	for _, folder := range boards {
		// IsDir leaves out links, since a commit can make .hfs a link to any folder.
		if os.MkdirAll(folder, 0o777) == nil && ospath.IsDir(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// privateFile returns the path of a file that gsd-state keeps for a workspace. The file is inside the git
// directory, where no commit picks it up.
func (w *Workspace) privateFile(name string) string {
	return filepath.Join(w.GitDir(), "gsd-files", name)
}

func (w *Workspace) writePrivateFile(name, text string) error {
	return writeText(w.privateFile(name), text, 0o600)
}
