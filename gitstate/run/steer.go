package run

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

const passedOver = "passed over by `gsd-state stop`"

// steering is how a scheduler is told what to do, and what it has been told.
type steering struct {
	// commands returns those that have come, and poll says when to ask. Both may be nil.
	commands func() []Command
	poll     <-chan time.Time
	// drain is closed at the first Ctrl-C.
	drain <-chan struct{}

	// stoppedBy says why no more attempts are to start.
	stoppedBy string
	// passedOver are the steps that the user wants left alone.
	passedOver map[string]bool
	// closing is closed once no more attempts start, and cancel ends those under way.
	closing chan struct{}
	cancel  context.CancelCauseFunc
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (st *steering) close() {
	if !isClosed(st.closing) {
		close(st.closing)
	}
}

func (s *scheduler) isStopped(ctx context.Context) bool {
	return ctx.Err() != nil || s.steer.stoppedBy != ""
}

// obey carries out the commands that have come, and reports whether there were any.
func (s *scheduler) obey() (obeyed bool) {
	if isClosed(s.steer.drain) {
		s.steer.drain, obeyed = nil, true
		s.stop("an interrupt", "interrupt again to end those under way")
	}
	if s.steer.commands == nil {
		return obeyed
	}
	for _, c := range s.steer.commands() {
		switch obeyed = true; c.Kind {
		case Stop:
			s.stop("`gsd-state stop`", "`gsd-state stop --now` ends those under way")
		case StopNow:
			s.steer.cancel(errors.New("`gsd-state stop --now` ended the run"))
		case PassOver:
			s.steer.passedOver[c.Task] = true
			s.interrupt(c.Task, errors.New(passedOver))
		case TakeUp:
			s.takeUp(c.Task)
		}
	}
	return obeyed
}

func (s *scheduler) stop(by, hint string) {
	if s.steer.stoppedBy == "" {
		s.steer.stoppedBy = by
		s.emit(runlog.Event{Kind: runlog.Stopping, Message: "no more attempts will start; " + hint})
	}
}

// interrupt ends the attempt or the pause at a step, if there is one.
func (s *scheduler) interrupt(task string, cause error) {
	for _, j := range s.jobs {
		if j != nil && j.step.ID == task {
			j.cancel(cause)
		}
	}
}

// takeUp gives a step a new start, and the carried steps that waited for it.
func (s *scheduler) takeUp(task string) {
	maps.DeleteFunc(s.aside, func(id string, left asideStep) bool { return id == task || left.behind == task })
	delete(s.steer.passedOver, task)
	s.tallies[task] = tally{started: s.tallies[task].started}
}

// await returns what a channel brings. It gives up once a command has been obeyed.
func await[T any](s *scheduler, done <-chan T) (value T, ok bool) {
	for {
		select {
		case value = <-done:
			return value, true
		case <-s.steer.poll:
		case <-s.steer.drain:
		}
		if s.obey() {
			return value, false
		}
	}
}

// meanwhile takes commands during something that may take long, such as the checks.
func (s *scheduler) meanwhile(do func() error) (err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = do()
	}()
	for over := false; !over; {
		_, over = await(s, done)
	}
	s.obey()
	return err
}

// checkMeanwhile is meanwhile for the checks of the user's branch.
func (s *scheduler) checkMeanwhile(ctx context.Context, check func(context.Context) (*objection, error)) (failure *objection, err error) {
	err = s.meanwhile(func() error {
		failure, err = check(ctx)
		return err
	})
	return failure, err
}
