// Package confine keeps file access inside a working tree. A repository's links and settings
// arrive with a clone, so they are not trusted: no name, and no link that git tracks, may lead
// out of the working tree or into a git directory. A link that git does not track was made by
// the user, and is followed. os.Root cannot do this, since it allows links into .git and
// refuses the user's own. So this package follows links itself, and asks git whether one that
// leads out is tracked.
package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// ErrRefused is wrapped by the error for a name or link that leads where it must not.
var ErrRefused = errors.New("refused")

// A Tree is the top of a working tree, as an absolute path with no links in
// it. Its methods take slash-separated names from there.
type Tree string

// Path returns where a name leads, as an absolute path with no links in it.
// The file need not exist.
func (t Tree) Path(name string) (string, error) { return t.descend(string(t), name) }

// descend resolves a name below dir, and refuses one that leaves the working tree or enters a git directory. The
// caller must have checked dir itself.
func (t Tree) descend(dir, name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%w: %q is outside the working tree; name a place inside it", ErrRefused, name)
	}
	links := linkWalk{tree: t}
	for _, part := range split(filepath.Clean(name)) {
		next, err := links.follow(filepath.Join(dir, part))
		if err != nil {
			return "", err
		}
		// Look for a git directory only in a real subdirectory: following a link has already checked its target.
		isSubdirectory := next == filepath.Join(dir, part) && next != dir
		if isGitName(part) || isSubdirectory && isGitDir(next) {
			return "", fmt.Errorf("%w: %q is inside a git directory; name a place in the working tree", ErrRefused, name)
		}
		dir = next
	}
	return dir, nil
}

// LockPath returns the path of the lock file that gsd-tools keeps beside a file. If the lock
// file is itself a link, it is not followed.
func (t Tree) LockPath(name string) (string, error) {
	dir, err := t.Path(path.Dir(name))
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, path.Base(name)+lockedfile.PIDSuffix), nil
}

// Read returns a regular file of at most limit bytes, or nil if there is none.
func (t Tree) Read(name string, limit int64) ([]byte, error) {
	file, err := t.Path(name)
	if err != nil {
		return nil, err
	}
	return lockedfile.Read(file, limit)
}

// ReadDir lists a directory, or nothing if there is none.
func (t Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(t.FS("."), name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// Write replaces a file in one step, or creates it and its directory.
func (t Tree) Write(lock *lockedfile.Lock, name string, data []byte) error {
	file, err := t.Path(name)
	if err != nil {
		return err
	}
	return lock.Write(file, data)
}

// Remove deletes a file, if it is there. If it is a link, the link stays and its target is
// emptied.
func (t Tree) Remove(lock *lockedfile.Lock, name string) error {
	if _, err := t.Path(name); err != nil {
		return err
	}
	return lock.Delete(filepath.Join(string(t), name))
}

// Named resolves the links in a path that the user typed, which may be anywhere. It refuses only a tracked link
// that leads out of its working tree or into a git directory.
func Named(name string) (string, error) {
	if filepath.IsAbs(name) {
		return new(linkWalk).resolve("", name)
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	return new(linkWalk).resolve(dir, name)
}

// Stored resolves the links in a path that was read from a file, the source. If git tracks that file, the path is
// not trusted, and must stay in the same working tree.
func Stored(source, name string) (string, error) {
	source, err := Named(source)
	if err != nil {
		return "", err
	}
	file, err := Named(name)
	if err != nil {
		return "", err
	}
	return file, Tree("").check(source, "file that names a place", file)
}

func split(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == filepath.Separator })
}

// isGitName reports whether a name means .git, also on a file system that ignores letter case
// and trailing dots.
func isGitName(name string) bool { return strings.EqualFold(strings.TrimRight(name, ". "), ".git") }

// isGitDir recognises a git directory by its contents, since it can have any name.
func isGitDir(dir string) bool {
	return ospath.Exists(filepath.Join(dir, "HEAD")) && (ospath.Exists(filepath.Join(dir, "objects")) || ospath.Exists(filepath.Join(dir, "commondir")))
}
