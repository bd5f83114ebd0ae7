package workspace

import (
	"os"

	"golang.org/x/sys/unix"
)

// reflinkOrCreate makes target a reflink and returns nil, or else returns it open and empty.
func reflinkOrCreate(from *os.File, target string) (*os.File, error) {
	if unix.Fclonefileat(int(from.Fd()), unix.AT_FDCWD, target, 0) == nil {
		return nil, nil
	}
	return createCopy(target)
}
