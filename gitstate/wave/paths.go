package wave

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// path returns the file that a stored, slash-separated name means.
func (s *Session) path(name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

// name is the inverse of path.
func (s *Session) name(path string) string {
	if relative, err := filepath.Rel(s.Dir, git.RealPath(path)); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// checkStored refuses a path from a tracked wave file that leads out of the working tree. Such
// a file came with the clone, so it is not trusted.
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

// openDir returns a directory for reading, confined to its working tree.
func openDir(dir string) (fs.FS, error) {
	dir, err := confine.Named(dir)
	if err != nil {
		return nil, err
	}
	if top := worktreeOf(dir); top != "" {
		name, err := filepath.Rel(top, dir)
		return confine.Tree(top).FS(filepath.ToSlash(name)), err
	}
	return userDir{os.DirFS(dir), dir}, nil
}

// A userDir is a directory outside any working tree. Its symbolic links were made by the user,
// so they are followed.
type userDir struct {
	fs.FS
	path string
}

func (d userDir) ReadFile(name string) ([]byte, error) {
	content, err := readFile(filepath.Join(d.path, name), textfile.MaxSize)
	if err != nil {
		return nil, err
	}
	if content == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return content, nil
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

// fromHere returns a path from the working directory, if it lies below that.
func fromHere(path string) string {
	if relative, ok := ospath.Below(git.RealPath("."), path); ok {
		return filepath.FromSlash(relative)
	}
	return path
}

// shown returns a path for use in a message: relative if possible, and on one line.
func shown(path string) string { return textfile.Visible(fromHere(path)) }
