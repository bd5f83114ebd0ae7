package schedule

import (
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

func TestPauseAfterTrouble(t *testing.T) {
	now := time.Date(2026, 1, 19, 22, 0, 0, 0, time.UTC)
	s := New(nil, Config{Bounds: Bounds{Pause: time.Minute}})
	s.clock.now = func() time.Time { return now }
	limit := func(in time.Duration) agent.Trouble { return agent.Trouble{Cause: agent.Limit, Reset: now.Add(in)} }
	for _, c := range []struct {
		name    string
		waits   int
		trouble agent.Trouble
		want    time.Duration
	}{
		{"an outage doubles", 3, agent.Trouble{Cause: agent.Outage}, 4 * time.Minute},
		{"so does a limit without a reset", 9, agent.Trouble{Cause: agent.Limit}, maxPause},
		{"a far reset", 2, limit(3 * time.Hour), 3*time.Hour + resetMargin},
		{"a near reset", 1, limit(5 * time.Second), 5*time.Second + resetMargin},
		{"a near reset that keeps coming", 2, limit(5 * time.Second), 2 * time.Minute},
		{"a reset that has passed", 1, limit(-time.Second), time.Minute},
	} {
		if got, _ := s.pauseAfter(tally{waits: c.waits}, c.trouble); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestBounds(t *testing.T) {
	bounds := Bounds{MaxFailures: 3, MaxAttempts: 5, Pause: 30 * time.Second}
	kinds := map[rune]runlog.Kind{'f': runlog.Failure, 'a': runlog.Aborted, 'p': runlog.Progress, 'w': runlog.Wait, 's': runlog.Success}
	for _, c := range []struct {
		outcomes string
		pause    time.Duration
		parked   bool
	}{
		{"p", 0, false},
		{"fa", 30 * time.Second, false},
		{"faf", 0, true},
		{"fwfwf", 0, true},
		{"ffpf", 30 * time.Second, false},
		{"ppppp", 0, true},
		{"sssss", 0, true},
		{"www", 2 * time.Minute, false},
		{"wwwpw", 30 * time.Second, false},
		{strings.Repeat("w", 100), maxPause, false},
	} {
		var count tally
		for _, outcome := range c.outcomes {
			count = count.after(kinds[outcome])
		}
		if pause, parked := bounds.backoff(count), bounds.whyParked(count); pause != c.pause || (parked != "") != c.parked {
			t.Errorf("after %s: a pause of %s, parked for %q", c.outcomes, pause, parked)
		}
	}
}
