package schedule

import (
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/seq"
)

type skippedStep struct {
	Step
	// parkedWith is set for a carried step. It is the id of the later step, now skipped, that this one was to land
	// with.
	parkedWith string
}

// ReadySteps returns the steps that an agent can start on, and skips those that need a person, are claimed or have
// failed too often. That may make another step the next, so it reads the plans until nothing changes.
func (s *Scheduler) ReadySteps() ([]Step, error) {
	for {
		skip := map[string]bool{}
		for task := range s.skipped {
			skip[task] = true
		}
		position, err := s.worker.Position(skip, s.carried)
		if err != nil {
			return nil, err
		}
		if position.Plans != s.position.Plans {
			s.worker.Emit(runlog.Event{Kind: runlog.Position, Plans: &position.Plans})
		}
		s.position = position
		steps := seq.Filter(position.Steps, func(step Step) bool {
			return !skip[step.ID] && !s.isBusyWith(func(busy Step) bool { return busy.ID == step.ID })
		})
		for _, step := range steps {
			s.inheritAttempts(step)
			s.skipIfUnavailable(step)
		}
		if len(s.skipped) == len(skip) && !s.dropStranded(steps) {
			return steps, nil
		}
	}
}

func (s *Scheduler) inheritAttempts(step Step) {
	if counted, ok := s.inherited[step.List]; ok && s.tallies[step.ID].started == 0 {
		s.tallies[step.ID] = tally{counted: counted}
		delete(s.inherited, step.List)
	}
}

func (s *Scheduler) skipIfUnavailable(step Step) {
	whyParked := s.whyParked(s.tallies[step.ID])
	switch {
	case s.orders.passOver[step.ID]:
		s.skip(step, runlog.Parked, passedOverReason)
	case step.Person != "":
		s.skip(step, runlog.NeedsPerson, step.Person)
	case whyParked != "":
		s.park(step, whyParked)
	case step.Holder != "" && (s.Jobs > 1 || step.Holder != s.Self):
		s.skip(step, runlog.Claimed, "by "+step.Holder+"; if that agent is gone, see `gsd-state work release --force`")
	}
}

func (s *Scheduler) park(step Step, why string) {
	if last := s.Last[step.ID]; last.Kind.IsStrike() {
		why += ": " + last.Message
	}
	s.skip(step, runlog.Parked, why)
}

func (s *Scheduler) skip(step Step, kind runlog.Kind, why string) {
	s.skipped[step.ID] = skippedStep{Step: step}
	last := s.Last[step.ID]
	s.worker.Emit(runlog.Event{
		Kind: kind, Task: step.ID, Title: step.Title, Message: why,
		Log: last.Log, CheckLog: last.CheckLog, Branches: s.worker.BranchesOf(step.ID),
	})
	if s.followers[step.ID] {
		delete(s.followers, step.ID)
		s.parkCarried(step)
	}
}
