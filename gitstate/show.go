package gitstate

import (
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Showing is all that git holds of one task.
type Showing struct {
	report.Task
	// Subjects are those of the Commits.
	Subjects []string `json:"subjects"`
	// Events are its outcomes, and Notes its questions and answers since its last
	// success. Both are oldest first.
	Events []report.Event `json:"events"`
	Notes  []report.Note  `json:"notes"`
	// With are the other tasks that its commits completed.
	With []string `json:"with"`
	// Diff and Revert are git commands, and empty if it has no commits.
	Diff   string `json:"diff"`
	Revert string `json:"revert"`
	// OldCheckLog is this clone's log of the checks as they were, if those failed,
	// and OldCheckOutput is its end.
	OldCheckLog    string `json:"old_check_log,omitempty"`
	OldCheckOutput string `json:"old_check_output,omitempty"`
}

// Show describes the latest work on a task, which may be of an earlier milestone
// or an archived list. It takes no lock, and works before Init.
func (r *Repo) Show(task string) (Showing, error) {
	branch, step, err := r.locateTask(task, nil)
	if err != nil {
		return Showing{}, err
	}
	return r.show(git.BranchRef(branch), step)
}

// show is Show for a task's full id, as of a revision.
func (r *Repo) show(revision, step string) (Showing, error) {
	return withState(r, revision, func(s *state.State) (Showing, error) { return r.showIn(s, revision, step) })
}

func (r *Repo) showIn(s *state.State, revision, step string) (Showing, error) {
	focus := &report.Focus{Tasks: func(id string) bool { return plan.TaskKey(id) == plan.TaskKey(step) }}
	p, _ := s.Plans.Find(step)
	// A plan that has a summary and no PLAN file is complete, though it has no row in the
	// history.
	isSummarised := p.File == "" && p.Summary.Path != ""
	if s.Awaits(step) && !isSummarised {
		focus.Open = step
	}
	compiled, err := r.report(revision, report.Options{}, focus)
	if err != nil {
		return Showing{}, err
	}
	found := slices.DeleteFunc(slices.Clone(compiled.Tasks), func(t report.Task) bool { return !focus.Tasks(t.ID) })
	if len(found) == 0 { // it was complete before git saw it
		found = []report.Task{{Plan: report.Plan{ID: step, Title: p.Title}, State: report.Complete, Evidence: report.NoEvidence()}}
		found[0].Partial = r.git.IsShallowClone()
	}
	showing := showingOf(found, compiled.Events)
	if isSummarised && showing.State != report.Complete {
		showing.State = report.Complete
		if showing.Last, err = lastChanged(s, p.Summary.Path); err != nil {
			return Showing{}, err
		}
	}
	showing.Notes = r.statusReader().WholeNotes(s, s.Log.Notes().About(showing.ID))
	if log := oldCheckLog(showing.Task, compiled.Runs); log != "" {
		if output, err := runlog.Tail(log); err == nil { // the user may have removed the logs
			showing.OldCheckLog, showing.OldCheckOutput = log, output
		}
	}
	for _, id := range showing.Commits {
		commit, err := r.git.Commit(git.ID(id))
		if err != nil {
			return Showing{}, err
		}
		showing.Subjects = append(showing.Subjects, subjectOf(commit))
	}
	return showing, nil
}

// lastChanged returns when one of the project's files was last committed, if it ever was.
func lastChanged(s *state.State, file string) (time.Time, error) {
	if past := s.Plans.Source.Past; past != nil {
		for revision, err := range past(plan.Globs{plan.Literally(s.Project.File(file))}) {
			return revision.Time, err
		}
	}
	return time.Time{}, nil
}

// oldCheckLog returns the log of the checks as they were before a task changed them, from
// the last run that landed the task, or "".
func oldCheckLog(task report.Task, runs []runlog.Run) (log string) {
	if len(task.PutBack) == 0 {
		return ""
	}
	for _, run := range runs {
		for _, e := range run.Only(runlog.Success) {
			if plan.TaskKey(e.Task) == plan.TaskKey(task.ID) {
				log = e.OldCheckLog
			}
		}
	}
	return log
}

// showingOf describes the newest of the tasks that have had one id, as in different
// milestones.
func showingOf(namesakes []report.Task, events []report.Event) Showing {
	task := namesakes[len(namesakes)-1]
	showing := Showing{Task: task, Subjects: []string{}, Events: []report.Event{}, With: []string{}, Diff: task.DiffCommand(), Revert: task.RevertCommand()}
	for _, e := range events {
		switch own := plan.TaskKey(e.ID) == plan.TaskKey(task.ID); {
		case e.IsNote():
		case own:
			showing.Events = append(showing.Events, e)
		case e.Outcome == "SUCCESS" && slices.Contains(task.Commits, e.Commit):
			showing.With = append(showing.With, e.ID)
		}
	}
	if earlier := namesakes[:len(namesakes)-1]; len(earlier) > 0 {
		ended := earlier[len(earlier)-1].Last
		showing.Events = slices.DeleteFunc(showing.Events, func(e report.Event) bool {
			return e.Time.Before(ended) || e.Time.Equal(ended) && !task.Last.Equal(ended)
		})
	}
	return showing
}

func subjectOf(commit *git.Commit) string {
	subject, _, _ := strings.Cut(commit.Message, "\n")
	return markdown.OneLine(subject)
}
