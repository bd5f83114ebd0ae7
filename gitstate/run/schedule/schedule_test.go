package schedule

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A course is how a run went.
type course struct {
	orders, left string
	ending       runlog.Ending
}

func (want course) check(t *testing.T, w *fakeWorker, end runlog.Event) {
	t.Helper()
	if got := (course{strings.Join(w.orders, " "), w.left(), end.Ending}); got != want {
		t.Errorf("got %q (%s), want %q", got, end.Message, want)
	}
}

func TestSchedule(t *testing.T) {
	for _, c := range []struct {
		name, steps string
		want        course
		waits       string
	}{
		{"nothing to do", "", course{"", "", runlog.Done}, "[]"},
		{"in order", "a/1 a/2 verify", course{"a/1 a/2 verify", "", runlog.Done}, "[]"},
		{"a failure, then a pause", "a/1=f a/2", course{"a/1 a/1 a/2", "", runlog.Done}, "[1m0s]"},
		{"the rest goes on past a parked step", "a/1=ff a/2", course{"a/1 a/1 a/2", "a/1:parked", runlog.Left}, "[1m0s]"},
		{"progress without end", "a/1=ppppp", course{"a/1 a/1 a/1 a/1", "a/1:parked", runlog.Left}, "[]"},
		{"a limit is no strike, and its wait doubles", "a/1=fwww", course{"a/1 a/1 a/1 a/1 a/1", "", runlog.Done}, "[1m0s 1m0s 2m0s 4m0s]"},
		{"a question is no strike", "a/1=fq a/2", course{"a/1 a/1 a/2", "a/1:needs_person", runlog.Left}, "[1m0s]"},
		{"an error ends it", "a/1=e a/2", course{"a/1", "", runlog.Broke}, "[]"},

		{"tests first", "a/1=l a/2=l a/3 a/4", course{"a/1 a/2+a/1 a/3+a/1+a/2 a/4", "", runlog.Done}, "[]"},
		{"another list does not start from them", "a/1=l b/1 a/2", course{"a/1 b/1 a/2+a/1", "", runlog.Done}, "[]"},
		{"they never pass", "a/1=l a/2=cc a/3", course{"a/1 a/2+a/1 a/2+a/1 a/3", "a/2:parked a/1:parked", runlog.Left}, "[1m0s]"},
		{"no step follows, so it must pass itself", "a/1=l b/1", course{"a/1 a/1 b/1", "", runlog.Done}, "[]"},
		{"it does not", "a/1=lll", course{"a/1 a/1 a/1", "a/1:parked", runlog.Left}, "[1m0s]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, clock := newFakeWorker(c.steps), &fakeClock{}
			c.want.check(t, w, w.schedule(t.Context(), 1, clock))
			if waits := fmt.Sprint(clock.waits); waits != c.waits {
				t.Errorf("it waited %s, want %s", waits, c.waits)
			}
		})
	}
}

func TestChecksThatHaveNeverPassed(t *testing.T) {
	for steps, want := range map[string]course{
		"a/1=cc a/2":     {"a/1 a/1", "a/1:parked", runlog.Broke},
		"a/1=ff a/2":     {"a/1 a/1 a/2", "a/1:parked", runlog.Left},
		"a/1 a/2=cc a/3": {"a/1 a/2 a/2 a/3", "a/2:parked", runlog.Left},
	} {
		w := newFakeWorker(steps)
		w.red = &gate.Refusal{Kind: gate.CheckFailed, Reason: "red"}
		want.check(t, w, w.schedule(t.Context(), 1, &fakeClock{}))
	}
}

func TestChecksThatStopPassing(t *testing.T) {
	for steps, want := range map[string]course{
		"a/1 a/2=cc a/3": {"a/1 a/2 a/2", "", runlog.Broke},
		"a/1 a/2=ff a/3": {"a/1 a/2 a/2 a/3", "a/2:parked", runlog.Left},
	} {
		w := newFakeWorker(steps)
		w.turned = &gate.Refusal{Kind: gate.CheckFailed, Reason: "red"}
		want.check(t, w, w.schedule(t.Context(), 1, &fakeClock{}))
	}
}

