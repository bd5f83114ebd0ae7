package run

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// A Home is the directory in which the runs of one working tree keep their
// lock, their logs and the records of their steps.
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
		if other != h && ospath.IsDir(other.path(recordsDir)) {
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
		return nil, errors.New("another run is at work in this working tree; see `gsd-state report`, and let it end or end it with `gsd-state stop`")
	}
	return lock, err
}

// Runs returns the kept runs that lasted until a time or later, oldest first.
func (h Home) Runs(since time.Time) []runlog.Run {
	return runlog.Store(h).Runs(since, h.queue().Busy())
}

// write replaces a file in one step.
func (h Home) write(file string, data []byte) error {
	draft := file + ".new"
	if err := os.MkdirAll(filepath.Dir(draft), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, file)
}

// files lists those that write has finished in one of the directories, by name.
func (h Home) files(dir string) (files []string) {
	entries, _ := os.ReadDir(h.path(dir)) // there is none until it is needed
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			files = append(files, h.path(dir, entry.Name()))
		}
	}
	return files
}
