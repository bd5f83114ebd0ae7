package report

import (
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

func TestTaskThatIsDoneAgainStartsAnew(t *testing.T) {
	hour := func(n int) time.Time { return time.Date(2026, 1, 19, n, 0, 0, 0, time.UTC) }
	ended := func(kind runlog.Kind, n int) runlog.Event {
		return runlog.Event{Kind: kind, Time: hour(n), Seconds: 3600}
	}
	attempts := []runlog.Event{ended(runlog.Failure, 3), ended(runlog.Success, 4), ended(runlog.Failure, 21), ended(runlog.Success, 22)}
	for until, want := range map[int]time.Time{1: {}, 4: hour(2), 22: hour(20)} {
		if got := firstStart(attempts, hour(until)); !got.Equal(want) {
			t.Errorf("work that ended at %d:00 began at %v, want %v", until, got, want)
		}
	}
}
