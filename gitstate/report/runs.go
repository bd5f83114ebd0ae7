package report

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// AddRuns adds the logs of the period's runs to the report. It drops what no longer needs the reader: unfinished
// steps that have since been done or answered, and saved folders that the user has removed. It also times each
// task from its first attempt, where git alone would time it from the commit before.
func (r *Report) AddRuns(runs []runlog.Run, s *state.State) {
	r.Runs = runs
	notes := s.Log.Notes()
	attempts := map[string][]runlog.Event{}
	for i := range runs {
		run := &runs[i]
		run.Left = seq.Filter(run.Left, func(e runlog.Event) bool { return s.Awaits(e.Task) && !isAnswered(e, notes) })
		run.Kept = slices.DeleteFunc(run.Kept, func(e runlog.Event) bool {
			_, err := os.Lstat(e.Kept)
			return errors.Is(err, fs.ErrNotExist)
		})
		for _, e := range run.Attempts {
			attempts[e.Task] = append(attempts[e.Task], e)
		}
	}
	for i := range r.Tasks {
		task := &r.Tasks[i]
		if start := firstStart(attempts[task.ID], task.Last); task.Seconds > 0 && start.After(task.Started) {
			task.startAt(start)
		}
	}
}

// isAnswered reports whether a step that a run gave up on, or left with a question, has been answered since.
func isAnswered(left runlog.Event, notes history.Notes) bool {
	if notes.Answered(left.Task).Before(left.Time.Truncate(time.Second)) {
		return false
	}
	wasAsked := slices.ContainsFunc(notes.About(left.Task), func(n history.Note) bool { return n.Kind == history.Question })
	return left.Kind == runlog.Parked || left.Kind == runlog.NeedsPerson && wasAsked
}

// firstStart returns when the last series of attempts at a task began, no later than until, or else the zero time.
// A success ends a series, since any later attempt redoes work that was reverted.
func firstStart(attempts []runlog.Event, until time.Time) (start time.Time) {
	for i, e := range attempts {
		startsSeries := i == 0 || attempts[i-1].Kind == runlog.Success
		if startsSeries && !startOf(e).After(until) {
			start = startOf(e)
		}
	}
	return start
}

func startOf(attempt runlog.Event) time.Time {
	return attempt.Time.Add(-attempt.Duration()).UTC().Truncate(time.Second)
}

// NarrowToLastRun leaves out the earlier runs, and the tasks that the last run did not work on.
// The report must have a run.
func (r *Report) NarrowToLastRun() {
	r.Runs = r.Runs[len(r.Runs)-1:]
	r.Tasks = seq.Filter(r.Tasks, func(t Task) bool {
		return slices.ContainsFunc(r.Runs[0].Attempts, func(e runlog.Event) bool { return e.Task == t.ID || slices.Contains(e.Also, t.ID) })
	})
	r.Events = seq.Filter(r.Events, func(e Event) bool {
		return slices.ContainsFunc(r.Tasks, func(t Task) bool { return t.ID == e.ID })
	})
	r.count()
}

// Board is the part of a report that comes from the work board, on which agents claim items of work.
type Board struct {
	// Claims are the board's items that someone is working on now, whatever the report's period.
	Claims []board.Item `json:"claims"`
	// CompletedItems are the items completed in the period, oldest first. Those
	// ticked by hand have no date, and are left out.
	CompletedItems []board.Item `json:"completed_items"`
}

// AddBoard adds the work board's items that are in progress, or were completed in the period.
func (r *Report) AddBoard(items []board.Item) {
	r.Board = Board{Claims: []board.Item{}, CompletedItems: []board.Item{}}
	for _, item := range items {
		switch {
		case item.Status == board.InProgress:
			r.Claims = append(r.Claims, item)
		case !item.CompletedAt.IsZero() && !item.CompletedAt.Before(r.Since):
			r.CompletedItems = append(r.CompletedItems, item)
		}
	}
	slices.SortStableFunc(r.CompletedItems, func(a, b board.Item) int { return a.CompletedAt.Compare(b.CompletedAt) })
}

// BoardOutsideRuns returns the board's items without those of "gsd-state run", which the report
// already shows as tasks or as running attempts.
func (r *Report) BoardOutsideRuns() Board {
	type assignment struct{ task, agent string }
	ofRuns := map[assignment]bool{}
	for _, task := range r.Tasks {
		if task.Agent != "" {
			ofRuns[assignment{task.ID, task.Agent}] = true
		}
	}
	if r.Run != nil {
		for _, attempt := range r.Run.Attempts {
			ofRuns[assignment{attempt.Task, attempt.Agent}] = true
		}
	}
	isOutsideRuns := func(item board.Item) bool {
		task, _, _ := strings.Cut(item.Description, ": ")
		return !ofRuns[assignment{task, cmp.Or(item.ClaimedBy, item.CompletedBy)}]
	}
	return Board{seq.Filter(r.Claims, isOutsideRuns), seq.Filter(r.CompletedItems, isOutsideRuns)}
}