func TestDoneIsConfirmed(t *testing.T) {
	w := newFakeWorker("a/1")
	w.undone = &gate.Refusal{Kind: gate.CheckFailed, Reason: "red"}
	course{"a/1", "", runlog.Left}.check(t, w, w.schedule(t.Context(), 1, &fakeClock{}))
}

func TestOthersStepsAreLeftToThem(t *testing.T) {
	w := newFakeWorker("a/1 a/2 a/3")
	w.steps[0].Person, w.steps[1].Holder = "it is manual", "ada"
	course{"a/3", "a/1:needs_person a/2:claimed", runlog.Left}.check(t, w, w.schedule(t.Context(), 1, &fakeClock{}))
}

func TestJobsWorkSideBySideOnPlansAlone(t *testing.T) {
	w := newFakeWorker("a/1 a/2 a/3 verify b/1")
	var together sync.WaitGroup
	var busy atomic.Int32
	together.Add(3)
	w.during = func(_ context.Context, o Order) {
		defer busy.Add(-1)
		if others := busy.Add(1) - 1; others > 0 && o.Step.List != "a" {
			t.Errorf("%s ran beside %d others", o.Step.ID, others)
		}
		if o.Step.List == "a" {
			together.Done()
			together.Wait()
		}
	}
	end := w.schedule(t.Context(), 4, &fakeClock{})
	slices.Sort(w.orders[:3])
	course{"a/1 a/2 a/3 verify b/1", "", runlog.Done}.check(t, w, end)
}

func TestCommands(t *testing.T) {
	for _, c := range []struct {
		name, steps string
		// The command is sent during the first attempt at a step, which may then wait to be ended.
		during  string
		command Command
		hangs   bool
		want    course
	}{
		{"stop", "a/1 a/2", "a/1", Command{Kind: Stop}, false, course{"a/1", "", runlog.Stopped}},
		{"stop at the last step", "a/1", "a/1", Command{Kind: Stop}, false, course{"a/1", "", runlog.Done}},
		{"stop now", "a/1 a/2", "a/1", Command{Kind: StopNow}, true, course{"a/1", "", runlog.Stopped}},
		{"pass over the step in hand", "a/1 a/2", "a/1", Command{PassOver, "a/1"}, true, course{"a/1 a/2", "a/1:parked", runlog.Left}},
		{"pass over a later step", "a/1 a/2 a/3", "a/1", Command{PassOver, "a/2"}, false, course{"a/1 a/3", "a/2:parked", runlog.Left}},
		{"an answer", "a/1=q a/2", "a/2", Command{TakeUp, "a/1"}, false, course{"a/1 a/2 a/1", "a/1:needs_person", runlog.Done}},
		{"a note on a parked step", "a/1=fff a/2", "a/2", Command{TakeUp, "a/1"}, false, course{"a/1 a/1 a/2 a/1 a/1", "a/1:parked", runlog.Done}},
		{
			"an answer that a carried step waits for", "a/1=ll a/2=q b/1", "b/1", Command{TakeUp, "a/2"}, false,
			course{"a/1 a/2+a/1 b/1 a/1 a/2+a/1", "a/2:needs_person a/1:parked", runlog.Done},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newFakeWorker(c.steps)
			w.during = func(ctx context.Context, o Order) {
				if o.Step.ID != c.during || o.Number > 1 {
					return
				}
				if w.send(c.command); c.hangs {
					<-ctx.Done()
				}
			}
			c.want.check(t, w, w.schedule(t.Context(), 1, &fakeClock{}))
		})
	}
}

func TestACommandEndsAPause(t *testing.T) {
	for command, want := range map[Command]course{
		{Kind: Stop}:      {"a/1", "", runlog.Stopped},
		{Kind: StopNow}:   {"a/1", "", runlog.Stopped},
		{PassOver, "a/1"}: {"a/1 a/2", "a/1:parked", runlog.Left},
	} {
		w := newFakeWorker("a/1=w a/2")
		want.check(t, w, w.schedule(t.Context(), 1, &fakeClock{instead: func() { w.send(command) }}))
	}
}
