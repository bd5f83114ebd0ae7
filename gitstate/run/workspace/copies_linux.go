package workspace

import (
	"os"

	"golang.org/x/sys/unix"
)

// reflinkOrCreate makes target a reflink and returns nil, or else returns it open and empty.
func reflinkOrCreate(from *os.File, target string) (*os.File, error) {
	to, err := createCopy(target)
	if err != nil {
		return nil, err
	}
	if unix.IoctlFileClone(int(to.Fd()), int(from.Fd())) != nil {
		return to, nil
	}
	return nil, to.Close()
}
