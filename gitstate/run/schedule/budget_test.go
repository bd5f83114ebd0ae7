package schedule

import (
	"context"
	"slices"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// Each attempt costs a dollar. The move b is an agent that has run out of its share.
func TestJobsShareTheBudget(t *testing.T) {
	for _, c := range []struct {
		name, steps, moves string
		budget             float64
		shares             []float64
		ending             runlog.Ending
	}{
		{"in equal parts", "a/1 a/2", "", 8, []float64{4, 4}, runlog.Done},
		{"a single step gets all", "a/1", "", 8, []float64{8}, runlog.Done},
		{"running out of all of it stops the run", "a/1", "b", 8, []float64{8}, runlog.Stopped},
		{"less than a cent is not divided", "a/1 a/2", "", 0.01, []float64{0.005}, runlog.Stopped},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newFakeWorker(c.steps)
			w.agents, w.budget = []string{c.moves, ""}, c.budget
			var shares []float64
			w.during = func(_ context.Context, o Order) {
				w.mu.Lock()
				defer w.mu.Unlock()
				shares = append(shares, o.BudgetUSD)
			}
			end := w.schedule(t.Context(), 2, &fakeClock{})
			if !slices.Equal(shares, c.shares) || end.Ending != c.ending {
				t.Errorf("got the shares %v and %q, want %v and %s", shares, end.Message, c.shares, c.ending)
			}
		})
	}
}

func TestAfterAShareRunsOutOneAttemptGetsTheRest(t *testing.T) {
	s := New(newFakeWorker(""), Config{Bounds: Bounds{BudgetUSD: 8}, Jobs: 2})
	s.ranOutOfShare(&job{Order: Order{BudgetUSD: 4}})
	if share, canStart := s.nextShare(2); share != 8 || !canStart || s.isStopped(t.Context()) {
		t.Errorf("the next share is %v, and can start: %t", share, canStart)
	}
}
