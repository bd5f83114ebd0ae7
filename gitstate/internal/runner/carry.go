package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/internal/runlog"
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

// dropCarried sets aside the carried steps of a list, whose checks the step
// behind them has not made pass.
func (s *scheduler) dropCarried(list, behind string) {
	dropped := s.carriedIn(list)
	s.carried = slices.DeleteFunc(s.carried, func(c carried) bool { return c.Step.List == list })
	why := "it leaves the checks failing, and no step after it can go on from its branch"
	if behind != "" {
		why = "it leaves the checks failing, and lands only with " + behind
	}
	for _, c := range dropped {
		s.setAside(c.Step, runlog.Parked, why)
		s.aside[c.Step.ID] = asideStep{c.Step, behind}
	}
}

// dropStranded drops the carried steps that no step follows.
func (s *scheduler) dropStranded(ready []Step) {
	for _, c := range slices.Clone(s.carried) {
		follows := func(step Step) bool { return step.List == c.Step.List }
		if !slices.ContainsFunc(ready, follows) && !s.isBusyWith(follows) {
			s.dropCarried(c.Step.List, "")
		}
	}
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
