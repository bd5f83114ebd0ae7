package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A worker does what a scheduler decides on.
type worker interface {
	// standing is that of the user's branch, with the carried steps as complete.
	standing(passOver map[string]bool, carried []carried) (Standing, error)
	// attempt has an agent work on a step, and takes that through the gate. Its
	// result has no event if the context ended before the agent started.
	attempt(ctx context.Context, o order) (result, error)
	// firstCheck, checkTip and confirmDone say why the user's branch is not sound, or not done.
	firstCheck(ctx context.Context) (*objection, error)
	checkTip(ctx context.Context) (*objection, error)
	confirmDone(ctx context.Context) (*objection, error)
	hasEverPassed() bool
	isComplete(step Step) bool
	branchesOf(step Step) []string
	emit(e runlog.Event)
}

// A Clock lets a scheduler wait.
type Clock interface {
	Now() time.Time
	After(d time.Duration) <-chan time.Time
}

type wallClock struct{}

func (wallClock) Now() time.Time                         { return time.Now() }
func (wallClock) After(d time.Duration) <-chan time.Time { return time.After(d) }

// An order asks for one attempt.
type order struct {
	step Step
	// number counts the run's attempts at the step, and slot is the job that makes it.
	number, slot int
	// program is the index of its agent.
	program int
	// last is the step's last attempt, in this run or an earlier one.
	last    runlog.Event
	carried []carried
	// mustPass keeps the step from being carried itself.
	mustPass bool
	// budget is its share of the run's, if that has one.
	budget float64
}

// A result is how an attempt ended.
type result struct {
	event   runlog.Event
	verdict verdict
	// work is the step's, if it has not landed.
	work work
	// isRecovered is set if it was a killed run's attempt, which counts against no step.
	isRecovered bool
}

// A job is at work on a step, or pausing after that.
type job struct {
	step    Step
	carried []carried
	share   share
	program int
	cancel  context.CancelCauseFunc
}

// finished is what a job reports after an attempt, and again after its pause.
type finished struct {
	slot int
	result
	err error
}

// A scheduler decides which step each job works on. One goroutine uses it.
type scheduler struct {
	worker
	Bounds
	clock Clock
	// self is the name under which the user may have claimed a step for this run.
	self   string
	steer  steering
	roster roster

	now     Standing
	tallies map[string]tally
	// last is each step's last attempt that is worth telling the next of.
	last map[string]runlog.Event
	// inherited counts, by list, the attempts at a step that was just split or
	// reworded. They go to the next, or an agent could do that without end.
	inherited map[string]int
	// aside are the steps that are passed over.
	aside   map[string]asideStep
	carried []carried
	// followers are the steps whose last attempt started from carried ones, and
	// stranded those that have been carried in vain.
	followers, stranded map[string]bool
	// jobs has nil for each that is free.
	jobs     []*job
	finished chan finished
	// hasBegun is set once the checks have been tried, and undone is why a scope
	// with no open step is not done.
	hasBegun bool
	undone   *objection
	spent    runlog.Usage
	// isBudgetTight is set once a share of the budget was too little for an attempt.
	isBudgetTight bool
	lastDeath     death
	// rechecks counts those of the user's branch since the last landing.
	rechecks int
}

func newScheduler(w worker, clock Clock, jobs int, bounds Bounds, last map[string]runlog.Event) *scheduler {
	return &scheduler{
		worker: w, Bounds: bounds, clock: clock, roster: newRoster(nil), last: last, tallies: map[string]tally{}, aside: map[string]asideStep{}, inherited: map[string]int{},
		followers: map[string]bool{}, stranded: map[string]bool{},
		jobs: make([]*job, jobs), finished: make(chan finished), steer: steering{passedOver: map[string]bool{}, closing: make(chan struct{})},
	}
}

func (s *scheduler) isBusyWith(wanted func(Step) bool) bool {
	return slices.ContainsFunc(s.jobs, func(j *job) bool { return j != nil && wanted(j.step) })
}

func (s *scheduler) isBusy() bool { return s.isBusyWith(func(Step) bool { return true }) }

