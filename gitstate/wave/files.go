package wave

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// path returns the absolute path for a slash-separated name that is stored in the wave file.
func (s *Session) path(name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

// storedName returns a path as the wave file stores it: relative to s.Dir, with slashes.
func (s *Session) storedName(path string) string {
	if relative, err := filepath.Rel(s.Dir, git.RealPath(path)); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// checkStored refuses a path from the wave file if the path leads out of the working tree and git
// tracks the wave file. A tracked file came with the clone, so it is not trusted.
func (s *Session) checkStored(path string) error {
	_, err := confine.Stored(s.File(), path)
	return err
}

// readFile returns a file's bytes, or nil if there is none.
func readFile(path string, limit int64) ([]byte, error) {
	path, err := confine.Named(path)
	if err != nil {
		return nil, err
	}
	return lockedfile.Read(path, limit)
}

// openDir returns a directory for reading, in which no tracked symbolic link leads out of its
// working tree. Outside a working tree, links may lead anywhere, since the user made them.
func openDir(dir string) (fs.FS, error) {
	dir, err := confine.Named(dir)
	if err != nil {
		return nil, err
	}
	top := cmp.Or(worktreeOf(dir), filepath.VolumeName(dir)+string(filepath.Separator))
	name, err := filepath.Rel(top, dir)
	return confine.Tree(top).FS(filepath.ToSlash(name)), err
}

// worktreeOf returns the top of the working tree that holds a directory, or "".
func worktreeOf(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if ospath.Exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return ""
}

// shortPath returns a path relative to the working directory, if it lies below that directory.
func shortPath(path string) string {
	if relative, ok := ospath.Below(git.RealPath("."), path); ok {
		return filepath.FromSlash(relative)
	}
	return path
}

// displayPath returns a path for use in a message: relative if possible, and on one line.
func displayPath(path string) string { return textfile.Visible(shortPath(path)) }

// maxEntries limits how many files below Session.Dir are looked at, since that directory may be a whole project.
const maxEntries = 50_000

// A file is the name, size and modification time of a file below Session.Dir.
type file struct {
	name           string
	size, modified int64
}

// files lists the files in the session directory. It leaves out hidden files, node_modules,
// the wave file with its backups, and whatever cannot be read.
func (s *Session) files() (files []file) {
	entries := 0
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		entries++
		if entries > maxEntries {
			return fs.SkipAll
		}
		base := path.Base(name)
		skipped := name != "." && (base[0] == '.' || base == "node_modules" || strings.HasPrefix(base, FileName))
		switch {
		case err != nil:
		case skipped && entry.IsDir():
			return fs.SkipDir
		case !skipped && entry.Type().IsRegular():
			if info, err := entry.Info(); err == nil {
				files = append(files, file{name, info.Size(), info.ModTime().UnixNano()})
			}
		}
		return nil
	})
	return files
}

// writtenSince returns the names of the files that are new or changed since an earlier listing.
func (s *Session) writtenSince(before []file) (names []string) {
	unchanged := make(map[file]bool, len(before))
	for _, f := range before {
		unchanged[f] = true
	}
	for _, f := range s.files() {
		if !unchanged[f] {
			names = append(names, f.name)
		}
	}
	return names
}
