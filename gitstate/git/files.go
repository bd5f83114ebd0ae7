package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// maxSmallFile bounds what is read whole from the git directory. The largest
// such file lists the edge of a shallow clone, in 41 bytes for each commit.
const maxSmallFile = 16 << 20

// readLine returns a small file's text, or "" if it cannot be read. Like git it
// trims only ASCII space, since a branch's name may end in any other.
func readLine(path string) string {
	text, _ := lockedfile.Read(path, maxSmallFile)
	return strings.Trim(string(text), " \t\r\n")
}

// openRegular opens a file for reading. It refuses a pipe or a device, where reading might
// never end.
func openRegular(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; check the repository with `git fsck`", path)
	}
	return os.Open(path)
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
