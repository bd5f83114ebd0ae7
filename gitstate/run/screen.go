package run

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// An asideStep is one that is passed over.
type asideStep struct {
	Step
	// behind is the step that a carried one has waited for in vain.
	behind string
}

// look returns the steps that an agent can start on, and sets aside the others.
func (s *scheduler) look() ([]Step, error) {
	for {
		passOver := map[string]bool{}
		for task := range s.aside {
			passOver[task] = true
		}
		standing, err := s.standing(passOver, s.carried)
		if err != nil {
			return nil, err
		}
		if standing.Plans != s.now.Plans {
			s.emit(runlog.Event{Kind: runlog.Position, Plans: &standing.Plans})
		}
		s.now = standing
		steps := slices.DeleteFunc(slices.Clone(standing.Steps), func(step Step) bool {
			return passOver[step.ID] || s.isBusyWith(func(busy Step) bool { return busy.ID == step.ID })
		})
		for _, step := range steps {
			s.screen(step)
		}
		if len(s.aside) == len(passOver) && !s.dropStranded(steps) {
			return steps, nil
		}
	}
}

// screen sets a step aside if it is not for an agent of this run.
func (s *scheduler) screen(step Step) {
	if counted, ok := s.inherited[step.List]; ok && s.tallies[step.ID].started == 0 {
		s.tallies[step.ID] = tally{counted: counted}
		delete(s.inherited, step.List)
	}
	switch parked := s.parks(s.tallies[step.ID]); {
	case s.steer.passedOver[step.ID]:
		s.setAside(step, runlog.Parked, passedOver)
	case step.Person != "":
		s.setAside(step, runlog.NeedsPerson, step.Person)
	case parked != "":
		s.park(step, parked)
	case step.Holder != "" && (len(s.jobs) > 1 || step.Holder != s.self):
		s.setAside(step, runlog.Claimed, "by "+step.Holder+"; if that agent is gone, see `gsd-state work release --force`")
	}
}

func (s *scheduler) park(step Step, why string) {
	if last := s.last[step.ID]; last.Kind.IsStrike() {
		why += ": " + last.Message
	}
	s.setAside(step, runlog.Parked, why)
}

func (s *scheduler) setAside(step Step, kind runlog.Kind, why string) {
	s.aside[step.ID] = asideStep{Step: step}
	last := s.last[step.ID]
	s.emit(runlog.Event{Kind: kind, Task: step.ID, Title: step.Title, Message: why, Log: last.Log, CheckLog: last.CheckLog, Branches: s.branchesOf(step)})
	if s.followers[step.ID] {
		delete(s.followers, step.ID)
		s.parkCarried(step)
	}
}
