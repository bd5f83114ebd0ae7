package run

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A Home is the directory in which the runs of one working tree keep their lock, their logs
// and the records of their steps.
type Home string

// HomeOf returns a working tree's Home, which need not exist.
func HomeOf(repo *git.Repo) Home { return Home(repo.RunsDir()) }

func (h Home) path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// others returns the homes of the clone's other working trees.
func (h Home) others() []Home {
	var homes []Home
	entries, _ := os.ReadDir(h.path("..")) // there is none before the first run
	for _, entry := range entries {
		other := Home(h.path("..", entry.Name()))
		if other != h && ospath.IsDir(other.path(recordsDir)) {
			homes = append(homes, other)
		}
	}
	return homes
}

func (h Home) queue() lockedfile.Queue {
	// Wait briefly for the lock, since a run that was just killed may still be exiting.
	return lockedfile.Queue{Dir: h.path("lock"), Timeout: func() time.Duration { return 200 * time.Millisecond }}
}

// isRunning reports whether a run is under way in this working tree, which it shows by holding the Home's lock.
func (h Home) isRunning() bool { return ospath.IsDir(h.path("lock")) && h.queue().Busy() }

func (h Home) lock() (*lockedfile.Lock, error) {
	lock, err := h.queue().Acquire()
	if errors.Is(err, lockedfile.ErrTimeout) {
		return nil, errors.New("another run is at work in this working tree; see `gsd-state report`, and let it end or end it with `gsd-state stop`")
	}
	return lock, err
}

// supervise ends any processes that a killed run has left, and supervises new ones. The caller has the lock.
func (h Home) supervise() (*process.Supervisor, error) { return process.Supervise(h.path("processes")) }

// Runs returns the logged runs, oldest first, without those that ended before the given time.
func (h Home) Runs(since time.Time) []runlog.Run {
	return runlog.Store(h).Runs(since, h.isRunning())
}

// Live returns the run that is under way in the working tree, or nil.
func (h Home) Live() *runlog.Live {
	if !h.isRunning() {
		return nil
	}
	live := &runlog.Live{Attempts: []runlog.LiveAttempt{}}
	records, _ := h.records() // the live run will report a damaged record, so this need not
	for _, rec := range records {
		if a := rec.Attempt; a != nil && !a.Killed {
			live.Attempts = append(live.Attempts, runlog.LiveAttempt{
				Task: rec.Task, Title: rec.Title, Attempt: a.Number, Agent: a.Agent,
				Began: a.Began.UTC().Truncate(time.Millisecond), Log: a.Log, Stage: string(a.Stage),
			})
		}
	}
	return live
}

// LastBranch returns the branch that the newest run worked on, or "".
func (h Home) LastBranch() string {
	runs := h.Runs(time.Time{})
	if len(runs) == 0 {
		return ""
	}
	return runs[len(runs)-1].Branch
}

// Elsewhere returns the branch on which runs have work that the checkout lacks, or "". That is
// the branch of the run under way, or else a branch of --onto that is not merged.
func Elsewhere(repo state.Repo) string {
	home := HomeOf(repo.Git)
	if !home.isRunning() {
		return UnmergedOnto(repo)
	}
	if name := home.LastBranch(); name != repo.Git.Branch() {
		return name
	}
	return ""
}

// UnmergedOnto returns a branch of --onto with work that the checkout's branch still lacks, or "".
func UnmergedOnto(repo state.Repo) string {
	return branch.UnmergedOnto(repo, HomeOf(repo.Git).LastBranch)
}

// writeJSON replaces a file in one step, so that no reader and no crash sees a part of it.
func writeJSON[T any](file string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	draft := file + ".new"
	if err := os.MkdirAll(filepath.Dir(draft), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, file)
}

// jsonFiles returns the sorted paths of the .json files in a subdirectory, without those still being written.
func (h Home) jsonFiles(dir string) (files []string) {
	entries, _ := os.ReadDir(h.path(dir)) // the directory is made with its first file
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			files = append(files, h.path(dir, entry.Name()))
		}
	}
	return files
}
