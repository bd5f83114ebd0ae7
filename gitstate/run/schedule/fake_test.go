package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A fakeWorker has steps that depend on none, and no git.
type fakeWorker struct {
	steps []Step
	// moves are the outcomes of each step's attempts, as letters. Once they are used up it succeeds.
	moves map[string]string
	// during is called in each attempt, before its outcome.
	during func(ctx context.Context, o Order)
	// red is why the checks fail on the user's branch at first, turned later on, and undone at the end.
	red, turned, undone *gate.Refusal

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

// met is the exit of an agent that has met some trouble.
func met(cause agent.Cause) agent.Exit {
	return agent.Exit{Report: agent.Report{Trouble: agent.Trouble{Cause: cause, Words: "429"}}}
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

func (w *fakeWorker) Position(passOver map[string]bool, all []Carried) (Position, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	open := slices.DeleteFunc(slices.Clone(w.steps), func(step Step) bool { return w.complete[step.ID] })
	position := Position{Done: len(open) == 0, Plans: runlog.Plans{Completed: len(w.complete)}}
	position.Steps = slices.DeleteFunc(open, func(step Step) bool {
		return passOver[step.ID] || slices.ContainsFunc(all, func(c Carried) bool { return c.Step.ID == step.ID })
	})
	return position, nil
}

func (w *fakeWorker) Attempt(ctx context.Context, o Order) (Result, error) {
	w.mu.Lock()
	var with []string
	for _, c := range o.Carried {
		with = append(with, c.Step.ID)
	}
	w.orders = append(w.orders, strings.Join(append([]string{o.Step.ID}, with...), "+"))
	moves := w.moves[o.Step.ID] + "s"
	w.moves[o.Step.ID] = strings.TrimSuffix(moves[1:], "s")
	if w.agents != nil {
		moves = w.agents[o.Agent] + "s"
		w.agents[o.Agent] = strings.TrimSuffix(moves[1:], "s")
		w.orders[len(w.orders)-1] += ":" + agentNames[o.Agent]
	}
	w.mu.Unlock()
	if w.during != nil {
		w.during(ctx, o)
	}
	if o.MustPass {
		moves = strings.ReplaceAll(moves, "l", "c")
	}
	f := map[byte]gate.Facts{
		's': {Committed: true, Complete: true, Landed: true},
		'f': {},
		'c': {Committed: true, Complete: true, Refusal: &gate.Refusal{Kind: gate.CheckFailed, Reason: "red", Log: "check.log"}},
		'l': {Committed: true, Complete: true, Refusal: &gate.Refusal{Kind: gate.CheckLater, Reason: "later"}},
		'p': {Committed: true, Progressed: true},
		'q': {Committed: true, Question: "CSV?"},
		'w': {Exit: met(agent.Limit)},
		'W': {Exit: agent.Exit{Report: agent.Report{Trouble: agent.Trouble{Cause: agent.Limit, Reset: time.Time{}.Add(3 * time.Hour)}}}},
		'h': {Exit: met(agent.Permission)},
		'b': {Exit: met(agent.Budget)},
		'd': {Exit: agent.Exit{Failed: true, Status: "exit status 2", Report: agent.Report{LastWords: "unknown flag"}}},
	}[moves[0]]
	if moves[0] == 'e' {
		return Result{}, errors.New("disk full")
	}
	if ctx.Err() != nil {
		f = gate.Facts{Exit: agent.Exit{Cut: context.Cause(ctx).Error()}}
	}
	f.With = with
	v := gate.Decide(f)
	event := runlog.Event{Kind: v.Outcome, Task: o.Step.ID, Attempt: o.Number, Message: v.Reason}
	if w.agents != nil {
		event.CostUSD = new(1.0)
	}
	w.Emit(event)
	w.mu.Lock()
	defer w.mu.Unlock()
	if v.Landed {
		w.passed = true
		for _, id := range append(with, o.Step.ID) {
			w.complete[id] = true
		}
	}
	return Result{Event: event, Verdict: v}, nil
}

func (w *fakeWorker) CheckFirst(context.Context) (*gate.Refusal, error) { return w.red, nil }
func (w *fakeWorker) CheckAgain(context.Context) (*gate.Refusal, error) { return w.turned, nil }
func (w *fakeWorker) CheckLast(context.Context) (*gate.Refusal, error)  { return w.undone, nil }
func (w *fakeWorker) BranchesOf(string) []string                        { return nil }

func (w *fakeWorker) HasEverPassed() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.red == nil || w.passed
}

func (w *fakeWorker) IsComplete(step Step) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.complete[step.ID]
}

func (w *fakeWorker) Emit(e runlog.Event) {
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
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	poll := time.NewTicker(time.Millisecond)
	defer poll.Stop()
	config := Config{
		Bounds: Bounds{MaxFailures: 2, MaxAttempts: 4, Pause: time.Minute, BudgetUSD: w.budget}, Jobs: jobs, Last: LastAttempts{},
		Controls: Controls{Commands: w.takeCommands, Poll: poll.C, Cancel: cancel},
	}
	if w.agents != nil {
		config.Agents = agentNames
	}
	s := New(w, config)
	s.clock.now, s.clock.after = clock.Now, clock.After
	end, _ := s.Work(ctx) // the event tells of an error
	return end
}
