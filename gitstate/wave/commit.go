package wave

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// An Event is what a commit says of a task.
type Event struct {
	// Task is the id of a GSD-Task trailer, or of a plan that was completed.
	Task string
	// Outcome is the GSD-Outcome trailer's value in capitals, or "" if there is none. A completed plan has
	// "SUCCESS".
	Outcome string
	// Text is the reason for a failure.
	Text string
	// Time is the commit's author time.
	Time time.Time
	// Late is set if the commit was not made just now. The event is then ignored if its task has changed since the
	// commit.
	Late bool
}

// byCommit is the "context" that the wave file gives to a failure reported by a commit.
const byCommit = "commit"

// Advance returns a wave file with its tasks started, completed or failed as the events of some commits say,
// oldest first. On an error, or if no task changes, it returns the file as it was. A commit changes its task even
// if the task's wave may not start yet, but never verifies a task or reopens a finished one.
func Advance(content []byte, events []Event) ([]byte, error) {
	if len(events) == 0 || content == nil {
		return content, nil
	}
	s, err := read(FileName, content)
	if err != nil {
		return content, err
	}
	// Only one event is applied to each task: its first success, or else its last event.
	// Otherwise, applying the same events again would start and fail the task a second time.
	var named []*task
	deciding := map[*task]Event{}
	for _, event := range events {
		if t := s.find(event.Task); t != nil && deciding[t].Outcome != "SUCCESS" && s.counts(event, t) {
			deciding[t] = event
			named = append(named, t)
		}
	}
	var times []time.Time
	for _, t := range seq.Distinct(named) {
		if s.follow(t, deciding[t]) {
			times = append(times, deciding[t].Time)
		}
	}
	if len(times) == 0 {
		return content, nil
	}
	return s.save(slices.MaxFunc(times, time.Time.Compare)), nil
}

// counts reports whether a commit's event should change t: its outcome can change a status, and it is not
// outdated.
func (s *state) counts(event Event, t *task) bool {
	// An amended commit keeps its old time, and must not complete a task that has been reopened since.
	times := []string{t.text("reopened_at")}
	if event.Late {
		times = append(times, t.text("started_at"), t.text("completed_at"), s.newestError(t).Get("timestamp").Text())
	}
	if event.Late && s.root.Get("source").Get("phase") == nil {
		// Dispatch files reuse task ids such as W1-001, so a commit older than this wave file is about another
		// task.
		times = append(times, s.root.Get("started_at").Text())
	}
	outdated := slices.ContainsFunc(times, func(stamp string) bool {
		at, _ := time.Parse(time.RFC3339, stamp) // a missing or damaged time is the zero time, which is after nothing
		return at.After(event.Time)
	})
	return !outdated && slices.Contains([]string{"SUCCESS", "FAILURE", "ABORTED", "RETRY", ""}, event.Outcome)
}

// follow starts, completes or fails a task as a commit's event says, and reports whether the task changed.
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

// hasError reports whether the file lists an error already, as it does when the commit that
// reported the error is amended.
func (s *state) hasError(e errorEntry) bool {
	return slices.ContainsFunc(s.root.Get("errors").Members(), func(v *jsondoc.Value) bool {
		return e == errorEntry{v.Get("timestamp").Text(), v.Get("task_id").Text(), v.Get("context").Text(), v.Get("message").Text()}
	})
}