// work keeps the jobs busy, and returns the run's last event. After an error it
// lets the attempts end that are under way, as after a Ctrl-C. The context must
// be the one that steer.cancel ends.
func (s *scheduler) work(ctx context.Context) (end runlog.Event, failure error) {
	for {
		s.obey()
		if failure == nil {
			failure = s.advance(ctx)
		}
		if failure != nil || s.isStopped(ctx) {
			s.steer.close()
		}
		if !s.isBusy() {
			break
		}
		if f, ok := await(s, s.finished); ok {
			failure = joinOnce(failure, s.take(ctx, f))
		}
	}
	if failure != nil || !s.isDone() {
		return s.end(ctx, failure), failure
	}
	return s.finish(ctx)
}

// joinOnce keeps jobs that meet the same trouble from each saying so.
func joinOnce(first, later error) error {
	if fmt.Sprint(first) == fmt.Sprint(later) {
		return first
	}
	return errors.Join(first, later)
}

// finish checks a scope that has no open step. The user may reopen or add one meanwhile.
func (s *scheduler) finish(ctx context.Context) (runlog.Event, error) {
	var err error
	if s.undone, err = s.checkMeanwhile(ctx, s.confirmDone); err != nil {
		return s.end(ctx, err), err
	}
	steps, err := s.look()
	if err != nil {
		return s.end(ctx, err), err
	}
	if len(steps) > 0 && s.undone == nil && !s.isStopped(ctx) {
		return s.work(ctx)
	}
	return s.end(ctx, nil), nil
}

// advance starts what can be started.
func (s *scheduler) advance(ctx context.Context) error {
	if !slices.Contains(s.jobs, nil) {
		return nil
	}
	steps, err := s.look()
	if err != nil {
		return err
	}
	if len(steps) == 0 || s.isStopped(ctx) {
		return nil
	}
	if s.isSpent() {
		s.stopForBudget()
		return nil
	}
	if !s.hasBegun {
		if err := s.begin(ctx, steps); err != nil {
			return err
		}
		return s.advance(ctx) // much may have happened during the checks
	}
	s.start(ctx, steps)
	return nil
}

// begin tries the checks before the first agent. The run goes on if they fail,
// since the first task may bring them.
func (s *scheduler) begin(ctx context.Context, steps []Step) error {
	s.hasBegun = true
	s.emit(runlog.Event{Kind: runlog.Scope, Message: s.now.Scope})
	if len(s.jobs) > 1 && (len(steps) == 1 || !steps[0].IsPlan) {
		s.emit(runlog.Event{Kind: runlog.Note, Message: fmt.Sprintf("--jobs %d has nothing to do side by side for now: only %s is ready", len(s.jobs), steps[0].ID)})
	}
	red, err := s.checkMeanwhile(ctx, s.firstCheck)
	if red != nil && red.kind != unchecked {
		s.emit(runlog.Event{Kind: runlog.Note, Message: "before any work, " + red.reason, Output: red.output})
	}
	return err
}

// start gives steps to the free jobs. Planning and verifying run alone, and so
// does, within its list, a step that starts from carried ones.
func (s *scheduler) start(ctx context.Context, steps []Step) {
	for i, step := range steps {
		slot := slices.Index(s.jobs, nil)
		if slot < 0 || s.isBusyWith(func(busy Step) bool { return !busy.IsPlan || !step.IsPlan }) {
			return
		}
		carried := s.carriedIn(step.List)
		if len(carried) > 0 && s.isBusyWith(func(busy Step) bool { return busy.List == step.List }) {
			continue
		}
		share, isFree := s.nextShare(len(steps) - i)
		if !isFree {
			return
		}
		t := s.tallies[step.ID]
		t.started++
		s.tallies[step.ID], s.followers[step.ID] = t, len(carried) > 0
		program := s.roster.choose(s.clock.Now(), s.isLastTry(t), t.lastProgram)
		o := order{step: step, number: t.started, slot: slot, program: program, last: s.last[step.ID], carried: carried, mustPass: s.stranded[step.ID], budget: share.usd}
		ctx, cancel := context.WithCancelCause(ctx)
		s.jobs[slot] = &job{step, carried, share, program, cancel}
		go func() {
			result, err := s.attempt(ctx, o)
			s.finished <- finished{slot, result, err}
		}()
	}
}

