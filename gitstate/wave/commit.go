package wave

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// An Event is what a commit says of a task.
type Event struct {
	// Task is the id of a GSD-Task trailer, or of a plan that was completed.
	Task string
	// Outcome is that of the GSD-Outcome trailer, in capitals, or "" if there
	// is none. A completed plan has "SUCCESS".
	Outcome string
	// Text says why, for a failure.
	Text string
	// Time is the commit's author time.
	Time time.Time
	// Late is set unless the commit has just been made. A late event is ignored if its task
	// has changed since the commit.
	Late bool
}

const byCommit = "commit"

// Advance applies the events of some commits, oldest first, to a wave file. It returns the
// same bytes if no task changes, as when the events have been applied before, and also with an
// error. A commit changes its task even if the task's wave may not start yet. It never
// verifies a task, and never reopens one that is done.
func Advance(content []byte, events []Event) ([]byte, error) {
	if len(events) == 0 || content == nil {
		return content, nil
	}
	s, err := read(content)
	if err != nil {
		return content, err
	}
	// Only one event is applied to each task. Otherwise, applying the same events again would
	// start and fail the task a second time.
	var named []*task
	deciding := map[*task]Event{}
	for _, event := range events {
		t := s.find(event.Task)
		earlier, seen := deciding[t]
		if t == nil || earlier.Outcome == "SUCCESS" || !slices.Contains([]string{"SUCCESS", "FAILURE", "ABORTED", "RETRY", ""}, event.Outcome) {
			continue
		}
		// An amended commit keeps its time, and must not undo a reopening.
		if isAfter(t.text("reopened_at"), event.Time) || event.Late && s.movedSince(t, event.Time) {
			continue
		}
		deciding[t] = event
		if !seen {
			named = append(named, t)
		}
	}
	var times []time.Time
	for _, t := range named {
		if s.follow(t, deciding[t]) {
			times = append(times, deciding[t].Time)
		}
	}
	if len(times) == 0 {
		return content, nil
	}
	return s.save(slices.MaxFunc(times, time.Time.Compare)), nil
}

// follow moves a task as an event says, and reports whether it moved.
func (s *state) follow(t *task, event Event) bool {
	why := cmp.Or(strings.ToValidUTF8(event.Text, "?"), event.Outcome)
	switch failure := event.Outcome == "FAILURE" || event.Outcome == "ABORTED"; {
	case t.done():
		return false
	case event.Outcome == "SUCCESS":
		s.complete(t, event.Time)
	case failure && t.status != Blocked && !s.hasError(errorEntry{timestamp(event.Time), t.id, byCommit, why}):
		t.entry.Ensure("started_at", timestamp(event.Time))
		s.fail(t, byCommit, why, event.Time)
	case !failure && t.startable():
		t.start(event.Time)
	default:
		return false
	}
	return true
}

func (s *state) movedSince(t *task, then time.Time) bool {
	times := []string{t.text("started_at"), t.text("completed_at"), s.newestError(t).Get("timestamp").Text()}
	if s.root.Get("source").Get("phase") == nil {
		// Dispatches reuse ids such as W1-001, so a commit from before this session is about
		// another task.
		times = append(times, s.root.Get("started_at").Text())
	}
	return slices.ContainsFunc(times, func(stamp string) bool { return isAfter(stamp, then) })
}

func isAfter(stamp string, then time.Time) bool {
	at, err := time.Parse(time.RFC3339, stamp)
	return err == nil && at.After(then)
}

// hasError reports whether the file has this error already, as it has when the commit that
// reported it is amended.
func (s *state) hasError(e errorEntry) bool {
	for _, v := range s.root.Get("errors").Members() {
		if e == (errorEntry{v.Get("timestamp").Text(), v.Get("task_id").Text(), v.Get("context").Text(), v.Get("message").Text()}) {
			return true
		}
	}
	return false
}
