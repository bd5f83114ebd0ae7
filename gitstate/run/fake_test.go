package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A fakeWorker has steps that depend on none, and no git.
type fakeWorker struct {
	steps []Step
	// moves are the outcomes of each step's attempts, as letters. Once they are used up it succeeds.
	moves map[string]string
	// during is called in each attempt, before its outcome.
	during func(ctx context.Context, o order)
	// red is why the checks fail on the user's branch at first, turned later on, and undone at the end.
	red, turned, undone *objection

	// agents are the outcomes of each agent's attempts, whatever the step. They take the place of moves.
	agents []string
	// budget is for those, whose attempts cost a dollar each.
	budget float64

	mu       sync.Mutex
	complete map[string]bool
	passed   bool
	orders   []string
	events   []runlog.Event
	commands []Command
}

var agentNames = []string{"A", "B"}

// newFakeWorker takes steps such as "a/1=ff", which fails twice and is in list a.
// A step without a list is no plan.
func newFakeWorker(steps string) *fakeWorker {
	w := &fakeWorker{moves: map[string]string{}, complete: map[string]bool{}}
	for word := range strings.FieldsSeq(steps) {
		id, moves, _ := strings.Cut(word, "=")
		list, _, isPlan := strings.Cut(id, "/")
		w.steps, w.moves[id] = append(w.steps, Step{ID: id, List: list, IsPlan: isPlan}), moves
	}
	return w
}

func (w *fakeWorker) standing(passOver map[string]bool, all []carried) (Standing, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	open := slices.DeleteFunc(slices.Clone(w.steps), func(step Step) bool { return w.complete[step.ID] })
	standing := Standing{Done: len(open) == 0, Plans: runlog.Plans{Completed: len(w.complete)}}
	standing.Steps = slices.DeleteFunc(open, func(step Step) bool {
		return passOver[step.ID] || slices.ContainsFunc(all, func(c carried) bool { return c.Step.ID == step.ID })
	})
	return standing, nil
}

func (w *fakeWorker) attempt(ctx context.Context, o order) (result, error) {
	a := &attempt{step: o.step, Number: o.number, carried: o.carried}
	w.mu.Lock()
	var with []string
	for _, c := range o.carried {
		with = append(with, c.Step.ID)
	}
	w.orders = append(w.orders, strings.Join(append([]string{o.step.ID}, with...), "+"))
	moves := w.moves[o.step.ID] + "s"
	w.moves[o.step.ID] = strings.TrimSuffix(moves[1:], "s")
	if w.agents != nil {
		moves = w.agents[o.program] + "s"
		w.agents[o.program] = strings.TrimSuffix(moves[1:], "s")
		w.orders[len(w.orders)-1] += ":" + agentNames[o.program]
	}
	w.mu.Unlock()
	if w.during != nil {
		w.during(ctx, o)
	}
	if o.mustPass {
		moves = strings.ReplaceAll(moves, "l", "c")
	}
	f := map[byte]facts{
		's': {worked: true, complete: true, landed: true},
		'f': {},
		'c': {worked: true, complete: true, objection: &objection{kind: checkFailed, reason: "red", log: "check.log"}},
		'l': {worked: true, complete: true, objection: &objection{kind: deferred, reason: "later"}},
		'p': {worked: true, progressed: true},
		'q': {worked: true, question: "CSV?"},
		'w': {Exit: limitedExit},
		'W': {Exit: Exit{Report: agent.Report{Trouble: agent.Trouble{Cause: agent.Limit, Reset: time.Time{}.Add(3 * time.Hour)}}}},
		'h': {Exit: met(agent.Permission)},
		'd': {Exit: Exit{Failed: true, Status: "exit status 2", Report: agent.Report{LastWords: "unknown flag"}}},
	}[moves[0]]
	if moves[0] == 'e' {
		return result{}, errors.New("disk full")
	}
	if ctx.Err() != nil {
		f = facts{Exit: Exit{Cut: context.Cause(ctx).Error()}}
	}
	f.with = with
	v := judge(f)
	event := a.event(v.Outcome, v.Reason)
	if w.agents != nil {
		event.CostUSD = new(1.0)
	}
	w.emit(event)
	w.mu.Lock()
	defer w.mu.Unlock()
	if v.Landed {
		w.passed = true
		for _, id := range append(with, o.step.ID) {
			w.complete[id] = true
		}
	}
	return result{event: event, verdict: v}, nil
}

func (w *fakeWorker) firstCheck(context.Context) (*objection, error)  { return w.red, nil }
func (w *fakeWorker) checkTip(context.Context) (*objection, error)    { return w.turned, nil }
func (w *fakeWorker) confirmDone(context.Context) (*objection, error) { return w.undone, nil }
func (w *fakeWorker) branchesOf(Step) []string                        { return nil }

func (w *fakeWorker) hasEverPassed() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.red == nil || w.passed
}

func (w *fakeWorker) isComplete(step Step) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.complete[step.ID]
}

func (w *fakeWorker) emit(e runlog.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, e)
}

func (w *fakeWorker) send(c Command) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.commands = append(w.commands, c)
}

func (w *fakeWorker) takeCommands() (commands []Command) {
	w.mu.Lock()
	defer w.mu.Unlock()
	commands, w.commands = w.commands, nil
	return commands
}

// left returns the steps that were set aside, and as what.
func (w *fakeWorker) left() string {
	var left []string
	for _, e := range w.events {
		if e.Kind.IsLeft() {
			left = append(left, fmt.Sprintf("%s:%s", e.Task, e.Kind))
		}
	}
	return strings.Join(left, " ")
}

// A fakeClock notes each wait, and ends it at once unless it has a hook for that.
type fakeClock struct {
	waits []time.Duration
	// instead is called for a wait that is then never over.
	instead func()
	now     time.Time
}

func (c *fakeClock) Now() time.Time { return c.now }

func (c *fakeClock) After(d time.Duration) <-chan time.Time {
	c.waits = append(c.waits, d)
	over := make(chan time.Time)
	if c.instead == nil {
		c.now = c.now.Add(d)
		close(over)
	} else {
		c.instead()
	}
	return over
}

// schedule runs a scheduler to its end.
func (w *fakeWorker) schedule(ctx context.Context, jobs int, clock *fakeClock) runlog.Event {
	s := newScheduler(w, clock, jobs, Bounds{MaxFailures: 2, MaxAttempts: 4, Pause: time.Minute}, map[string]runlog.Event{})
	if w.agents != nil {
		s.roster, s.BudgetUSD = newRoster(agentNames), w.budget
	}
	poll := time.NewTicker(time.Millisecond)
	defer poll.Stop()
	s.steer.commands, s.steer.poll = w.takeCommands, poll.C
	ctx, s.steer.cancel = context.WithCancelCause(ctx)
	defer s.steer.cancel(nil)
	end, _ := s.work(ctx) // the event tells of an error
	return end
}
