package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// Config is what a Scheduler is told at the start of a run.
type Config struct {
	Bounds
	Jobs int
	// Agents are the names of the agents, the preferred one first.
	Agents []string
	// Self is the agent name in the user's environment. A run with one job may take steps that this name has claimed.
	Self string
	// Last has how each step's previous attempt ended in earlier runs. The Scheduler keeps it up to date.
	Last LastAttempts
	Controls
}

// A Scheduler hands out steps to a run's parallel jobs (--jobs). It is not safe for concurrent use.
type Scheduler struct {
	Config
	worker Worker
	clock  clock
	roster roster
	budget budget
	orders userOrders

	position Position
	tallies  map[string]tally
	// inherited has, by list, the number of attempts at a step that was just split or reworded.
	// The list's next step starts with that number, or an agent could reword a step for ever.
	inherited map[string]int
	// skipped are the steps that get no further attempt: given up, claimed by others, or in need of a person.
	skipped map[string]skippedStep
	carried []Carried
	// followers are the steps whose last attempt started from the work of carried steps.
	followers map[string]bool
	// mustPass are the steps that must pass the checks alone: they were carried once, but no step followed to land
	// with.
	mustPass map[string]bool
	// jobs has nil for each job that is free.
	jobs     []*job
	finished chan finished
	// hasBegun is set by the one check of the user's branch that comes before the first agent, so that it is not
	// repeated.
	hasBegun bool
	// notDone is why the final check of the user's branch did not pass, although no step was open.
	notDone   *gate.Refusal
	lastDeath death
	// rechecks counts the calls of CheckAgain since the last landing.
	rechecks int
}

// A job is one of the --jobs parallel workers, while it makes an attempt at a step or pauses after one.
type job struct {
	Order
	// hasWholeBudget is set if the attempt was given all that was left of the budget.
	hasWholeBudget bool
	cancel         context.CancelCauseFunc
}

// finished is what a job reports after an attempt, and again after its pause.
type finished struct {
	job int
	Result
	err error
}

// New returns a Scheduler that has not started any work.
func New(worker Worker, config Config) *Scheduler {
	return &Scheduler{
		Config:    config,
		worker:    worker,
		clock:     clock{time.Now, time.After},
		roster:    newRoster(config.Agents),
		budget:    budget{total: config.BudgetUSD},
		orders:    userOrders{passOver: map[string]bool{}, closing: make(chan struct{})},
		tallies:   map[string]tally{},
		inherited: map[string]int{},
		skipped:   map[string]skippedStep{},
		followers: map[string]bool{},
		mustPass:  map[string]bool{},
		jobs:      make([]*job, config.Jobs),
		finished:  make(chan finished),
	}
}

func (s *Scheduler) isBusyWith(wanted func(Step) bool) bool {
	return slices.ContainsFunc(s.jobs, func(j *job) bool { return j != nil && wanted(j.Step) })
}

func (s *Scheduler) isBusy() bool { return s.isBusyWith(func(Step) bool { return true }) }

// Work hands out steps until none is left, and returns the run's last event. After an error it
// starts nothing new, but lets the attempts under way finish. Controls.Cancel must end ctx.
func (s *Scheduler) Work(ctx context.Context) (end runlog.Event, failure error) {
	for {
		s.obey()
		if failure == nil {
			failure = s.advance(ctx)
		}
		if failure != nil || s.isStopped(ctx) {
			s.orders.endPauses()
		}
		if !s.isBusy() {
			break
		}
		if f, ok := await(s, s.finished); ok {
			failure = joinOnce(failure, s.take(ctx, f))
		}
	}
	if failure != nil || !s.isDone() {
		return s.End(ctx, failure), failure
	}
	return s.finish(ctx)
}

// joinOnce is errors.Join, but does not repeat an error that several jobs report alike.
func joinOnce(first, later error) error {
	if fmt.Sprint(first) == fmt.Sprint(later) {
		return first
	}
	return errors.Join(first, later)
}

// finish checks the user's branch once no step is open. If the user adds a step meanwhile, the work goes on.
func (s *Scheduler) finish(ctx context.Context) (runlog.Event, error) {
	var err error
	if s.notDone, err = s.checkMeanwhile(ctx, s.worker.CheckLast); err != nil {
		return s.End(ctx, err), err
	}
	steps, err := s.ReadySteps()
	if err != nil {
		return s.End(ctx, err), err
	}
	if len(steps) > 0 && s.notDone == nil && !s.isStopped(ctx) {
		return s.Work(ctx)
	}
	return s.End(ctx, nil), nil
}

