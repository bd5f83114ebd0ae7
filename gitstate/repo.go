// Package gitstate keeps a project's STATE.md true to git.
//
// Nothing is ever incremented. Progress is computed from a commit's tree, and
// history from its parents' history and the commit itself, so running twice
// equals running once and the next run puts right what an earlier one missed.
package gitstate

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

// The largest files that are read.
const (
	maxState   = 16 << 20
	maxArchive = 64 << 20
)

// How long to wait for the lock, unless gsd-state.lockTimeout says. A wrapper
// may be behind another whose hooks run a test suite.
const (
	hookPatience    = 30 * time.Second
	wrapperPatience = 15 * time.Minute
)

// A Repo is a git working tree, opened for one operation or a few in a row.
// It is not safe for concurrent use.
type Repo struct {
	git      *git.Repo
	settings settings
	notify   func(message string)

	roots  []string
	ledger ledger
	cache  *plan.Cache
	lock   *lockedfile.Lock // while an operation holds it
}

// Open opens the working tree that holds dir. Notify gets what a person should
// be told along the way, such as warnings, and may be nil.
func Open(dir string, notify func(message string)) (*Repo, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	if notify == nil {
		notify = func(string) {}
	}
	r := &Repo{git: repo, notify: notify}
	r.ledger.file = lockedfile.Scratch(filepath.Join(repo.PrivateDir(), "settled"))
	if r.settings, err = readSettings(repo.Path(settingsFile)); err != nil {
		return nil, err
	}
	return r, nil
}

// Git returns the repository beneath, for the board and the waves.
func (r *Repo) Git() *git.Repo { return r.git }

// Close releases what reading has opened, and saves the cache.
func (r *Repo) Close() {
	if r.cache != nil {
		if entries, replace := r.cache.Changes(); replace {
			r.cacheFile().Replace(entries)
		} else if len(entries) > 0 {
			r.cacheFile().Append(entries)
		}
	}
	r.git.Close()
}

func (r *Repo) cacheFile() lockedfile.Scratch {
	return lockedfile.Scratch(filepath.Join(r.git.PrivateDir(), "cache"))
}

func (r *Repo) planCache() *plan.Cache {
	if r.cache == nil {
		r.cache = plan.NewCache(r.cacheFile().Read())
	}
	return r.cache
}

// worktree names this working tree among those of the clone.
func (r *Repo) worktree() string {
	if r.git.IsLinked() {
		return "-" + filepath.Base(r.git.Dir)
	}
	return ""
}

func (r *Repo) queue(patience time.Duration) lockedfile.Queue {
	queue := r.git.Queue("state"+r.worktree(), patience)
	queue.Waiting = func(holder string) { r.notify("waiting for " + holder) }
	return queue
}

// locked runs work in its turn among the writers of this working tree.
func (r *Repo) locked(patience time.Duration, work func() error) (err error) {
	if r.lock == nil {
		if r.lock, err = r.queue(patience).Acquire(); err != nil {
			return err
		}
		defer func() {
			r.lock.Release()
			r.lock = nil
		}()
	}
	return work()
}

// commitAt reads the commit that a revision names, or HEAD for "". Before the
// first commit HEAD is the zero Commit.
func (r *Repo) commitAt(revision string) (*git.Commit, error) {
	resolve := r.git.Head
	if cmp.Or(revision, "HEAD") != "HEAD" {
		resolve = func() (git.ID, error) { return r.git.Resolve(revision) }
	}
	id, err := resolve()
	if err != nil || id == "" {
		return &git.Commit{}, err
	}
	return r.git.Commit(id)
}
