package lockedfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// PIDSuffix is added to a file's name to name the lock that gsd-tools takes for it: STATE.md.lock.
const PIDSuffix = ".lock"

// maxPIDFile is the largest file that is taken for a gsd-tools lock, which holds only a process id. A larger file
// is never removed.
const maxPIDFile = 1 << 10

// As in gsd-tools, a lock file is stale after a second if it has no process id, and after a minute even if its
// process still runs.
const (
	unreadableAge = time.Second
	abandonedAge  = time.Minute
)

// HoldPIDFile takes a lock of the kind that gsd-tools uses: a file that is created exclusively, holds its owner's
// process id, and is removed to release. It gives up after q.Timeout.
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
		owner, stale, err := inspectPIDFile(path)
		if err != nil {
			return nil, err
		}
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

// inspectPIDFile returns the text of a lock file, and whether the lock may be taken over.
func inspectPIDFile(path string) (owner string, stale bool, err error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", false, nil // the lock has just been released
	}
	if !info.Mode().IsRegular() || info.Size() > maxPIDFile {
		return "", false, fmt.Errorf("%s is in the place of a lock file; move it out of the way", textfile.Visible(path))
	}
	text, _ := Read(path, maxPIDFile) // an unreadable file has no process id
	owner = strings.TrimSpace(string(text))
	age := time.Since(info.ModTime())
	if pid, _ := strconv.Atoi(owner); pid > 0 && pid < math.MaxInt32 {
		return owner, age > abandonedAge || !isAlive(pid), nil
	}
	return owner, age > unreadableAge, nil
}

// removeIfOwner removes a lock file if it still holds the process id owner, and reports whether it did.
func removeIfOwner(path, owner string) bool {
	text, _ := Read(path, maxPIDFile) // nil if the file is gone or unreadable
	if text == nil || strings.TrimSpace(string(text)) != owner {
		return false
	}
	return os.Remove(path) == nil
}
