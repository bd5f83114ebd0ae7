package run

import (
	"context"
	"errors"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A carried step is complete on its branch, and meant to leave the checks red.
// The next step of its list starts from there, and they land together.
type carried struct {
	Step   Step
	Branch string
	Tip    git.ID
	// Event ended its attempt.
	Event runlog.Event
}

func (s *scheduler) carriedIn(list string) []carried {
	return slices.DeleteFunc(slices.Clone(s.carried), func(c carried) bool { return c.Step.List != list })
}

func (s *scheduler) addCarried(step Step, event runlog.Event) error {
	c, err := s.carry(step, event)
	if err == nil {
		s.carried = append(s.carried, c)
	}
	return err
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

func (r *run) carry(step Step, event runlog.Event) (carried, error) {
	branch := r.branchPrefix(r.target, step) + workName
	tip, err := r.tree.Tip(branch)
	return carried{step, branch, tip, event}, err
}

// standing takes the steps of a list with carried ones from a merge of those.
// If they conflict with the user's branch, that list has no step.
func (r *run) standing(ctx context.Context, passOver map[string]bool, all []carried) (Standing, error) {
	if err := r.awaitUser(ctx, r.target); err != nil {
		return Standing{}, err
	}
	r.branchTurn.Lock()
	tip, err := r.tree.Head()
	r.branchTurn.Unlock()
	if err != nil {
		return Standing{}, err
	}
	standing, err := r.project.Standing(tip, passOver)
	views := map[string]git.ID{}
	for _, c := range all {
		view, seen := views[c.Step.List]
		if !seen {
			view = tip
		}
		if err == nil && view != "" {
			views[c.Step.List], err = r.tree.Merge(c.Tip, view, "Merge the carried steps")
		}
		if _, conflicts := errors.AsType[*worktree.Refusal](err); conflicts {
			err = nil
		}
	}
	for list, view := range views {
		var later Standing
		if err == nil && view != "" {
			later, err = r.project.Standing(view, passOver)
		}
		inList := func(step Step) bool { return step.List == list }
		next := slices.DeleteFunc(later.Steps, func(step Step) bool { return !inList(step) || !step.IsPlan })
		standing.Steps = slices.Concat(next, slices.DeleteFunc(standing.Steps, inList))
	}
	return standing, err
}
