package lockedfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// PIDSuffix makes the name of gsd-tools' lock from that of its file.
const PIDSuffix = ".lock"

// maxPIDFile is far more than a lock file ever holds. A larger file is something else, and is
// never removed.
const maxPIDFile = 1 << 10

// A lock file counts as stale after these times, as it does for gsd-tools: soon if it has no
// process id, and else after a minute.
const (
	unreadableAge = time.Second
	abandonedAge  = time.Minute
)

// HoldPIDFile takes a lock of the kind that gsd-tools uses: a file that is
// created exclusively, holds its owner's process id, and is removed to release.
// It waits as long as the queue would.
func (q Queue) HoldPIDFile(path string) (release func(), err error) {
	self := strconv.Itoa(os.Getpid())
	var deadline time.Time
	for {
		err := createWith(path, self)
		if err == nil {
			return func() { removeIfOwner(path, self) }, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxPIDFile) {
			return nil, fmt.Errorf("%s is in the place of a lock file; move it out of the way", textfile.Visible(path))
		}
		owner, stale := inspectPIDFile(path)
		if stale && removeIfOwner(path, owner) {
			continue
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(q.timeout())
		} else if time.Now().After(deadline) {
			return nil, fmt.Errorf("%w: %s is held by pid %.20q; let that finish, or raise gsd-state.lockTimeout in git config", ErrTimeout, textfile.Visible(path), owner)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func inspectPIDFile(path string) (owner string, stale bool) {
	info, err := os.Stat(path)
	if err != nil {
		return "", false
	}
	text, _ := Read(path, maxPIDFile)
	owner = strings.TrimSpace(string(text))
	age := time.Since(info.ModTime())
	if pid, err := strconv.Atoi(owner); err == nil && pid > 0 {
		return owner, age > abandonedAge || !isAlive(pid)
	}
	return owner, age > unreadableAge
}

func removeIfOwner(path, owner string) bool {
	text, err := Read(path, maxPIDFile)
	if err != nil {
		return false
	}
	if text == nil || strings.TrimSpace(string(text)) != owner {
		return false
	}
	return os.Remove(path) == nil
}
