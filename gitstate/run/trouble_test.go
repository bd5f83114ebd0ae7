package run

import (
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
)

type stoppedClock struct {
	Clock
	now time.Time
}

func (c stoppedClock) Now() time.Time { return c.now }

func TestPauseAfterTrouble(t *testing.T) {
	now := time.Date(2026, 1, 19, 22, 0, 0, 0, time.UTC)
	s := &scheduler{Bounds: Bounds{Pause: time.Minute}, clock: stoppedClock{now: now}}
	limit := func(in time.Duration) agent.Trouble { return agent.Trouble{Cause: agent.Limit, Reset: now.Add(in)} }
	for _, c := range []struct {
		name    string
		waits   int
		trouble agent.Trouble
		want    time.Duration
	}{
		{"an outage doubles", 3, agent.Trouble{Cause: agent.Outage}, 4 * time.Minute},
		{"so does a limit without a reset", 9, agent.Trouble{Cause: agent.Limit}, MaxPause},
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