// take acts on what a job reports.
func (s *scheduler) take(ctx context.Context, f finished) error {
	ended := s.jobs[f.slot]
	step := ended.step
	ended.cancel(nil)
	s.jobs[f.slot] = nil
	remember(s.last, f.event)
	s.spent = s.spent.Plus(f.event.Usage)
	switch {
	case f.err != nil:
		return f.err
	case f.event.Kind.IsLeft():
		s.setAside(step, f.event.Kind, f.event.Message)
	case f.event.Kind == runlog.Carried:
		s.carried = append(s.carried, carried{step, f.work, f.event})
	case !f.event.Kind.IsOutcome() || ctx.Err() != nil:
	case f.event.Kind == runlog.Halted:
		return s.halt(f.verdict.Trouble, ended)
	default:
		if f.verdict.Landed {
			s.rechecks = 0
			// One that the agent has reopened is a step like any other again.
			s.carried = slices.DeleteFunc(s.carried, func(c carried) bool {
				return slices.ContainsFunc(ended.carried, func(own carried) bool { return own.Step.ID == c.Step.ID })
			})
		}
		return s.count(ctx, ended, f)
	}
	return nil
}

// count adds an outcome to its step's tally, and acts on that.
func (s *scheduler) count(ctx context.Context, ended *job, f finished) error {
	step := ended.step
	t := s.tallies[step.ID].after(f.event.Kind)
	t.lastProgram = ended.program
	s.roster[ended.program].count(f.event.Kind)
	if f.isRecovered {
		t = tally{started: t.started - 1}
	}
	s.tallies[step.ID] = t
	parked := s.parks(t)
	if err := s.compareDeaths(ended, f.verdict, parked); err != nil {
		return err
	}
	switch {
	case f.verdict.Replaced:
		s.inherited[step.List] = t.counted
	case f.verdict.Person != "":
		s.setAside(step, runlog.NeedsPerson, f.verdict.Person)
	case parked != "" && f.verdict.CheckFailed && !s.hasEverPassed():
		// Every other step would fare the same.
		s.park(step, parked)
		return fmt.Errorf("no commit has passed the checks, not even before the run: %s; mend that, and run again", f.event.Message)
	case s.isStopped(ctx) || s.isSpent() || s.steer.passedOver[step.ID]:
	case parked != "" && f.verdict.CheckFailed:
		return s.suspectTip(ctx, step)
	default:
		s.startPause(ctx, ended, f, t)
	}
	return nil
}

// maxRechecks keeps a row of hard steps from running the checks twice for each.
const maxRechecks = 2

// suspectTip ends the run if the checks for which a step would be parked fail without
// its work too, as after a person's commit or with a database down.
func (s *scheduler) suspectTip(ctx context.Context, step Step) error {
	s.rechecks++
	if s.rechecks > maxRechecks || s.isComplete(step) {
		return nil
	}
	red, err := s.checkMeanwhile(ctx, s.checkTip)
	if err != nil {
		return err
	}
	if red == nil || red.kind == unchecked {
		return nil
	}
	return fmt.Errorf("even without the work on %s, %s; mend that on your branch, and run again", step.ID, red.reason)
}

// startPause keeps a job's slot for a while, so that a limit is not met again
// at another step.
func (s *scheduler) startPause(ctx context.Context, ended *job, f finished, t tally) {
	step := ended.step
	pause, why := s.pauseAfter(t, f.verdict.Trouble)
	if f.event.Kind == runlog.Wait && s.roster.hasOther(ended.program) {
		pause, why = s.handOver(ended.program, f.verdict.Trouble)
	}
	if pause <= 0 {
		return
	}
	event := runlog.Event{
		Kind: runlog.Pause, Task: step.ID, Title: step.Title, Attempt: f.event.Attempt, Agent: f.event.Agent,
		Message: why, Seconds: pause.Seconds(),
	}
	s.emit(event)
	ctx, cancel := context.WithCancelCause(ctx)
	s.jobs[f.slot] = &job{step: step, cancel: cancel}
	over := s.clock.After(pause)
	go func() {
		select {
		case <-over:
		case <-s.steer.closing:
		case <-ctx.Done():
		}
		s.finished <- finished{slot: f.slot}
	}()
}

// remember notes how an attempt went, for the next at its step.
func remember(last map[string]runlog.Event, e runlog.Event) {
	if e.Kind == runlog.Success || e.Kind == runlog.Carried {
		delete(last, e.Task)
	} else if e.Kind.IsOutcome() && e.Kind != runlog.Wait && e.Kind != runlog.Halted {
		last[e.Task] = e
	}
}
