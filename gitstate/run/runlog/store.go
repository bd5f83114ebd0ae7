package runlog

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	eventsFile = "events.jsonl"
	// keptRuns bounds the disk that logs take.
	keptRuns = 10
	// KeptSuffix ends the name of a folder among a run's logs that has the only copy of some work.
	KeptSuffix = ".kept"
)

// A Store is the directory that holds the runs of one working tree.
type Store string

// A Journal is the record of a run that is under way.
type Journal struct {
	// Dir is for the run's logs too.
	Dir  string
	file *os.File
}

// Begin starts the record of a run, and deletes those of the oldest ones.
func (s Store) Begin(now time.Time) (*Journal, error) {
	s.Prune(keptRuns - 1)
	dir := filepath.Join(string(s), now.UTC().Format("20060102-150405.000"))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make a directory for the logs: %w", err)
	}
	file, err := os.OpenFile(filepath.Join(dir, eventsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return &Journal{dir, file}, err
}

// Prune deletes the logs of all runs but the newest few.
func (s Store) Prune(keep int) {
	dirs := s.dirs()
	for _, dir := range dirs[:max(len(dirs)-keep, 0)] {
		deleteLogs(dir)
	}
}

// KeptFolders lists those that have the only copy of some work.
func (s Store) KeptFolders() (folders []string) {
	for _, dir := range s.dirs() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == KeptSuffix {
				folders = append(folders, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return folders
}

// deleteLogs leaves the work that a run has kept. After an error the next run tries again.
func deleteLogs(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != KeptSuffix {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	_ = os.Remove(dir)
}

// Write adds an event. The work goes on if that fails.
func (j *Journal) Write(e Event) { _ = json.NewEncoder(j.file).Encode(e) }

// Close ends the record.
func (j *Journal) Close() { _ = j.file.Close() }

// dirs lists the runs, oldest first.
func (s Store) dirs() []string {
	var dirs []string
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if _, err := time.Parse("20060102-150405", entry.Name()); err == nil {
			dirs = append(dirs, filepath.Join(string(s), entry.Name()))
		}
	}
	return dirs
}

// Replay visits the events of all kept runs, oldest first. A run's record ends
// where it cannot be read, as after a crash.
func (s Store) Replay(visit func(Event)) {
	for _, dir := range s.dirs() {
		file, err := os.Open(filepath.Join(dir, eventsFile))
		if err != nil {
			continue
		}
		for decoder := json.NewDecoder(file); ; {
			var e Event
			if decoder.Decode(&e) != nil {
				break
			}
			visit(e)
		}
		_ = file.Close()
	}
}

// Runs returns the kept runs that lasted until a time or later, oldest first.
// Live says whether a run is under way now.
func (s Store) Runs(since time.Time, live bool) []Run {
	runs := []Run{}
	s.Replay(func(e Event) {
		if e.Kind == Start {
			runs = append(runs, Run{})
		}
		if len(runs) > 0 {
			runs[len(runs)-1].Add(e)
		}
	})
	for i := range runs {
		if runs[i].Ending == Running && (!live || i < len(runs)-1) {
			runs[i].Ending = Killed
		}
	}
	return slices.DeleteFunc(runs, func(r Run) bool { return r.Ending != Running && r.Last.Before(since) })
}
