package lockedfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// Delete removes a file, if it is there. A symbolic link stays, as it does in
// Write, and the file behind it is emptied.
func (l *Lock) Delete(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return l.Write(path, nil)
	}
	if err := os.Remove(path); err != nil {
		return fmt.Errorf("cannot delete %s, which is unchanged: %w", textfile.Visible(path), err)
	}
	return nil
}