// advance starts as many attempts as there are free jobs and ready steps.
func (s *Scheduler) advance(ctx context.Context) error {
	if !slices.Contains(s.jobs, nil) {
		return nil
	}
	steps, err := s.ReadySteps()
	if err != nil {
		return err
	}
	if len(steps) == 0 || s.isStopped(ctx) {
		return nil
	}
	if s.budget.isSpent() {
		s.stopForBudget()
		return nil
	}
	if !s.hasBegun {
		if err := s.begin(ctx, steps); err != nil {
			return err
		}
		return s.advance(ctx) // the user may have committed, or stopped the run, during the checks
	}
	s.start(ctx, steps)
	return nil
}

// begin tries the checks before the first agent. The run goes on if they fail, since
// the first task may be to make them work.
func (s *Scheduler) begin(ctx context.Context, steps []Step) error {
	s.hasBegun = true
	s.worker.Emit(runlog.Event{Kind: runlog.Scope, Message: s.position.Scope})
	if s.Jobs > 1 && (len(steps) == 1 || !steps[0].IsPlan) {
		s.note(fmt.Sprintf("--jobs %d has nothing to do side by side for now: only %s is ready", s.Jobs, steps[0].ID))
	}
	failure, err := s.checkMeanwhile(ctx, s.worker.CheckFirst)
	if failure != nil && !failure.Is(gate.Interrupted) {
		s.worker.Emit(runlog.Event{Kind: runlog.Note, Message: "before any work, " + failure.Reason, Output: failure.Output})
	}
	return err
}

func (s *Scheduler) note(message string) {
	s.worker.Emit(runlog.Event{Kind: runlog.Note, Message: message})
}

// start gives steps to the free jobs. A step that plans or verifies a phase runs alone.
// A step that starts from carried steps runs alone within its list.
func (s *Scheduler) start(ctx context.Context, steps []Step) {
	for i, step := range steps {
		free := slices.Index(s.jobs, nil)
		if free < 0 || s.isBusyWith(func(busy Step) bool { return !busy.IsPlan || !step.IsPlan }) {
			return
		}
		carried := s.carriedIn(step.List)
		if len(carried) > 0 && s.isBusyWith(func(busy Step) bool { return busy.List == step.List }) {
			continue
		}
		share, canStart := s.nextShare(len(steps) - i)
		if !canStart {
			return
		}
		t := s.tallies[step.ID]
		t.started++
		s.tallies[step.ID] = t
		s.followers[step.ID] = len(carried) > 0
		order := Order{
			Step: step, Number: t.started, Job: free, Agent: s.roster.choose(s.clock.now(), s.isLastTry(t), t.lastAgent),
			Last: s.Last[step.ID], Carried: carried, MustPass: s.mustPass[step.ID], BudgetUSD: share,
		}
		ctx, cancel := context.WithCancelCause(ctx)
		s.jobs[free] = &job{Order: order, hasWholeBudget: share == s.budget.left(), cancel: cancel}
		go func() {
			result, err := s.worker.Attempt(ctx, order)
			s.finished <- finished{free, result, err}
		}()
	}
}

// isDone reports whether every step that the run was to do is complete. It checks each skipped step too, since the
// plans as a whole may count as done once later work has gone past an open step.
func (s *Scheduler) isDone() bool {
	if !s.position.Done {
		return false
	}
	for _, skipped := range s.skipped {
		if !s.worker.IsComplete(skipped.Step) {
			return false
		}
	}
	return true
}

// End returns the last event of a run. The failure is the error that ended it, if one did.
func (s *Scheduler) End(ctx context.Context, failure error) runlog.Event {
	e := runlog.Event{Kind: runlog.End, Plans: &s.position.Plans}
	switch {
	case failure != nil && s.isStopped(ctx):
		// Ctrl-C also ends the run's git processes, so it has probably caused the error.
		e.Ending, e.Message = runlog.Stopped, "stopped, after an error: "+failure.Error()
	case failure != nil:
		e.Ending, e.Message = runlog.Broke, "ended by an error: "+failure.Error()
	case s.notDone != nil && !s.notDone.Is(gate.Interrupted):
		e.Ending, e.Message, e.Output = runlog.Left, "no step is open, but "+s.notDone.Reason, s.notDone.Output
	case s.notDone == nil && s.isDone():
		e.Ending, e.Message = runlog.Done, "all done"
	case ctx.Err() != nil:
		e.Ending, e.Message = runlog.Stopped, "stopped: "+context.Cause(ctx).Error()
	case s.isStopped(ctx):
		e.Ending, e.Message = runlog.Stopped, "stopped by "+s.orders.stoppedBy
	case len(s.skipped) > 0:
		e.Ending, e.Message = runlog.Left, "nothing more that an agent can do"
	default:
		e.Ending, e.Message = runlog.Left, "no step is ready; next would be: "+s.position.Next
	}
	return e
}
