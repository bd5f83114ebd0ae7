package migrate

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

// These are the first three stages of an attempt: before the agent, while the agent runs,
// and while the checks run. In later stages the work lands.
const opening, working, judging = "opening", "working", "judging"

// An attempt is the part that is needed of the JSON file in which an old release saved an attempt. Release 33d6558
// wrote neither Version nor Stage, and without a Worktree its agent worked on the user's branch.
type attempt struct {
	Version   int
	ID, Stage string
	Step      struct {
		ID     string
		IsPlan bool
	}
	Agent, Worktree string
	// Keep is set if the worktree must not be deleted, since a repository nested in it has unsaved work.
	Keep bool
	// Target is the user's branch, or "" for a detached HEAD. Branches is the
	// prefix of the step's branches, such as "gsd-run/main/STEP/".
	Target, Branches string
	// Base is where the user's branch was, and Start the commit that the agent got.
	// Tip is the agent's last commit once the run had collected it, and Merged the commit that was checked.
	Base, Start, Tip, Merged string
	// Before has the changes that were uncommitted when the agent started, as diffs from the commit Before.Base.
	// In the checkout the user had made them, and in a worktree the setup command.
	Before struct {
		Base           string
		Staged, Edited []change
		// Unsaved are the paths that the run did not store in git: ignored files, very large
		// files and other repositories.
		Unsaved []quotedPath `json:"Untouched"`
	} `json:"Loan"`
	// Edits is the branch with a copy of the user's edits, and Plans a commit with
	// the untracked plans.
	Edits, Plans string
	// Tips and Stashes are the branches and stashes that the user had before the agent started.
	Tips    map[string]string
	Stashes []string
	// Ended is when the agent ended by itself, or zero.
	Ended time.Time
}

// A quotedPath is saved as a Go string literal, since it need not be UTF-8.
type quotedPath string

func (p *quotedPath) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(string(text))
	*p = quotedPath(path)
	return err
}

func (a attempt) workBranch() string { return a.Branches + "work" }

// privatePrefix turns "gsd-run/main/STEP/" into "gsd-run/main/STEP.private/", for branches that may hold the
// user's own files. Agents are shown every branch below the step's prefix, but not these.
func privatePrefix(stepPrefix string) string {
	return strings.TrimSuffix(stepPrefix, "/") + ".private/"
}

func (a attempt) isEdited(path string) bool {
	return hasPath(a.Before.Edited, path) || hasPath(a.Before.Staged, path)
}

func (a attempt) isUnsaved(path string) bool {
	return slices.ContainsFunc(a.Before.Unsaved, func(dir quotedPath) bool { return strings.HasPrefix(path+"/", string(dir)+"/") })
}

// isPrivate reports whether a file had uncommitted content before the agent started.
func (a attempt) isPrivate(path string) bool { return a.isEdited(path) || a.isUnsaved(path) }

func attemptFiles(home string) (files []string) {
	dir := filepath.Join(home, "attempts")
	entries, _ := os.ReadDir(dir) // only earlier releases made this folder
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

func readAttempt(file string) (a attempt, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return a, err
	}
	if err := json.Unmarshal(data, &a); err != nil {
		return a, err
	}
	if a.ID == "" || a.Version != 0 && a.Version != 2 {
		return a, fmt.Errorf("no release saved an attempt of version %d with the id %q", a.Version, a.ID)
	}
	if a.Version == 0 && a.Start == "" {
		a.Stage = opening
	}
	return a, nil
}
