package project

import (
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/internal/gate"
)

// A Disk is the working tree, behind the gate. Its paths are from the top, with
// slashes.
type Disk struct{ gate.Tree }

// Has reports whether anything is at a path.
func (d Disk) Has(path string) bool {
	_, err := os.Lstat(filepath.Join(string(d.Tree), path))
	return err == nil
}

// IsLink reports whether a symbolic link is at a path.
func (d Disk) IsLink(path string) bool {
	info, err := os.Lstat(filepath.Join(string(d.Tree), path))
	return err == nil && info.Mode()&os.ModeSymlink != 0
}
