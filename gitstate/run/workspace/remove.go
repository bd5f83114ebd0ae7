package workspace

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// Remove deletes the workspace. It refuses a folder that is no workspace of the user's clone.
func (w *Workspace) Remove() error {
	if ospath.Exists(w.Git.Top) {
		if err := w.emptyFolder(nil); err != nil {
			return err
		}
		if err := os.Remove(w.Git.Top); err != nil {
			return fmt.Errorf("cannot delete the workspace: %w", err)
		}
	}
	if o := w.origin; o.whyElsewhere != "" && filepath.Dir(w.Git.Top) == o.folder {
		o.folderLock.Lock()
		_ = os.Remove(o.folder) // this fails while other workspaces are in the folder
		o.folderLock.Unlock()
	}
	return errors.Join(os.RemoveAll(w.cacheListFile()), os.RemoveAll(w.recordFile()))
}

// Clear is like Remove, but ignored folders with a CACHEDIR.TAG stay for the next
// workspace at the same path.
func (w *Workspace) Clear() error {
	caches := w.findCaches()
	if len(caches) == 0 {
		return w.Remove()
	}
	return w.emptyFolder(caches)
}

// emptyFolder deletes everything in the workspace's folder except the caches.
func (w *Workspace) emptyFolder(caches []string) error {
	if !w.isOurs() {
		return fmt.Errorf("%s is not a workspace of %s, so it was not deleted", w.Git.Top, w.Checkout.Top)
	}
	if err := writeText(w.cacheListFile(), strings.Join(caches, "\x00"), 0o666); err != nil {
		return err
	}
	if err := w.setState(disposable); err != nil {
		return err
	}
	if err := w.deleteAllBut(".", caches); err != nil {
		return fmt.Errorf("cannot delete the workspace: %w", err)
	}
	return nil
}

// cacheListFile is the file that lists the caches which Clear has left in the folder.
func (w *Workspace) cacheListFile() string { return w.recordFile() + ".caches" }

func (w *Workspace) findCaches() (caches []string) {
	if w.isDisposable() {
		return git.Records(readText(w.cacheListFile()))
	}
	if !w.hasGitDir() {
		return nil
	}
	// If git fails, no cache stays, which only makes the next build slower.
	out, _ := w.clone().Run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range git.Records(out) {
		if dir, isFolder := strings.CutSuffix(name, "/"); isFolder && isReusableCache(w.Path(dir)) {
			caches = append(caches, dir)
		}
	}
	return caches
}

// isReusableCache reports whether a folder has a CACHEDIR.TAG, and is not or does not hold a virtualenv, unlike
// .venv and .tox. A package left in a virtualenv would hide an undeclared dependency.
func isReusableCache(dir string) bool {
	if !isTaggedCache(dir) || isVenv(dir) {
		return false
	}
	entries, _ := os.ReadDir(dir) // no check can load a package from an unreadable folder
	return !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return isVenv(filepath.Join(dir, entry.Name())) })
}

// cachesBeside returns the workspace's cache folders that can stay when the commit id is checked out.
func (w *Workspace) cachesBeside(id git.ID) ([]string, error) {
	return git.Read(w.Checkout, func(r *git.Repo) ([]string, error) {
		commit, err := r.Commit(id)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(w.findCaches(), func(cache string) bool { return isOccupied(r, commit.Tree, cache) }), nil
	})
}

// isOccupied reports whether a tree has anything at a path, or has a file in place
// of a folder above the path. It is true if the tree cannot be read.
func isOccupied(r *git.Repo, tree git.ID, name string) bool {
	for at := name; at != "."; at = path.Dir(at) {
		entry, err := r.Lookup(tree, at)
		if err != nil {
			return true
		}
		if entry.ID != "" {
			return at == name || !entry.IsDir()
		}
	}
	return false
}

// deleteAllBut empties a folder of the workspace, except for the spared folders and
// those above them. All paths are from the top of the workspace.
func (w *Workspace) deleteAllBut(dir string, spared []string) error {
	if info, err := os.Lstat(w.Path(dir)); err == nil {
		_ = os.Chmod(w.Path(dir), info.Mode()|0o700) // if this fails, so does the listing or a deletion
	}
	entries, err := os.ReadDir(w.Path(dir))
	if err != nil {
		return err
	}
	holdsSpared := withFoldersAbove(spared)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if !entry.IsDir() || !holdsSpared[name] {
			err = deleteTree(w.Path(name))
		} else if !slices.Contains(spared, name) {
			err = w.deleteAllBut(name, spared)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
