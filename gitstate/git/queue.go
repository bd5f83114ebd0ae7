package git

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// PrivateDir returns .git/gsd-state, the directory for gsd-state's own files. All worktrees of
// the clone share it.
func (r *Repo) PrivateDir() string { return filepath.Join(r.CommonDir, "gsd-state") }

// RunsDir returns the directory in which "gsd-state run" keeps its files for this working tree.
func (r *Repo) RunsDir() string {
	if r.IsLinked() {
		return filepath.Join(r.PrivateDir(), "runs-"+filepath.Base(r.Dir))
	}
	return filepath.Join(r.PrivateDir(), "runs")
}

// Queue returns the clone's lock with that name. Waiting for it ends after
// gsd-state.lockTimeout, or after fallback if that is not set.
func (r *Repo) Queue(name string, fallback time.Duration) lockedfile.Queue {
	return lockedfile.Queue{
		Dir:     filepath.Join(r.PrivateDir(), "locks", name),
		Timeout: func() time.Duration { return r.lockTimeout(fallback) },
	}
}

func (r *Repo) lockTimeout(fallback time.Duration) time.Duration {
	text := r.Config("gsd-state.lockTimeout")
	if text == "" {
		return fallback
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s" // a bare number counts seconds
	}
	if timeout, err := time.ParseDuration(text); err == nil {
		if timeout >= 0 {
			return timeout
		}
	}
	fmt.Fprintf(os.Stderr, "gsd-state: warning: gsd-state.lockTimeout is %q, so %s is used; set it to a time such as 30s or 2m\n", text, fallback)
	return fallback
}

// fileLockTimeout is how long to wait for a file's lock, unless gsd-state.lockTimeout is
// set.
const fileLockTimeout = 30 * time.Second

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
	repo, err := Open(dir)
	if err != nil {
		return lockedfile.Queue{Dir: filepath.Join(writableCacheDir(), "gsd-state", "locks", name(path))}
	}
	defer repo.Close()
	// The lock is named by the relative path, so that it is the same wherever the clone is mounted.
	if relative, err := filepath.Rel(repo.CommonDir, path); err == nil {
		path = relative
	}
	return repo.Queue(name(path), fileLockTimeout)
}

// writableCacheDir returns the user's cache directory, or a temporary one if we cannot use that.
func writableCacheDir() string {
	if cache, err := os.UserCacheDir(); err == nil {
		if err := os.MkdirAll(filepath.Join(cache, "gsd-state"), 0o777); err == nil {
			return cache
		}
	}
	return filepath.Join(os.TempDir(), fmt.Sprint("gsd-state-", os.Getuid()))
}
