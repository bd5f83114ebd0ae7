package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// ChangesIgnoring reports whether some changes may alter what git ignores.
func ChangesIgnoring(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return path.Base(c.Path) == ".gitignore" })
}

// NewlyIgnored returns the ignored files and directories that were not there for a loan.
func (t Tree) NewlyIgnored(loan Loan) ([]string, error) {
	s, err := t.status("--ignored=matching")
	return loan.withoutUntouched(s.ignored), err
}

// MoveExposed moves what git no longer ignores of some places to a directory,
// unless it is the owner's. It reports whether there was any.
func (t Tree) MoveExposed(loan Loan, places []string, dir string) (moved bool, err error) {
	s, err := t.status()
	if err != nil {
		return false, err
	}
	owners := byPath(loan.Edited)
	for _, name := range loan.withoutUntouched(slices.Concat(s.untracked, s.repositories)) {
		if _, isOwners := owners[name]; isOwners || !IsWithin(name, places) {
			continue
		}
		to := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return moved, err
		}
		if err := os.Rename(t.path(name), to); err != nil {
			return moved, err
		}
		moved = true
		// Only an empty directory can be removed.
		for parent := path.Dir(name); parent != "." && os.Remove(t.path(parent)) == nil; {
			parent = path.Dir(parent)
		}
	}
	return moved, nil
}

// MoveBack undoes MoveExposed, and reports whether there was such a directory.
// What has been made anew meanwhile stays in it.
func (t Tree) MoveBack(dir string) (found bool, err error) {
	if !ospath.Exists(dir) {
		return false, nil
	}
	return true, moveInto(dir, t.Top)
}

func moveInto(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		there, statErr := os.Lstat(target)
		if errors.Is(statErr, fs.ErrNotExist) {
			err = errors.Join(err, os.Rename(source, target))
		} else if statErr == nil && there.IsDir() && entry.IsDir() {
			err = errors.Join(err, moveInto(source, target))
		}
	}
	_ = os.Remove(from) // unless something is left
	return err
}
