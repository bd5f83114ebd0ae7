package fold

import (
	"path"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/ledger"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// How long to wait for other writers, unless gsd-state.lockTimeout is set. A command that
// commits waits longer than a hook, since the commit before it may have hooks that run a
// test suite.
const (
	HookPatience    = 30 * time.Second
	WrapperPatience = 15 * time.Minute
)

// A Writer changes the state files of one working tree.
type Writer struct {
	Git    *git.Repo
	Disk   project.Disk
	Ledger *ledger.Ledger
	Notify func(notice.Notice)

	// lock is set while some Turn holds it.
	lock *lockedfile.Lock
}

// NewWriter returns the Writer of a clone's working tree.
func NewWriter(r state.Repo, notify func(notice.Notice)) *Writer {
	return &Writer{Git: r.Git, Disk: r.Projects.Disk, Ledger: r.Ledger, Notify: notify}
}

// A Turn is one writer's hold on a working tree's lock. It may begin while another Turn of
// the same Writer is under way, and then shares its lock.
type Turn struct {
	writer *Writer
	queue  lockedfile.Queue
	// held are the files whose gsd-tools lock this turn has.
	held     []string
	releases []func()
}

// Turn returns a Turn that has no lock until Take is called. It must be ended.
func (w *Writer) Turn(patience time.Duration) *Turn {
	queue := w.Git.Queue("state"+w.Ledger.Worktree(), patience)
	queue.Waiting = func(holder string) { w.Notify(notice.Tell("waiting for " + holder)) }
	return &Turn{writer: w, queue: queue}
}

// Take waits for the lock, unless the Writer has it already. For each STATE.md among files
// it also takes the lock that GSD's gsd-tools uses.
func (t *Turn) Take(files ...string) error {
	if t.writer.lock == nil {
		lock, err := t.queue.Acquire()
		if err != nil {
			return err
		}
		t.writer.lock = lock
		t.releases = append(t.releases, func() {
			lock.Release()
			t.writer.lock = nil
		})
	}
	for _, file := range files {
		if path.Base(file) != statefile.Name || slices.Contains(t.held, file) || !t.writer.Disk.Has(path.Dir(file)) {
			continue
		}
		lockFile, err := t.writer.Disk.LockPath(file)
		if err != nil {
			return err
		}
		release, err := t.queue.HoldPIDFile(lockFile)
		if err != nil {
			return err
		}
		t.held = append(t.held, file)
		t.releases = append(t.releases, release)
	}
	return nil
}

// End releases all that the turn took.
func (t *Turn) End() {
	for _, release := range slices.Backward(t.releases) {
		release()
	}
}

// Env returns the environment entry that shares a turn, once it is taken, with
// a child process.
func (w *Writer) Env() string { return w.lock.Env() }
