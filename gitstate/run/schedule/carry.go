package schedule

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Carried step is complete, but meant to leave the checks failing, as a test written before
// its code does. The next step of its list starts from its commits, and the two land together.
type Carried struct {
	Step Step
	// Event is the one that ended its attempt.
	Event runlog.Event
}

// Task returns the step's id.
func (c Carried) Task() string { return c.Step.ID }

func (s *Scheduler) carriedIn(list string) []Carried {
	return seq.Filter(s.carried, func(c Carried) bool { return c.Step.List == list })
}

func (s *Scheduler) forgetCarried(steps []Carried) {
	tasks := seq.Map(steps, Carried.Task)
	s.carried = seq.Filter(s.carried, func(c Carried) bool { return !slices.Contains(tasks, c.Task()) })
}

// takeCarried forgets the carried steps of a list, and returns them.
func (s *Scheduler) takeCarried(list string) []Carried {
	taken := s.carriedIn(list)
	s.forgetCarried(taken)
	return taken
}

// parkCarried gives up on the carried steps in the given step's list, since they could only have landed with it.
func (s *Scheduler) parkCarried(follower Step) {
	for _, c := range s.takeCarried(follower.List) {
		s.skip(c.Step, runlog.Parked, "it leaves the checks failing, and lands only with "+follower.ID)
		s.skipped[c.Task()] = skippedStep{c.Step, follower.ID}
	}
}

// dropStranded reopens the carried steps whose list has no ready or running step left to land with. Their next
// attempts must pass the checks. It reports whether there were any.
func (s *Scheduler) dropStranded(ready []Step) (dropped bool) {
	for _, list := range seq.Map(s.carried, func(c Carried) string { return c.Step.List }) {
		follows := func(step Step) bool { return step.List == list }
		if slices.ContainsFunc(ready, follows) || s.isBusyWith(follows) {
			continue
		}
		for _, c := range s.takeCarried(list) {
			c.Event.Kind, c.Event.Message = runlog.Failure, "it leaves the checks failing, and no later step can go on from its branch"
			s.Last[c.Task()] = c.Event
			s.mustPass[c.Task()] = true
			s.worker.Emit(runlog.Event{Kind: runlog.Note, Task: c.Task(), Message: c.Event.Message})
			dropped = true
		}
	}
	return dropped
}
