package workspace

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// cachesSuffix makes the name of the file, beside a folder's record, that lists
// the caches that Clear left.
const cachesSuffix = ".caches"

// Clear is Remove, but ignored folders with a CACHEDIR.TAG stay for the next
// workspace at that path.
func (w *Workspace) Clear() error {
	caches := w.caches()
	if len(caches) == 0 {
		return w.Remove()
	}
	return w.empty(caches)
}

func (w *Workspace) caches() (caches []string) {
	if w.state() == disposable {
		return w.leftCaches()
	}
	if !w.hasGitDir() {
		return nil
	}
	// If git fails, the next build is slower.
	out, _ := w.clone().Run("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range git.Records(out) {
		if dir, isFolder := strings.CutSuffix(name, "/"); isFolder && isLastingCache(w.Path(dir)) {
			caches = append(caches, dir)
		}
	}
	return caches
}

// leftCaches returns those that Clear left.
func (w *Workspace) leftCaches() []string {
	return git.Records(smallText(w.recordFile() + cachesSuffix))
}

// isLastingCache reports whether a folder calls itself a cache. So do Python's
// environments, but a package that stayed in one would pass for a declared one.
func isLastingCache(dir string) bool {
	if !ospath.Exists(filepath.Join(dir, "CACHEDIR.TAG")) {
		return false
	}
	entries, _ := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.Name() == "pyvenv.cfg" || ospath.Exists(filepath.Join(dir, entry.Name(), "pyvenv.cfg"))
	})
}

// dropTrackedCaches deletes the caches in whose place a commit has something.
func (w *Workspace) dropTrackedCaches(caches []string, commit git.ID) error {
	if len(caches) == 0 {
		return nil
	}
	free, err := git.Read(w.Checkout, func(r *git.Repo) ([]string, error) {
		found, err := r.Commit(commit)
		if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(caches, func(cache string) bool { return isOccupied(r, found.Tree, cache) }), nil
	})
	if err != nil {
		return err
	}
	return deleteAllBut(w.Git.Top, free)
}

// isOccupied reports whether a tree may have anything at name, or a file above it.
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

// deleteAllBut empties a folder of all but the named paths, and the folders above those.
func deleteAllBut(dir string, spared []string) error {
	if info, err := os.Lstat(dir); err == nil {
		_ = os.Chmod(dir, info.Mode()|0o700) // if it stays closed to us, listing or deleting says so
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		var below []string
		for _, name := range spared {
			if rest, ok := strings.CutPrefix(name, entry.Name()+"/"); ok {
				below = append(below, rest)
			}
		}
		switch file := filepath.Join(dir, entry.Name()); {
		case entry.IsDir() && slices.Contains(spared, entry.Name()):
		case entry.IsDir() && len(below) > 0:
			err = deleteAllBut(file, below)
		default:
			err = deleteTree(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
