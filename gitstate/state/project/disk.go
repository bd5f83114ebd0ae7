package project

import (
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// A Disk reads and writes the working tree, and refuses any path that leads out of it. Its
// paths are from the top, with slashes.
type Disk struct{ confine.Tree }

// Read returns a working file, or nil if there is none. It refuses one with too many bytes
// or lines.
func (d Disk) Read(path string, limit int64) ([]byte, error) {
	content, err := d.Tree.Read(path, limit)
	if err != nil {
		return nil, err
	}
	return withinLines(path, content, limit)
}

// ReadNamed is Read for a file that the user named, which may lie anywhere.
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
