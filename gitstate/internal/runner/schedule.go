package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// A scheduler decides which step each job works on. One goroutine uses it.
type scheduler struct {
	*run
	standing Standing
	tallies  map[string]tally
	// aside are the steps that are passed over for the rest of the run.
	aside map[string]Step
	// slots has the step of each job that is at work or pausing.
	slots []*Step
	// attempts counts those of all steps.
	attempts int

	finished chan finished
	// closing is closed once no more attempts start.
	closing chan struct{}
}

// finished is what a job reports after an attempt and its pause.
type finished struct {
	slot  int
	tally tally
	event runlog.Event
	// person says why the step now needs one.
	person string
	err    error
}

func newScheduler(r *run) *scheduler {
	return &scheduler{
		run: r, tallies: map[string]tally{}, aside: map[string]Step{}, slots: make([]*Step, r.Jobs),
		finished: make(chan finished), closing: make(chan struct{}),
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (s *scheduler) isStopped(ctx context.Context) bool { return ctx.Err() != nil || isClosed(s.Drain) }

func (s *scheduler) isBusyWith(wanted func(Step) bool) bool {
	return slices.ContainsFunc(s.slots, func(step *Step) bool { return step != nil && wanted(*step) })
}

func (s *scheduler) isBusy() bool { return s.isBusyWith(func(Step) bool { return true }) }

// work keeps the jobs busy. After an error it lets the attempts end that are
// under way, as after a Ctrl-C.
func (s *scheduler) work(ctx context.Context) (failure error) {
	drain := s.Drain
	for {
		var steps []Step
		if failure == nil {
			steps, failure = s.look()
		}
		if failure == nil && !s.isStopped(ctx) {
			s.start(ctx, steps)
		} else if !isClosed(s.closing) {
			close(s.closing)
		}
		if !s.isBusy() {
			return failure
		}
		select {
		case f := <-s.finished:
			failure = errors.Join(failure, s.take(f))
		case <-drain:
			drain = nil
			s.emit(runlog.Event{Kind: runlog.Stopping, Message: "no more attempts will start; interrupt again to end those under way"})
		}
	}
}

// look returns the steps that an agent can start on, and sets aside the others.
func (s *scheduler) look() ([]Step, error) {
	for {
		passOver := map[string]bool{}
		for task := range s.aside {
			passOver[task] = true
		}
		standing, err := s.project.Standing(passOver)
		if err != nil {
			return nil, err
		}
		if standing.Plans != s.standing.Plans {
			s.emit(runlog.Event{Kind: runlog.Position, Plans: &standing.Plans})
		}
		s.standing = standing
		steps := slices.DeleteFunc(standing.Steps, func(step Step) bool {
			return passOver[step.ID] || s.isBusyWith(func(busy Step) bool { return busy.ID == step.ID })
		})
		for _, step := range steps {
			s.screen(step)
		}
		if len(s.aside) == len(passOver) {
			return steps, nil
		}
	}
}

// screen sets a step aside if it is not for an agent of this run.
func (s *scheduler) screen(step Step) {
	switch parked := s.parks(s.tallies[step.ID]); {
	case step.Person != "":
		s.setAside(step, runlog.NeedsPerson, step.Person)
	case parked != "" && s.last[step.ID].Kind.IsStrike():
		s.setAside(step, runlog.Parked, parked+": "+s.last[step.ID].Message)
	case parked != "":
		s.setAside(step, runlog.Parked, parked)
	case step.Holder != "" && (s.Jobs > 1 || step.Holder != os.Getenv(board.AgentVariable)):
		s.setAside(step, runlog.Claimed, "by "+step.Holder+"; if that agent is gone, see `gsd-state work release --force`")
	}
}

func (s *scheduler) setAside(step Step, kind runlog.Kind, why string) {
	s.aside[step.ID] = step
	last := s.last[step.ID]
	branches, _ := s.tree.Branches(s.branchPrefix(step)) // only for show
	s.emit(runlog.Event{Kind: kind, Task: step.ID, Title: step.Title, Message: why, Log: last.Log, CheckLog: last.CheckLog, Branches: branches})
}

// start gives steps to the free jobs. Planning and verifying run alone.
func (s *scheduler) start(ctx context.Context, steps []Step) {
	for _, step := range steps {
		slot := slices.Index(s.slots, nil)
		if slot < 0 || s.isBusyWith(func(busy Step) bool { return !busy.IsPlan || !step.IsPlan }) {
			return
		}
		s.slots[slot] = &step
		s.attempts++
		t := s.tallies[step.ID]
		t.started++
		a := &attempt{
			ID:     fmt.Sprintf("%s-%04d", filepath.Base(s.journal.Dir), s.attempts),
			Number: t.started, Step: step, Agent: s.agentName(slot), Began: time.Now(),
		}
		last := s.last[step.ID]
		go func() { s.finished <- s.job(ctx, a, last, finished{slot: slot, tally: t}) }()
	}
}

// job makes an attempt, and keeps its slot through the pause after it, so that
// a limit is not met again at another step.
func (s *scheduler) job(ctx context.Context, a *attempt, last runlog.Event, f finished) finished {
	f.event, f.err = s.attempt(ctx, a, last)
	if f.err != nil || !f.event.Kind.IsOutcome() || ctx.Err() != nil {
		return f
	}
	f.tally, f.person = f.tally.after(f.event.Kind), a.Verdict.Person
	pause := s.pause(f.tally)
	if pause == 0 || f.person != "" || isClosed(s.closing) {
		return f
	}
	event := a.event(runlog.Pause, "after a failure")
	if f.event.Kind == runlog.Wait {
		event.Message = "for a limit"
	}
	event.Seconds = pause.Seconds()
	s.emit(event)
	select {
	case <-time.After(pause):
	case <-s.closing:
	case <-ctx.Done():
	}
	return f
}

func (s *scheduler) take(f finished) error {
	step := *s.slots[f.slot]
	s.slots[f.slot] = nil
	s.tallies[step.ID] = f.tally
	s.remember(f.event)
	switch {
	case f.err != nil:
	case f.event.Kind == runlog.Claimed:
		s.setAside(step, runlog.Claimed, f.event.Message)
	case f.person != "":
		s.setAside(step, runlog.NeedsPerson, f.person)
	}
	return f.err
}

// end returns the last event of a run.
func (s *scheduler) end(ctx context.Context, failure error) runlog.Event {
	e := runlog.Event{Kind: runlog.End, Plans: &s.standing.Plans}
	switch {
	case failure != nil && s.isStopped(ctx):
		// A Ctrl-C also reaches a git process that is reading for us.
		e.Ending, e.Message = runlog.Stopped, "stopped, after an error: "+failure.Error()
	case failure != nil:
		e.Ending, e.Message = runlog.Broke, "ended by an error: "+failure.Error()
	case s.standing.Done && !s.leftAny():
		e.Ending, e.Message = runlog.Done, "all done"
	case ctx.Err() != nil:
		e.Ending, e.Message = runlog.Stopped, "stopped: "+context.Cause(ctx).Error()
	case s.isStopped(ctx):
		e.Ending, e.Message = runlog.Stopped, "stopped by an interrupt"
	case len(s.aside) > 0:
		e.Ending, e.Message = runlog.Left, "nothing more that an agent can do"
	default:
		e.Ending, e.Message = runlog.Left, "no step is ready; next would be: "+s.standing.Next
	}
	return e
}

// leftAny reports whether a step that was set aside is still not complete. The
// project may count as done once later work has passed such a step by.
func (s *scheduler) leftAny() bool {
	for _, step := range s.aside {
		if review, err := s.project.Review(step, ""); err != nil || !review.Complete {
			return true
		}
	}
	return false
}
