package schedule

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// Of the moves, w is a limit, W one that ends in three hours, h a cause that needs a person, and d an error exit.
func TestTwoAgents(t *testing.T) {
	for _, c := range []struct {
		name, steps, a, b string
		budget            float64
		want              course
		waits, said       string
	}{
		{"the first is preferred", "a/1 a/2", "", "", 0, course{"a/1:A a/2:A", "", runlog.Done}, "[]", ""},
		{"the second has the last try", "a/1 a/2", "f", "", 0, course{"a/1:A a/1:B a/2:A", "", runlog.Done}, "[1m0s]", ""},
		{"and fails too", "a/1 a/2", "f", "f", 0, course{"a/1:A a/1:B a/2:A", "a/1:parked", runlog.Left}, "[1m0s]", ""},
		{"or is at its limit", "a/1", "f", "W", 0, course{"a/1:A a/1:B a/1:A", "", runlog.Done}, "[1m0s]", "A works while B waits for a limit"},
		{"it works during a limit", "a/1 a/2", "W", "", 0, course{"a/1:A a/1:B a/2:B", "", runlog.Done}, "[]", "B works while A waits for a limit"},
		{"the first has the last try once it is back", "a/1", "w", "f", 0, course{"a/1:A a/1:B a/1:A", "", runlog.Done}, "[1m0s]", ""},
		{"the sooner of two limits is waited out", "a/1", "W", "ww", 0, course{"a/1:A a/1:B a/1:B a/1:B", "", runlog.Done}, "[1m0s 2m0s]", "until B can be tried again"},
		{"whichever that is", "a/1", "w", "W", 0, course{"a/1:A a/1:B a/1:A", "", runlog.Done}, "[1m0s]", "until A can be tried again"},
		{"one cannot work", "a/1 a/2", "h", "", 0, course{"a/1:A a/1:B a/2:B", "", runlog.Done}, "[]", "A cannot work, and the run goes on"},
		{"and the other is at its limit", "a/1", "h", "W", 0, course{"a/1:A a/1:B a/1:B", "", runlog.Done}, "[3h0m1s]", ""},
		{"neither can", "a/1", "h", "h", 0, course{"a/1:A a/1:B", "", runlog.Broke}, "[]", "B cannot work; "},
		{
			"a second that keeps dying does not end the run", "a/1 a/2 a/3", "fff", "dd", 0,
			course{"a/1:A a/1:B a/2:A a/2:B a/3:A a/3:A", "a/1:parked a/2:parked", runlog.Left}, "[1m0s 1m0s 1m0s]", "B cannot work, and the run goes on without it; it failed alike",
		},
		{"the budget is for both", "a/1 a/2 a/3", "sW", "", 3, course{"a/1:A a/2:A a/2:B", "", runlog.Stopped}, "[]", "$3.00 of $3.00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, clock := newFakeWorker(c.steps), &fakeClock{}
			w.agents, w.budget = []string{c.a, c.b}, c.budget
			end := w.schedule(t.Context(), 1, clock)
			c.want.check(t, w, end)
			if waits := fmt.Sprint(clock.waits); waits != c.waits {
				t.Errorf("it waited %s, want %s", waits, c.waits)
			}
			if !slices.ContainsFunc(append(w.events, end), func(e runlog.Event) bool { return strings.Contains(e.Message, c.said) }) {
				t.Errorf("no event says %q: %v", c.said, end.Message)
			}
		})
	}
}

// The first agent meets its trouble in two jobs, of which the second ends once the first has gone to the other agent.
func TestTwoAgentsInTwoJobs(t *testing.T) {
	for _, moves := range []string{"WW", "hh", "hW", "Wh", "Ww"} {
		t.Run(moves, func(t *testing.T) {
			w, clock := newFakeWorker("a/1 a/2"), &fakeClock{}
			w.agents = []string{moves, ""}
			var started sync.WaitGroup
			started.Add(2)
			handedOver := make(chan struct{})
			handOver := sync.OnceFunc(func() { close(handedOver) })
			w.during = func(_ context.Context, o Order) {
				if o.Agent == 1 {
					handOver()
					return
				}
				started.Done()
				started.Wait()
				w.mu.Lock()
				isSecond := w.orders[1] == o.Step.ID+":A"
				w.mu.Unlock()
				if isSecond {
					<-handedOver
				}
			}
			end := w.schedule(t.Context(), 2, clock)
			slices.Sort(w.orders)
			course{"a/1:A a/1:B a/2:A a/2:B", "", runlog.Done}.check(t, w, end)
			if len(clock.waits) > 0 {
				t.Errorf("it waited %v, though B could work", clock.waits)
			}
		})
	}
}
