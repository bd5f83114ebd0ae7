package fold

import (
	"path"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// How long to wait for the working tree's lock, unless gsd-state.lockTimeout is set. A command that commits waits
// longer than a hook, since the lock's holder may be committing too, with hooks that run a test suite.
const (
	HookPatience    = 30 * time.Second
	WrapperPatience = 15 * time.Minute
)

// A Writer changes the state files of one working tree.
type Writer struct {
	state.Repo
	// Notify is called with each message for the user.
	Notify func(notice.Notice)

	// lock keeps other gsd-state processes from writing in this working tree. It is nil while not held.
	lock *lockedfile.Lock
}

// NewWriter returns the Writer of a clone's working tree.
func NewWriter(r state.Repo, notify func(notice.Notice)) *Writer {
	return &Writer{Repo: r, Notify: notify}
}

// Env returns a "NAME=value" entry that lets a child process share the working tree's lock, which must be held.
func (w *Writer) Env() string { return w.lock.Env() }

// A Turn is one period of holding the lock that lets a single process write in a working tree. Nested Turns of one
// Writer share the lock.
type Turn struct {
	*Writer
	queue lockedfile.Queue
	// lockedFiles are the STATE.md files that this Turn has also locked against GSD's gsd-tools.
	lockedFiles []string
	releases    []func()
}

// Turn returns a handle on the working tree's write lock, without locking yet. Take locks, and the caller must
// call End. patience is the longest wait for the lock, unless gsd-state.lockTimeout is set.
func (w *Writer) Turn(patience time.Duration) *Turn {
	queue := w.Git.Queue("state"+w.Ledger.Worktree(), patience)
	queue.Waiting = func(holder string) { w.Notify(notice.Tell("waiting for " + holder)) }
	return &Turn{Writer: w, queue: queue}
}

// Take waits for the working tree's lock, unless the Writer has it already. For each
// STATE.md among files it also takes the lock that GSD's gsd-tools uses.
func (t *Turn) Take(files ...string) error {
	if t.lock == nil {
		lock, err := t.queue.Acquire()
		if err != nil {
			return err
		}
		t.lock = lock
		t.releases = append(t.releases, func() {
			lock.Release()
			t.lock = nil
		})
	}
	for _, file := range files {
		if path.Base(file) != statefile.Name || slices.Contains(t.lockedFiles, file) || !t.Projects.Disk.Has(path.Dir(file)) {
			continue
		}
		lockFile, err := t.Projects.Disk.LockPath(file)
		if err != nil {
			return err
		}
		release, err := t.queue.HoldPIDFile(lockFile)
		if err != nil {
			return err
		}
		t.lockedFiles = append(t.lockedFiles, file)
		t.releases = append(t.releases, release)
	}
	return nil
}

// End releases all the locks that the Turn took.
func (t *Turn) End() {
	for _, release := range slices.Backward(t.releases) {
		release()
	}
}

// Write writes working files, all or none. The working tree must be locked with Take.
func (t *Turn) Write(updates ...Update) error {
	for i, u := range updates {
		if err := t.Projects.Disk.Write(t.lock, u.Path, u.New); err != nil {
			t.undo(updates[:i])
			return err
		}
	}
	return nil
}

// undo restores the old content of working files. It ignores errors, since a file that
// keeps its new content has lost nothing and is only ahead of HEAD.
func (t *Turn) undo(updates []Update) {
	for _, u := range slices.Backward(updates) {
		if u.Old == nil {
			_ = t.Projects.Disk.Remove(t.lock, u.Path)
		} else {
			_ = t.Projects.Disk.Write(t.lock, u.Path, u.Old)
		}
	}
}
