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

// fileQueuePatience is the wait for a file, unless gsd-state.lockTimeout is set.
const fileQueuePatience = 30 * time.Second

// FileQueue returns the queue for a file that may lie anywhere, or not exist
// yet. It depends on the file alone, so all who name the file meet in it: it
// is kept by the file's repository, else in the user's cache directory.
func FileQueue(path string) lockedfile.Queue {
	path = RealPath(path)
	dir := filepath.Dir(path)
	for !ospath.Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	name := func(path string) string { return fmt.Sprintf("file-%.8x", sha256.Sum256([]byte(path))) }
	if repo, err := Open(dir); err == nil {
		defer repo.Close()
		// A clone that is mounted at two places has one queue.
		if relative, err := filepath.Rel(repo.CommonDir, path); err == nil {
			path = relative
		}
		return repo.Queue(name(path), fileQueuePatience)
	}
	cache, err := os.UserCacheDir()
	if err != nil || os.MkdirAll(filepath.Join(cache, "gsd-state"), 0o777) != nil {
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
