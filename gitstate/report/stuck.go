package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// stuckItems returns an entry for each task whose last attempts failed. The failures come from git. The last run's
// log adds the log files, the agent's last message, and whether the run gave up on ("parked") the task.
func (r *Report) stuckItems(last runlog.Run, zone *time.Location) (items []Item) {
	parked := last.LeftAs(runlog.Parked)
	for _, s := range withUnrecorded(r.Stuck, last) {
		item := Item{Tasks: []Plan{s.Plan}, Remark: "failed once", Lines: failureLines(s, r.loggedFailures(s.ID), zone)}
		if len(s.Failures) > 1 {
			item.Remark = fmt.Sprintf("failed %d times in a row", len(s.Failures))
		}
		if i := slices.IndexFunc(parked, func(e runlog.Event) bool { return e.Task == s.ID }); i >= 0 {
			item.Remark += ", and was parked"
			item.Lines = append(item.Lines, logLines(parked[i])...)
			parked = slices.Delete(parked, i, i+1)
		} else if failure, found := lastFailure(s, last); found {
			item.Lines = append(item.Lines, logLines(failure)...)
		}
		if spent := last.Tasks[s.ID].Spent(); spent != "" {
			item.Remark += "; " + spent
		}
		items = append(items, item)
	}
	for _, item := range seq.Map(parked, leftItem) {
		item.Remark = "was parked"
		items = append(items, item)
	}
	return items
}

// lastFailure returns the run's log entry for a task's last failure, if that failure happened
// in this run.
func lastFailure(s Stuck, run runlog.Run) (runlog.Event, bool) {
	for _, e := range slices.Backward(run.Only(runlog.Failure, runlog.Aborted)) {
		if e.Task == s.ID {
			return e, !s.Failures[len(s.Failures)-1].Time.After(run.Last)
		}
	}
	return runlog.Event{}, false
}

// withUnrecorded adds the failures of the steps that an unfinished run has given up on. They are not in git yet,
// since a run commits them when it ends.
func withUnrecorded(stuck []Stuck, run runlog.Run) []Stuck {
	if run.Ending != runlog.Running && run.Ending != runlog.Killed {
		return stuck
	}
	stuck = slices.Clone(stuck)
	for _, parked := range run.LeftAs(runlog.Parked) {
		i := slices.IndexFunc(stuck, func(s Stuck) bool { return s.ID == parked.Task })
		if i >= 0 {
			recorded := stuck[i].Failures
			stuck[i].Failures = slices.Concat(recorded, streakAfter(recorded[len(recorded)-1].Time, run, parked.Task))
		} else if streak := streakAfter(time.Time{}, run, parked.Task); len(streak) > 0 {
			stuck = append(stuck, Stuck{Plan{parked.Task, parked.Title}, streak})
		}
	}
	return stuck
}

// streakAfter returns a task's last unbroken series of failures in a run, among the attempts that began after
// since.
func streakAfter(since time.Time, run runlog.Run, task string) (streak []Event) {
	for _, e := range run.Attempts {
		switch {
		case e.Task != task || e.Kind == runlog.Wait || !startOf(e).After(since):
		case e.Kind.IsStrike():
			streak = append(streak, Event{Time: e.Time, Outcome: history.Outcome(strings.ToUpper(string(e.Kind))), ID: task, Text: e.Message})
		default:
			streak = nil
		}
	}
	return streak
}

// loggedFailures returns what the runs' logs say of the failures at a task, newest first.
func (r *Report) loggedFailures(task string) (messages []string) {
	for _, run := range r.Runs {
		for _, e := range run.Attempts {
			if e.Task == task && e.Kind.IsStrike() {
				messages = append(messages, e.Message)
			}
		}
	}
	return reversed(messages)
}

// isRowOf reports whether a history row's text was made from a message in a run's log. The row may lack the
// agent's words, or be cut short.
func isRowOf(row, message string) bool {
	start, isCut := strings.CutSuffix(row, "…")
	return row == message || row == runlog.Unquoted(message) || isCut && strings.HasPrefix(message, start)
}

// failureLines returns the last few distinct reasons for a task's failures. A reason that is cut short in the
// history is taken in full from logged, the messages in the runs' logs.
func failureLines(s Stuck, logged []string, zone *time.Location) (lines []Line) {
	const shown = 3
	for _, failure := range slices.Backward(s.Failures) {
		text := cmp.Or(failure.Text, strings.ToLower(string(failure.Outcome)))
		if i := slices.IndexFunc(logged, func(message string) bool { return isRowOf(failure.Text, message) }); i >= 0 && failure.Text != "" {
			text, logged = logged[i], logged[i+1:]
		}
		if len(lines) < shown && !slices.ContainsFunc(lines, func(l Line) bool { return l.Text == text }) {
			lines = append(lines, Line{Label: failure.Time.In(zone).Format(DayAndTime), Text: text})
		}
	}
	return reversed(lines)
}
