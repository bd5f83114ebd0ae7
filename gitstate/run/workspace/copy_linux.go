package workspace

import (
	"os"

	"golang.org/x/sys/unix"
)

// reflinkOrCreate makes target a copy-on-write copy of from, and returns nil. If the file system cannot do that,
// it returns target open and empty, for the caller to fill.
func reflinkOrCreate(from *os.File, target string) (*os.File, error) {
	to, err := createForCopy(target)
	if err != nil {
		return nil, err
	}
	if unix.IoctlFileClone(int(to.Fd()), int(from.Fd())) != nil {
		return to, nil
	}
	return nil, to.Close()
}
