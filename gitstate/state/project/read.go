package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Disk reads and writes the working tree, and refuses any path that leads out of it. Paths are relative to the
// top of the tree, with slashes.
type Disk struct{ confine.Tree }

// Read returns a working file, or nil if there is none. It refuses a file with too many bytes or
// lines.
func (d Disk) Read(path string, limit int64) ([]byte, error) {
	content, err := d.Tree.Read(path, limit)
	if err != nil {
		return nil, err
	}
	return withinLines(path, content, limit)
}

// ReadNamed reads a file that the user named, even outside the working tree. It refuses too many bytes or lines.
func ReadNamed(name string, limit int64) ([]byte, error) {
	file, err := confine.Named(name)
	if err != nil {
		return nil, err
	}
	content, err := lockedfile.Read(file, limit)
	if err != nil {
		return nil, err
	}
	return withinLines(name, content, limit)
}

// Has reports whether anything is at a path.
func (d Disk) Has(path string) bool {
	_, err := os.Lstat(filepath.Join(string(d.Tree), path))
	return err == nil
}

// IsLink reports whether a symbolic link is at a path.
func (d Disk) IsLink(path string) bool {
	info, err := os.Lstat(filepath.Join(string(d.Tree), path))
	if err != nil {
		return false
	}
	return info.Mode()&os.ModeSymlink != 0
}

// Blob reads a file of a commit or of the index. It returns nil if the entry is empty, or is no
// regular file.
func Blob(repo *git.Repo, path string, entry git.Entry, limit int64) ([]byte, error) {
	if !entry.IsRegular() {
		return nil, nil
	}
	content, err := repo.Blob(entry.ID, limit)
	if errors.Is(err, git.ErrTooLarge) {
		return nil, fmt.Errorf("%s is %w; move old text to another file", path, err)
	} else if err != nil {
		return nil, err
	}
	return withinLines(path, content, limit)
}

// CommittedFile reads the file at a path in a commit. It returns nil if there is no regular file there.
func CommittedFile(repo *git.Repo, commit *git.Commit, path string, limit int64) ([]byte, error) {
	entry, err := repo.Lookup(commit.Tree, path)
	if err != nil {
		return nil, err
	}
	return Blob(repo, path, entry, limit)
}

// MaxLines returns how many lines a file may have, given its limit in bytes.
func MaxLines(limit int64) int { return textfile.MaxLines * max(1, int(limit/textfile.MaxSize)) }

// withinLines refuses a file with too many lines. A file of many short lines would take far more
// memory to parse than its size suggests.
func withinLines(path string, content []byte, limit int64) ([]byte, error) {
	most := MaxLines(limit)
	if lines := textfile.CountLines(content); lines > most {
		return nil, fmt.Errorf("%s is %w: %d lines, over the limit of %d; move old text to another file", path, git.ErrTooLarge, lines, most)
	}
	return content, nil
}

// StagedAt returns the index's entry for a path, or the zero entry if there is none.
func StagedAt(index []git.Staged, path string) git.Staged {
	if i := slices.IndexFunc(index, func(s git.Staged) bool { return s.Name == path }); i >= 0 {
		return index[i]
	}
	return git.Staged{}
}
