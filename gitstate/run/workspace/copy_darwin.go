package workspace

import (
	"os"

	"golang.org/x/sys/unix"
)

// reflinkOrCreate makes target a copy-on-write copy of from, and returns nil. If the file system cannot do that,
// it returns target open and empty, for the caller to fill.
func reflinkOrCreate(from *os.File, target string) (*os.File, error) {
	if unix.Fclonefileat(int(from.Fd()), unix.AT_FDCWD, target, 0) == nil {
		return nil, nil
	}
	return createForCopy(target)
}
