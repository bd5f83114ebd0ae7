package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// smallText returns the text of a file in a git directory without the final line
// break, or "" if it cannot be read.
func smallText(file string) string {
	text, _ := lockedfile.Read(file, 256<<20)
	return strings.TrimSuffix(string(text), "\n")
}

// writeText writes a file, and the folders above it.
func writeText(file, text string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), mode)
}

// appendText adds to a private file, which it makes if need be.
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

// linkTo makes a relative link, and the folders above it.
func linkTo(target, link string) error {
	if err := os.MkdirAll(filepath.Dir(link), 0o777); err != nil {
		return err
	}
	return os.Symlink(relativePath(filepath.Dir(link), target), link)
}

// startingAt returns a path that may be relative to dir as an absolute one.
func startingAt(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// relativePath returns the way from dir to a path with slashes, or the path if there is none.
func relativePath(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// eachFile visits all but folders below root, or root itself as ".". It follows no
// link. Nothing need be at root.
func eachFile(root string, visit func(name string, entry fs.DirEntry) error) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir():
			return nil
		}
		return visit(relativePath(root, path), entry)
	})
}

// duplicateAll copies a file or a folder, if it exists.
func duplicateAll(from, to string) error {
	return eachFile(from, func(name string, _ fs.DirEntry) error {
		return duplicate(filepath.Join(from, name), filepath.Join(to, name))
	})
}

// duplicate copies a file or a link to a new name, and makes the folders above
// that. Sockets, pipes and devices hold nothing to copy.
func duplicate(from, to string) error {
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
	openFolders(dir)
	return os.RemoveAll(dir)
}

// openFolders lets us list and change the folders below dir, as far as it can.
func openFolders(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
}

// hasLinkOn reports whether a path below top, or a folder between them, is a link.
func hasLinkOn(top, name string) bool {
	return slices.ContainsFunc(upward(name), func(dir string) bool { return dir != "." && ospath.IsLink(filepath.Join(top, dir)) })
}

// isFolder and isRegularFile follow links.
func isFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

func isRegularFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// gitDirOf returns the git directory of a working tree that has a .git.
func gitDirOf(top string) string {
	dotGit := filepath.Join(top, ".git")
	if dir, ok := strings.CutPrefix(smallText(dotGit), "gitdir: "); ok {
		return startingAt(top, strings.TrimSuffix(dir, "\r"))
	}
	return dotGit
}
