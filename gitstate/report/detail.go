package report

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Detail is one task's commits, outcomes and notes, as "gsd-state show" prints them.
type Detail struct {
	Task
	// Subjects has the subject line of each of the task's commits.
	Subjects []string `json:"subjects"`
	// Events are the task's outcomes, and Notes its questions and answers since its last
	// success. Both are oldest first.
	Events []Event `json:"events"`
	Notes  []Note  `json:"notes"`
	// With are the other tasks that the same commits completed.
	With []string `json:"with"`
	// Diff and Revert are the git commands that show and revert the task's work, or "" if it has no commits.
	Diff   string `json:"diff"`
	Revert string `json:"revert"`
	// OldCheckLog is the path of the log, in this clone, in which the tests from before the task failed on its new
	// code. OldCheckOutput is the end of that log.
	OldCheckLog    string `json:"old_check_log,omitempty"`
	OldCheckOutput string `json:"old_check_output,omitempty"`
}

// FocusOn returns a Focus that examines only one step's commits, as "gsd-state show" needs.
func FocusOn(step string) *Focus {
	return &Focus{Step: step, Tasks: func(id string) bool { return plan.TaskKey(id) == plan.TaskKey(step) }}
}

// Detail describes the latest work on a step. The report must have been compiled with FocusOn(step). The caller
// fills in Notes.
func (r *Report) Detail(step string) Detail {
	namesakes := seq.Filter(r.Tasks, func(t Task) bool { return t.key == plan.TaskKey(step) })
	t := namesakes[len(namesakes)-1]
	d := Detail{Task: t, Subjects: seq.Map(t.subjects, markdown.OneLine), Events: append([]Event{}, t.events...), With: []string{}}
	for _, e := range r.Events {
		if e.key != t.key && e.Outcome == history.Success && slices.Contains(t.Commits, e.Commit) {
			d.With = append(d.With, e.ID)
		}
	}
	if len(t.Spans) > 0 {
		d.Diff = t.diffCommand()
		// Without --no-commit, git would stop at a commit that has only trailers and no changes.
		d.Revert = "git revert --no-commit -m 1 " + shortIDs(reversed(t.firstParents)) + " && git commit"
	}
	if log := r.oldCheckLog(t); log != "" {
		if output, err := runlog.Tail(log); err == nil { // the user may have removed the logs
			d.OldCheckLog, d.OldCheckOutput = log, output
		}
	}
	return d
}

// diffCommand returns the git command that shows a task's changes. e.Spans must not be empty.
func (e Evidence) diffCommand() string {
	for i, span := range e.Spans[1:] {
		if span.From != e.Spans[i].To { // another task's commits lie between the two ranges
			return "git show --first-parent " + shortIDs(e.firstParents)
		}
	}
	return "git diff " + e.Spans[0].From.Short() + " " + e.Spans[len(e.Spans)-1].To.Short()
}

func shortIDs(ids []git.ID) string { return strings.Join(seq.Map(ids, git.ID.Short), " ") }

// oldCheckLog returns the path of the log in which the tests from before a task failed on its new code, or "". The
// log is of the last run that landed the task.
func (r *Report) oldCheckLog(t Task) (log string) {
	if len(t.PutBack) == 0 {
		return ""
	}
	for _, run := range r.Runs {
		for _, e := range run.Only(runlog.Success) {
			if plan.TaskKey(e.Task) == t.key {
				log = e.OldCheckLog
			}
		}
	}
	return log
}
