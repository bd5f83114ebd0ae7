package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// read opens the user's clone for one look. Others change it in between, and a
// night's objects would fill memory.
func (u *userBranch) read(look func(c state.View) error) error {
	c, err := state.OpenWithRoots(u.git.Top, u.roots)
	if err != nil {
		return err
	}
	defer c.Close()
	return c.View(look)
}

// tip returns the commit of the user's branch.
func (u *userBranch) tip() (git.ID, error) {
	if u.ontoTip != "" {
		return u.ontoTip, nil
	}
	if u.branch == "" {
		return u.detachedHead()
	}
	tip, err := u.git.BranchTip(u.branch)
	if err != nil {
		return "", err
	}
	if tip == "" {
		return "", fmt.Errorf("the branch %s is gone; make it again, or run on another", u.branch)
	}
	return tip, nil
}

func (u *userBranch) detachedHead() (git.ID, error) {
	own, err := u.git.Checkout()
	if err != nil {
		return "", err
	}
	if own.Branch != "" {
		return "", errors.New("the work is for a detached HEAD, which the checkout has left; run on a branch")
	}
	return own.Head, nil
}

// readTip gives a look the state of the user's branch.
func (u *userBranch) readTip(look func(c state.View, s *state.State) error) error {
	tip, err := u.tip()
	if err != nil {
		return err
	}
	return u.read(func(c state.View) error {
		s, err := u.stateAt(c, tip)
		if err != nil {
			return err
		}
		return look(c, s)
	})
}

// stateAt derives the state of a commit, with the checkout's untracked plans.
func (s site) stateAt(c state.View, commit git.ID) (*state.State, error) {
	plans, err := s.untrackedPlans(c.Git, c.Git.Top, commit)
	if err != nil {
		return nil, err
	}
	return s.stateWith(c, commit, plans)
}

// stateWith derives the state of a commit, with a tree of untracked plans if there is one.
func (s site) stateWith(c state.View, id, plans git.ID) (*state.State, error) {
	if plans != "" {
		commit, err := c.Git.Commit(id)
		if err != nil {
			return nil, err
		}
		if id, err = commitWithPlans(c.Git, commit.Tree, plans, state.SettledMessage(id), id); err != nil {
			return nil, err
		}
	}
	return s.derive(c, id, nil)
}

// derive reads a commit as status would on the run's branch.
func (s site) derive(c state.View, id git.ID, made *state.Made) (*state.State, error) {
	commit, err := c.Git.Commit(id)
	if err != nil {
		return nil, err
	}
	request, err := c.AtCommit(s.project, commit)
	if err != nil {
		return nil, err
	}
	request.Made, request.Quick, request.Whole, request.Checkout = made, true, true, c.Checkout()
	request.Checkout.Branch = s.branch
	return c.State(request)
}

// standing takes the steps of a list with carried ones as they are after those.
// If they conflict with the user's branch, that list has no step.
func (r *run) standing(passOver map[string]bool, all []carried) (standing Standing, err error) {
	err = r.readTip(func(c state.View, s *state.State) error {
		p := s.Progress
		standing = Standing{
			Plans: runlog.Plans{Completed: p.Completed, Total: p.Total, Percent: p.Percent(), Lists: p.OfLists},
			Done:  r.scope.isDone(s), Scope: r.scope.describe(s), Next: r.scope.next(s),
		}
		if standing.Steps, err = r.stepsOf(c, s, passOver); err != nil {
			return err
		}
		for _, list := range seq.Distinct(seq.Map(all, func(done carried) string { return done.Step.List })) {
			inList := func(step Step) bool { return step.List == list }
			next, err := r.stepsAfter(c, s, seq.Filter(all, func(done carried) bool { return inList(done.Step) }), passOver)
			if err != nil {
				return err
			}
			next = seq.Filter(next, func(step Step) bool { return inList(step) && step.IsPlan })
			standing.Steps = slices.Concat(next, slices.DeleteFunc(standing.Steps, inList))
		}
		return nil
	})
	return standing, err
}

// stepsAfter returns the steps that would be ready once some carried ones had landed.
func (r *run) stepsAfter(c state.View, before *state.State, done []carried, passOver map[string]bool) ([]Step, error) {
	top, err := r.stack(c.Git, before.Commit.ID, done)
	if isConflict(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	commit, err := c.Git.Commit(top)
	if err != nil {
		return nil, err
	}
	after, err := r.stateAfter(c, before, commit.Tree, "", idsOf(done))
	if err != nil {
		return nil, err
	}
	return r.stepsOf(c, after, passOver)
}

// stateAfter derives what a state would become by a commit that has a tree and
// untracked plans, and declares some successes.
func (u *userBranch) stateAfter(c state.View, before *state.State, tree, plans git.ID, successes []string) (*state.State, error) {
	message := history.Message{Subject: "Try the work", Trailers: u.successTrailers(successes)}
	id, err := commitWithPlans(c.Git, tree, plans, message.String(), before.Commit.ID)
	if err != nil {
		return nil, err
	}
	return u.derive(c, id, &state.Made{})
}

func (r *run) stepsOf(c state.View, s *state.State, passOver map[string]bool) (steps []Step, err error) {
	holders, notes := r.holders(c.Git), s.Log.Notes()
	for _, next := range r.scope.steps(s, passOver) {
		step := stepFor(s, next)
		step.Holder = holders(step.ID)
		if question, open := notes.Open(step.ID); open {
			step.Person = question.Reason()
		}
		if slices.Contains(r.uncommitted, step.ID) && !slices.ContainsFunc(notes.About(step.ID), isRejection) {
			step.Person = "it is complete in your checkout, but not on " + r.target() + "; bring that there, or undo it"
		}
		if r.PlanChecks {
			if step.Checks, err = s.Plans.Checks(next.Plan); err != nil {
				return nil, err
			}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// isComplete reports whether the user's branch has a step complete.
func (r *run) isComplete(step Step) bool {
	var complete bool
	err := r.readTip(func(_ state.View, s *state.State) error {
		complete = isCompleteIn(s, step)
		return nil
	})
	return err == nil && complete // the next look for a step reports the error
}
