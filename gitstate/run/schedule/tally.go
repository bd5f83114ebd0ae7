package schedule

import (
	"fmt"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Bounds say when a run gives up on a step, and what it may spend. A count or a budget of 0 is no bound.
type Bounds struct {
	MaxFailures, MaxAttempts int
	Pause                    time.Duration
	BudgetUSD                float64
}

// A tally counts one run's attempts at one step.
type tally struct {
	// started is the number of all attempts. The field counted leaves out those that a rate limit or an outage ended.
	started, counted int
	// failures counts the latest failed attempts in a row, and waits those in a row that met a limit or an outage.
	failures, waits int
	// lastAgent is the index of the agent that made the last attempt.
	lastAgent int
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
		t.failures++
	} else {
		t.failures = 0
	}
	return t
}

// whyParked says why a step gets no further attempt, or returns "" if it gets one.
func (b Bounds) whyParked(t tally) string {
	switch {
	case b.MaxFailures > 0 && t.failures >= b.MaxFailures:
		return fmt.Sprintf("failed %s in a row", notice.Counted(t.failures, "time"))
	case b.MaxAttempts > 0 && t.counted >= b.MaxAttempts:
		return "not finished after " + notice.Counted(t.counted, "attempt")
	}
	return ""
}

// isLastTry reports whether a step has been tried before, and one more failure would make the run give up on it.
func (b Bounds) isLastTry(t tally) bool {
	return t.counted > 0 && b.whyParked(t.after(runlog.Failure)) != ""
}
