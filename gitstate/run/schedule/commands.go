package schedule

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A Command steers a run from another process.
type Command struct {
	Kind CommandKind
	// Task is the step's id, for PassOver and TakeUp.
	Task string
}

// A CommandKind is what a Command asks of a run.
type CommandKind string

// The kinds of command.
const (
	// Stop lets the attempts under way finish, and starts no more.
	Stop CommandKind = "stop"
	// StopNow ends the attempts under way at once, and starts no more.
	StopNow CommandKind = "stop-now"
	// PassOver skips a step for the rest of the run.
	PassOver CommandKind = "pass-over"
	// TakeUp makes a skipped step eligible again, with its failures forgotten, as after an answer to its question.
	TakeUp CommandKind = "take-up"
)

const passedOverReason = "passed over by `gsd-state stop`"

// Controls are the ways in which a user steers a run. A dry run has none.
type Controls struct {
	// Commands returns the commands sent since its last call. The scheduler calls it at each tick of Poll.
	Commands func() []Command
	Poll     <-chan time.Time
	// Drain is closed at the first Ctrl-C.
	Drain <-chan struct{}
	// Cancel ends the attempts under way.
	Cancel context.CancelCauseFunc
}

// userOrders records the user's requests so far to stop the run, or to skip steps.
type userOrders struct {
	// stoppedBy names what stopped the run, such as "an interrupt". No attempt starts once it is set.
	stoppedBy string
	passOver  map[string]bool
	// closing is closed once no more attempts will start.
	closing chan struct{}
}

func (o *userOrders) endPauses() {
	if !isClosed(o.closing) {
		close(o.closing)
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

func (s *Scheduler) isStopped(ctx context.Context) bool {
	return ctx.Err() != nil || s.orders.stoppedBy != ""
}

// obey carries out the commands that have come, and reports whether there were any.
func (s *Scheduler) obey() bool {
	isInterrupted := isClosed(s.Drain)
	if isInterrupted {
		s.Drain = nil
		s.stop("an interrupt", "interrupt again to end those under way")
	}
	commands := s.Commands()
	for _, c := range commands {
		switch c.Kind {
		case Stop:
			s.stop("`gsd-state stop`", "`gsd-state stop --now` ends those under way")
		case StopNow:
			s.Cancel(errors.New("`gsd-state stop --now` ended the run"))
		case PassOver:
			s.passOver(c.Task)
		case TakeUp:
			s.takeUp(c.Task)
		}
	}
	return isInterrupted || len(commands) > 0
}

func (s *Scheduler) stop(by, hint string) {
	if s.orders.stoppedBy == "" {
		s.orders.stoppedBy = by
		s.worker.Emit(runlog.Event{Kind: runlog.Stopping, Message: "no more attempts will start; " + hint})
	}
}

// passOver skips a step for the rest of the run, and ends any attempt or pause at it.
func (s *Scheduler) passOver(task string) {
	s.orders.passOver[task] = true
	for _, j := range s.jobs {
		if j != nil && j.Step.ID == task {
			j.cancel(errors.New(passedOverReason))
		}
	}
}

// takeUp makes a skipped step eligible again with no failures, and any carried steps that waited for it.
func (s *Scheduler) takeUp(task string) {
	maps.DeleteFunc(s.skipped, func(id string, skipped skippedStep) bool { return id == task || skipped.parkedWith == task })
	delete(s.orders.passOver, task)
	s.tallies[task] = tally{started: s.tallies[task].started}
}

// await waits for a value from the channel. If a user's command comes first, it obeys that and returns false.
func await[T any](s *Scheduler, done <-chan T) (value T, ok bool) {
	for {
		select {
		case value = <-done:
			return value, true
		case <-s.Poll:
		case <-s.Drain:
		}
		if s.obey() {
			return value, false
		}
	}
}

// Meanwhile calls a function that may take long, and keeps obeying the user's commands until it returns.
func (s *Scheduler) Meanwhile(slow func() error) error {
	done := make(chan error)
	go func() { done <- slow() }()
	for {
		if err, ok := await(s, done); ok {
			s.obey()
			return err
		}
	}
}

func (s *Scheduler) checkMeanwhile(ctx context.Context, check func(context.Context) (*gate.Refusal, error)) (failure *gate.Refusal, err error) {
	err = s.Meanwhile(func() error {
		failure, err = check(ctx)
		return err
	})
	return failure, err
}
