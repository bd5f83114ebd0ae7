package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// recordVersion is the version of a stepRecord's JSON format. Package migrate reads the earlier versions.
const recordVersion = 3

// recordsDir is the subdirectory of a Home that has one JSON file for each stepRecord.
const recordsDir = "steps"

// A stepRecord is all that runs know of a step whose work has not landed. It is
// saved before each change that a crash could leave half done. Only the job that
// works on the step touches it.
type stepRecord struct {
	Version int
	// Title is the one that the task had when an attempt at it last began.
	Task, Title string
	Project     project.Project
	// Branch is the user's branch. Prefix starts the names of the step's own branches, as in
	// "gsd-run/main/01-01/".
	Branch, Prefix string

	// Workspace is the path of the clone in which agents work on the step. Ready is set once its setup has ended.
	Workspace string
	Ready     bool
	// Bases are the commits that runs have given the workspace to start from.
	Bases []git.ID
	// Plans is a git tree of the plan files that were copied into the workspace, if the plans are kept out of git.
	Plans git.ID
	// Published is the commit at which a run last put the step's work branch. FirstCommit is the oldest of the
	// agents' commits on that branch.
	Published, FirstCommit git.ID
	// Squash is set once the step's commits must land as one.
	Squash bool
	// FailedTrees are the git trees of the step's work that failed a check. If the same code passes later, the
	// checks are flaky.
	FailedTrees []git.ID

	// Failures and Notes are the step's failed attempts and questions that are not committed yet.
	Failures []history.Attempt
	Notes    []history.Note

	// Attempt is the one under way, and Move is set while the user's branch moves.
	Attempt *attempt
	Move    *move
}

func (rec *stepRecord) workBranch() string { return rec.Prefix + workName }

func (rec *stepRecord) hasReadyWorkspace() bool { return rec.Ready && ospath.IsDir(rec.Workspace) }

func (rec *stepRecord) forgetWorkspace() { rec.Workspace, rec.Ready, rec.Plans = "", false, "" }

func (rec *stepRecord) forgetWork() {
	rec.Published, rec.FirstCommit = "", ""
	rec.Bases, rec.Squash, rec.FailedTrees = nil, false, nil
}

// isEmpty reports whether the step has no workspace, work, failure, question or attempt, and so needs no file.
func (rec *stepRecord) isEmpty() bool {
	return rec.Workspace == "" && rec.Published == "" && len(rec.Bases)+len(rec.Failures)+len(rec.Notes) == 0 && rec.Attempt == nil && rec.Move == nil
}

func (h Home) recordFile(rec *stepRecord) string {
	return h.path(recordsDir, fmt.Sprintf("%.30s-%s.json", plainName(rec.Task), checksum(rec.Prefix)))
}

// save writes a record, or deletes it if it is empty.
func (h Home) save(rec *stepRecord) error {
	if rec.isEmpty() {
		return os.RemoveAll(h.recordFile(rec))
	}
	return writeJSON(h.recordFile(rec), rec)
}

// recordOf returns a step's record, which may be a new one.
func (r *run) recordOf(step schedule.Step) (*stepRecord, error) {
	fresh := &stepRecord{Version: recordVersion, Task: step.ID, Title: step.Title, Project: r.branch.Project, Branch: r.branch.Name, Prefix: r.branchPrefix(step.ID)}
	rec, err := readRecord(r.home.recordFile(fresh))
	if errors.Is(err, fs.ErrNotExist) {
		return fresh, nil
	}
	return rec, err
}

func (h Home) records() (records []*stepRecord, err error) {
	for _, file := range h.jsonFiles(recordsDir) {
		rec, err := readRecord(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a live run has just landed the step, and deleted the file
		} else if err != nil {
			return nil, err
		}
		records = append(records, rec)
	}
	return records, nil
}

func readRecord(file string) (*stepRecord, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	rec := &stepRecord{}
	err = json.Unmarshal(data, rec)
	switch {
	case rec.Version > recordVersion:
		return nil, fmt.Errorf("%s has version %d, from a later gsd-state; let that one finish its run", file, rec.Version)
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w; delete it, and the step goes on from its branch below %s", file, err, git.RunBranchPrefix)
	}
	if rec.Attempt != nil {
		rec.Attempt.record = rec
	}
	return rec, nil
}

// lastFailure returns the time of the newest failure that is not committed, or the zero time.
func (rec *stepRecord) lastFailure() time.Time {
	if len(rec.Failures) == 0 {
		return time.Time{}
	}
	return rec.Failures[len(rec.Failures)-1].Time
}
