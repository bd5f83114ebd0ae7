package run

import (
	"fmt"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// MaxPause is the longest wait.
const MaxPause = 15 * time.Minute

// minWait gives the waits for a limit something to double.
const minWait = 10 * time.Millisecond

// Bounds say how long a run keeps at its work. A count or a sum of 0 is no bound.
type Bounds struct {
	MaxFailures, MaxAttempts int
	Pause                    time.Duration
	// BudgetUSD is what the whole run may spend.
	BudgetUSD float64
}

// A tally counts one run's attempts at one step.
type tally struct {
	// counted are those that were no waits.
	started, counted int
	// strikes and waits are those in a row.
	strikes, waits int
	// lastProgram is the index of the agent that made the last one.
	lastProgram int
}

func (t tally) after(outcome runlog.Kind) tally {
	if outcome == runlog.Asked {
		return tally{started: t.started}
	}
	if outcome == runlog.Wait {
		t.waits++
		return t
	}
	t.counted++
	t.waits = 0
	if outcome.IsStrike() {
		t.strikes++
	} else {
		t.strikes = 0
	}
	return t
}

// parks says why a step gets no further attempt, or returns "".
func (b Bounds) parks(t tally) string {
	switch {
	case b.MaxFailures > 0 && t.strikes >= b.MaxFailures:
		return fmt.Sprintf("failed %s in a row", notice.Counted(t.strikes, "time"))
	case b.MaxAttempts > 0 && t.counted >= b.MaxAttempts:
		return "not finished after " + notice.Counted(t.counted, "attempt")
	}
	return ""
}

// isLastTry reports whether one more failure would park a step that has had a try.
func (b Bounds) isLastTry(t tally) bool {
	return t.counted > 0 && b.parks(t.after(runlog.Failure)) != ""
}

// pause returns the time until a step's next attempt.
func (b Bounds) pause(t tally) time.Duration {
	switch {
	case t.waits > 0:
		wait := max(b.Pause, minWait)
		for range t.waits - 1 {
			wait = min(2*wait, MaxPause)
		}
		return min(wait, MaxPause)
	case t.strikes > 0 && b.parks(t) == "":
		return min(b.Pause, MaxPause)
	}
	return 0
}
