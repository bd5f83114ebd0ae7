package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// readText returns a file's text without the final line break, or "" if the file cannot be read.
func readText(file string) string {
	text, _ := lockedfile.Read(file, 256<<20)
	return strings.TrimSuffix(string(text), "\n")
}

// writeText writes a file, and makes the folders above it.
func writeText(file, text string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), mode)
}

// appendText adds to a file. A file that is missing is made, for its owner only.
func appendText(file, text string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// walk is filepath.WalkDir with names relative to root, which may be missing.
func walk(root string, visit func(name string, entry fs.DirEntry) error) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return ignoreMissing(err)
		}
		return visit(relativePath(root, path), entry)
	})
}

// copyAll copies a file or a folder, if it exists. SkipFolder, unless it is nil, chooses
// subfolders to leave out. Empty folders are copied, since git needs an empty .git/refs.
func copyAll(from, to string, skipFolder func(dir string) bool) error {
	return walk(from, func(name string, entry fs.DirEntry) error {
		switch {
		case !entry.IsDir():
			return copyFile(filepath.Join(from, name), filepath.Join(to, name))
		case name != "." && skipFolder != nil && skipFolder(filepath.Join(from, name)):
			return fs.SkipDir
		}
		return os.MkdirAll(filepath.Join(to, name), 0o777)
	})
}

// copyFile copies a file or a link to a name that must be new, and makes the folders
// above that name. Sockets, pipes and devices hold nothing to copy.
func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = original.Close() }()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, original)
	return errors.Join(err, file.Close())
}

// deleteTree is os.RemoveAll for folders that may be read-only, as Go's module cache is.
func deleteTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// Make all folders writable, ignoring errors: the second RemoveAll reports any that is still read-only.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// isFolder reports whether a path is a folder or, unlike ospath.IsDir, a symlink to one.
func isFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

// isRegularFile reports whether a path is a regular file, or a symlink to one.
func isRegularFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

func isEmptyFolder(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

// hasLinkOn reports whether any element of the path name, which is relative to top, is a symlink.
func hasLinkOn(top, name string) bool {
	return slices.ContainsFunc(upward(name), func(dir string) bool { return dir != "." && ospath.IsLink(filepath.Join(top, dir)) })
}

// gitDirOf returns the git directory of a working tree, whose .git may be a folder or a file.
func gitDirOf(top string) string {
	dotGit := filepath.Join(top, ".git")
	if dir, ok := strings.CutPrefix(readText(dotGit), "gitdir: "); ok {
		return absoluteIn(top, strings.TrimSuffix(dir, "\r"))
	}
	return dotGit
}

// absoluteIn makes a path absolute, taking a relative one to start at dir.
func absoluteIn(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// relativePath returns a path relative to dir if that is possible, with slashes.
func relativePath(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// resolveParent resolves the links in the folders above a path, but not a link at the path itself.
func resolveParent(path string) string {
	return filepath.Join(git.RealPath(filepath.Dir(path)), filepath.Base(path))
}

// upward lists a slash-separated path and the folders above it: "a/b", "a", ".".
func upward(name string) []string {
	names := []string{path.Clean(name)}
	for dir := names[0]; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		names = append(names, dir)
	}
	return names
}

// A pathSet holds slash-separated paths from the top of a working tree.
type pathSet map[string]bool

func newPathSet(names []string) pathSet {
	set := make(pathSet, len(names))
	for _, name := range names {
		set[path.Clean(name)] = true
	}
	return set
}

// withFoldersAbove returns the paths, and each folder that holds one of them.
func withFoldersAbove(names []string) pathSet {
	set := pathSet{".": true}
	for _, name := range names {
		for ; !set[name]; name = path.Dir(name) {
			set[name] = true
		}
	}
	return set
}

// covers reports whether the set has a path, or a folder above the path.
func (s pathSet) covers(name string) bool {
	return slices.ContainsFunc(upward(name), func(dir string) bool { return s[dir] })
}

// outermost sorts paths, and drops each path that lies within another.
func outermost(names []string) []string {
	set := newPathSet(names)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return set.covers(path.Dir(path.Clean(name))) })
}

// childrenOf returns the paths of the entries of a folder below top. A file has none.
func childrenOf(top, name string) []string {
	entries, _ := os.ReadDir(filepath.Join(top, name))
	return seq.Map(entries, func(entry fs.DirEntry) string { return path.Join(name, entry.Name()) })
}
