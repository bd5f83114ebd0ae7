package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// A Home is the directory in which the runs of one working tree keep their
// lock, their records and their unfinished attempts.
type Home string

// HomeOf returns a working tree's Home, which need not exist.
func HomeOf(repo *git.Repo) Home {
	name := "runs"
	if repo.IsLinked() {
		name += "-" + filepath.Base(repo.Dir)
	}
	return Home(filepath.Join(repo.PrivateDir(), name))
}

func (h Home) path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// others returns the homes of the clone's other working trees.
func (h Home) others() []Home {
	var homes []Home
	entries, _ := os.ReadDir(h.path(".."))
	for _, entry := range entries {
		other := Home(h.path("..", entry.Name()))
		if other != h && isDir(other.path("attempts")) {
			homes = append(homes, other)
		}
	}
	return homes
}

func (h Home) queue() lockedfile.Queue {
	// The short wait is for a run that has been killed and is not yet gone.
	return lockedfile.Queue{Dir: h.path("lock"), Timeout: func() time.Duration { return 200 * time.Millisecond }}
}

func (h Home) lock() (*lockedfile.Lock, error) {
	lock, err := h.queue().Acquire()
	if errors.Is(err, lockedfile.ErrTimeout) {
		return nil, errors.New("another run is at work in this working tree; see `gsd-state report`, and let it end or stop it")
	}
	return lock, err
}

// Runs returns the kept runs that lasted until a time or later, oldest first.
func (h Home) Runs(since time.Time) []runlog.Run {
	return runlog.Store(h).Runs(since, h.queue().Busy())
}

func (h Home) attemptFile(a *attempt) string { return h.path("attempts", a.ID+".json") }

func (h Home) save(a *attempt) error {
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	draft := h.attemptFile(a) + ".new"
	if err := os.MkdirAll(filepath.Dir(draft), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, h.attemptFile(a))
}

func (h Home) forget(a *attempt) error {
	if err := os.Remove(h.attemptFile(a)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// unfinished returns the attempts that are saved, oldest first.
func (h Home) unfinished() ([]*attempt, error) {
	var attempts []*attempt
	entries, _ := os.ReadDir(h.path("attempts"))
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		file, a := h.path("attempts", entry.Name()), &attempt{recovered: true}
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, a)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w; see that the last completed plan is sound, and delete the file", file, err)
		}
		attempts = append(attempts, a)
	}
	return attempts, nil
}
