package run

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A carried step is complete in its workspace, and meant to leave the checks red.
// The next step of its list starts from there, and they land together.
type carried struct {
	Step Step
	work work
	// Event ended its attempt.
	Event runlog.Event
}

func (s *scheduler) carriedIn(list string) []carried {
	return slices.DeleteFunc(slices.Clone(s.carried), func(c carried) bool { return c.Step.List != list })
}

func idsOf(steps []carried) []string {
	return seq.Map(steps, func(c carried) string { return c.Step.ID })
}

// takeCarried removes the carried steps of a list, and returns them.
func (s *scheduler) takeCarried(list string) []carried {
	taken := s.carriedIn(list)
	s.carried = slices.DeleteFunc(s.carried, func(c carried) bool { return c.Step.List == list })
	return taken
}

// parkCarried sets aside the steps whose checks a step has not made pass.
func (s *scheduler) parkCarried(behind Step) {
	for _, c := range s.takeCarried(behind.List) {
		s.setAside(c.Step, runlog.Parked, "it leaves the checks failing, and lands only with "+behind.ID)
		s.aside[c.Step.ID] = asideStep{c.Step, behind.ID}
	}
}

// dropStranded ends the wait of the carried steps that no step follows, and
// reports whether there were any. Those must now pass the checks themselves.
func (s *scheduler) dropStranded(ready []Step) (dropped bool) {
	for _, c := range slices.Clone(s.carried) {
		follows := func(step Step) bool { return step.List == c.Step.List }
		if slices.ContainsFunc(ready, follows) || s.isBusyWith(follows) {
			continue
		}
		for _, c := range s.takeCarried(c.Step.List) {
			c.Event.Kind, c.Event.Message = runlog.Failure, "it leaves the checks failing, and no later step can go on from its branch"
			s.last[c.Step.ID], s.stranded[c.Step.ID], dropped = c.Event, true, true
			s.emit(runlog.Event{Kind: runlog.Note, Task: c.Step.ID, Message: c.Event.Message})
		}
	}
	return dropped
}
