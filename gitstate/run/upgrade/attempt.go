package upgrade

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The stages of an attempt. The agent runs in the second, and the checks in the
// third. After those the user's branch moves, and the rows are written.
const opening, working, judging = "opening", "working", "judging"

// An attempt is what we need of one that was saved. Release 33d6558 wrote neither
// Version nor Stage, and without a Worktree it worked on the user's branch.
type attempt struct {
	Version   int
	ID, Stage string
	Step      struct {
		ID     string
		IsPlan bool
	}
	Agent, Worktree string
	// Keep is set if another repository in the worktree has the only copy of some work.
	Keep bool
	// Target is the user's branch, or "" for a detached HEAD. Branches is the
	// prefix of the step's own.
	Target, Branches string
	// Base is where the user's branch was, and Start the commit that the agent got.
	// Tip is its work once that was collected, and Merged what was checked.
	Base, Start, Tip, Merged string
	// Loan is what the checkout held beside a commit, or what the setup made in a worktree.
	Loan struct {
		Base           string
		Staged, Edited []change
		// Untouched are the ignored and the very large files, and other repositories.
		Untouched []quotedPath
	}
	// Edits is the branch with a copy of the user's edits, and Plans a commit with
	// the untracked plans.
	Edits, Plans string
	// Tips and Stashes are what the user had before the agent started.
	Tips    map[string]string
	Stashes []string
	// Ended is when the agent ended by itself. Killed is when the run's programs
	// were ended; only this package saves it. Each is zero if that is not known.
	Ended  time.Time
	Killed *time.Time
}

// A quotedPath is saved as a Go string literal, since it need not be UTF-8.
type quotedPath string

func (p *quotedPath) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(string(text))
	*p = quotedPath(path)
	return err
}

func (a attempt) workBranch() string { return a.Branches + "work" }

// privatePrefix is for branches that may hold the user's own files. It lies beside
// the step's prefix, because agents are shown all that is below that.
func privatePrefix(stepPrefix string) string {
	return strings.TrimSuffix(stepPrefix, "/") + ".private/"
}

func (a attempt) isEdited(path string) bool {
	return hasPath(a.Loan.Edited, path) || hasPath(a.Loan.Staged, path)
}

func (a attempt) isUntouched(path string) bool {
	return slices.ContainsFunc(a.Loan.Untouched, func(place quotedPath) bool { return isWithin(path, string(place)) })
}

func (a attempt) isPrivate(path string) bool { return a.isEdited(path) || a.isUntouched(path) }

func isWithin(path, place string) bool { return path == place || strings.HasPrefix(path, place+"/") }

// isLate reports whether a file is known to have been written after the kill.
func (a attempt) isLate(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && !a.Killed.IsZero() && info.ModTime().After(*a.Killed)
}

func attemptFiles(home string) (files []string) {
	dir := filepath.Join(home, "attempts")
	entries, _ := os.ReadDir(dir) // only earlier releases made it
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

func readAttempt(file string, killed time.Time) (attempt, error) {
	var a attempt
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	if err == nil && (a.ID == "" || a.Version != 0 && a.Version != 2) {
		err = fmt.Errorf("no release saved an attempt of version %d with the id %q", a.Version, a.ID)
	}
	if err != nil {
		return a, fmt.Errorf("cannot read %s: %w\nhint: switch to your own branch if you are on one below gsd-run/, and delete the file. The branches there keep the work, and any named your-edits-N your uncommitted edits", file, err)
	}
	if a.Version == 0 && a.Start == "" {
		a.Stage = opening
	}
	if a.Killed == nil {
		a.Killed = &killed
		return a, saveKilled(file, data, killed)
	}
	return a, nil
}

// saveKilled keeps the time for the next run, which only knows when this one was killed.
func saveKilled(file string, data []byte, killed time.Time) (err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	if fields["Killed"], err = json.Marshal(killed); err != nil {
		return err
	}
	if data, err = json.Marshal(fields); err != nil {
		return err
	}
	return replaceFile(file, data, 0o600)
}
