package git

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// fileQueuePatience is how long to wait for a file's lock, unless gsd-state.lockTimeout is
// set.
const fileQueuePatience = 30 * time.Second

// FileQueue returns the lock for a file that may be anywhere, or not exist yet. Every process
// that names the file gets the same lock. It lives in the file's repository, or in the user's
// cache directory if there is none.
func FileQueue(path string) lockedfile.Queue {
	path = RealPath(path)
	dir := filepath.Dir(path)
	for !ospath.Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	name := func(path string) string { return fmt.Sprintf("file-%.8x", sha256.Sum256([]byte(path))) }
	if repo, err := Open(dir); err == nil {
		defer repo.Close()
		// A relative path gives the same lock wherever the clone is mounted.
		if relative, err := filepath.Rel(repo.CommonDir, path); err == nil {
			path = relative
		}
		return repo.Queue(name(path), fileQueuePatience)
	}
	cache, err := os.UserCacheDir()
	if err == nil {
		err = os.MkdirAll(filepath.Join(cache, "gsd-state"), 0o777)
	}
	if err != nil {
		cache = filepath.Join(os.TempDir(), fmt.Sprint("gsd-state-", os.Getuid()))
	}
	return lockedfile.Queue{Dir: filepath.Join(cache, "gsd-state", "locks", name(path))}
}

// RealPath makes a path absolute, and resolves the symbolic links in as much
// of it as exists.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(RealPath(dir), filepath.Base(path))
	}
	return path
}
