package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A folderState is what the user's clone has on record of a workspace's folder.
// The record is made before the folder and deleted after it, so the folder is known
// for ours after a kill, and after an agent has deleted its .git.
type folderState string

const (
	// disposable is being made or deleted, or holds only caches. Nobody's work is in it.
	disposable folderState = "disposable"
	inUse      folderState = "in use"
)

func (o *Origin) workspaceAt(dir string) *Workspace {
	// A link in the folder's own place is not followed.
	top := filepath.Join(git.RealPath(filepath.Dir(dir)), filepath.Base(dir))
	return &Workspace{Git: o.lender.At(top), Checkout: o.lender.Client, origin: o}
}

func (w *Workspace) recordFile() string {
	return filepath.Join(w.origin.lender.commonDir, "gsd-state", "workspace-folders", pathDigest(w.Git.Top))
}

func (w *Workspace) state() folderState { return folderState(smallText(w.recordFile())) }

func (w *Workspace) setState(state folderState) error {
	return writeText(w.recordFile(), string(state)+"\n", 0o666)
}

// markedCheckout returns the checkout that the folder says it belongs to, or "".
func (w *Workspace) markedCheckout() string {
	return smallText(filepath.Join(w.GitDir(), git.WorkspaceMarker))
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
	// A copy of a clone has the records of the original.
	if marked != "" && ospath.Exists(marked) {
		commonDir, _ := git.Read(w.Git.At(marked), func(r *git.Repo) (string, error) { return r.CommonDir, nil })
		return commonDir == w.origin.lender.commonDir
	}
	return ospath.Exists(w.recordFile())
}

// claim records the folder as ours, and returns the caches that it holds.
func (w *Workspace) claim() (caches []string, err error) {
	top := w.Git.Top
	if _, inside := ospath.Below(w.Checkout.Top, top); inside {
		return nil, fmt.Errorf("cannot make a workspace at %s, inside the checkout", top)
	}
	if !ospath.Exists(top) || ospath.IsDir(top) && isEmptyFolder(top) {
		return nil, w.setState(disposable)
	}
	if !w.isOurs() || w.state() != disposable {
		return nil, fmt.Errorf("cannot make a workspace at %s, which is in use; move it away, or name another folder with `git config %s FOLDER`", top, folderKey)
	}
	caches = w.leftCaches()
	return caches, deleteAllBut(top, caches) // the last run may have been killed halfway
}

// Open returns the workspace in dir. It is not usable if it is gone, was never
// finished, or its git directory is broken; SaveWork and Remove work even then.
func (o *Origin) Open(dir string) (w *Workspace, usable bool) {
	w = o.workspaceAt(dir)
	if !w.hasGitDir() || w.markedCheckout() != w.Checkout.Top || w.state() == disposable {
		return w, false
	}
	c := w.clone()
	// This reads the configuration, HEAD, the index and a borrowed commit.
	if _, err := c.Run("diff-index", "--cached", "--name-only", string(c.given()["HEAD"]), "--"); err != nil {
		return w, false
	}
	return w, true
}

// hasGitDir reports whether the folder is ours and .git a folder in it. A file or
// a link in that place could lead anywhere.
func (w *Workspace) hasGitDir() bool { return w.isOurs() && ospath.IsDir(w.GitDir()) }

// Unlock deletes the lock files that killed git processes have left. No process
// may be at work in the workspace.
func (w *Workspace) Unlock() {
	if !w.hasGitDir() {
		return
	}
	_ = filepath.WalkDir(w.GitDir(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && filepath.Dir(path) == w.GitDir():
			if !slices.Contains([]string{"refs", "logs", "info", "modules", "worktrees"}, entry.Name()) {
				return fs.SkipDir
			}
		case strings.HasSuffix(path, ".lock") && entry.Type().IsRegular():
			_ = os.Remove(path) // git names a lock that stays
		}
		return nil
	})
}

// Remove deletes the workspace. It refuses a folder that is none of ours.
func (w *Workspace) Remove() error {
	if ospath.Exists(w.Git.Top) {
		if err := w.empty(nil); err != nil {
			return err
		}
		if err := os.Remove(w.Git.Top); err != nil {
			return fmt.Errorf("cannot delete the workspace: %w", err)
		}
	}
	if beside, _ := w.origin.IsBeside(); !beside && filepath.Dir(w.Git.Top) == w.origin.folder {
		w.origin.sharedFolder.Lock()
		_ = os.Remove(w.origin.folder) // if it is empty
		w.origin.sharedFolder.Unlock()
	}
	return errors.Join(os.RemoveAll(w.recordFile()+cachesSuffix), os.RemoveAll(w.recordFile()))
}

// empty deletes all in the folder but the caches.
func (w *Workspace) empty(caches []string) error {
	if !w.isOurs() {
		return fmt.Errorf("%s is not a workspace of %s, so it was not deleted", w.Git.Top, w.Checkout.Top)
	}
	if err := writeText(w.recordFile()+cachesSuffix, strings.Join(caches, "\x00"), 0o666); err != nil {
		return err
	}
	if err := w.setState(disposable); err != nil {
		return err
	}
	if err := deleteAllBut(w.Git.Top, caches); err != nil {
		return fmt.Errorf("cannot delete the workspace: %w", err)
	}
	return nil
}

// Writable returns what a sandboxed agent must be able to write beside the files
// of the workspace. It makes the folders, since a sandbox admits none that is missing.
func (w *Workspace) Writable() []string {
	folders := []string{w.GitDir()}
	boards, _ := git.Read(w.Checkout, func(r *git.Repo) ([]string, error) { return board.Folders(r), nil })
	for _, folder := range boards {
		// A commit can make .hfs a link to any folder.
		if os.MkdirAll(folder, 0o777) == nil && ospath.IsDir(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}
