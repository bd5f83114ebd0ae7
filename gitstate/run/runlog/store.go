package runlog

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

const (
	eventsFile = "events.jsonl"
	// keptRuns is the number of runs whose logs are kept.
	keptRuns = 10
	// KeptSuffix ends the name of a folder, among a run's logs, with work rescued from a deleted workspace.
	KeptSuffix = ".kept"
)

// A Store is the directory that holds the runs of one working tree.
type Store string

// A Journal is the open event log of a run that is under way.
type Journal struct {
	// Dir holds the events, and the run's logs.
	Dir  string
	file *os.File
}

// Begin starts the record of a run, and deletes the logs of the oldest runs.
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

// KeptFolders lists the folders, among all runs' logs, with work that was rescued from deleted workspaces.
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

// deleteLogs deletes a run's directory, except for rescued work. After an error the next run tries again.
func deleteLogs(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != KeptSuffix {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	_ = os.Remove(dir)
}

// Write adds an event. A failure to write does not stop the run.
func (j *Journal) Write(e Event) { _ = json.NewEncoder(j.file).Encode(e) }

// Close closes the file of events.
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

// Replay calls visit for each event of all logged runs, oldest first. It skips the rest of a run's log from the
// first line that cannot be read, as after a crash.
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

// Runs returns the logged runs, oldest first, without those that ended before the given time. live says whether a
// run is under way now; any other run without an End event was killed.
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

// Tail returns the last lines of a log, without its colours.
func Tail(log string) (string, error) {
	const mostBytes, mostLines = 4 << 10, 20
	file, err := os.Open(log)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	end, err := io.ReadAll(io.NewSectionReader(file, max(info.Size()-mostBytes, 0), mostBytes))
	if err != nil {
		return "", err
	}
	text := textfile.WithoutColours(strings.ReplaceAll(strings.ToValidUTF8(string(end), ""), "\r\n", "\n"))
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(len(lines)-mostLines, 0):], "\n"), nil
}
