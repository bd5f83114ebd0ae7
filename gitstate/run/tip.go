package run

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
)

// notePassed notes a commit of the user's branch that the checks have passed on.
func (r *run) notePassed(commit git.ID) { r.passed.Store(&commit) }

func (r *run) hasEverPassed() bool { return len(r.Checks) == 0 || r.passed.Load() != nil }

// checkTip runs the checks on the user's branch, unless they have passed on the
// same code. It returns why they fail, if they do. No attempt may be under way.
func (r *run) checkTip(ctx context.Context, state []string) (*objection, error) {
	for try := 0; try < maxCollections && len(r.Checks) > 0; try++ { // a check may commit
		tip, err := r.tree.Head()
		if err != nil {
			return nil, err
		}
		if passed, err := r.hasPassed(tip, state); passed || err != nil {
			return nil, err
		}
		objected, err := r.checkCommit(ctx, tip)
		if objected != nil || err != nil {
			r.red = objected
			return objected, err
		}
		r.notePassed(tip)
	}
	return nil, nil
}

// hasPassed reports whether a commit has the code that the checks last passed on.
func (r *run) hasPassed(commit git.ID, state []string) (bool, error) {
	passed := r.passed.Load()
	if passed == nil {
		return false, nil
	}
	since, err := r.tree.Diff(*passed, commit)
	return !changesCode(since, state...), err
}

// recheckTip runs the checks on the user's branch once more, between other jobs'.
func (r *run) recheckTip(ctx context.Context, state []string) (*objection, error) {
	r.landingTurn.Lock()
	defer r.landingTurn.Unlock()
	tip, err := r.tree.Head()
	if err != nil || len(r.Checks) == 0 {
		return nil, err
	}
	// Checks that failed at the start may be such that they pass only for a step.
	if r.red != nil {
		if passed, err := r.hasPassed(tip, state); passed || err != nil {
			return nil, err
		}
	}
	return r.checkCommit(ctx, tip)
}

// checkCommit runs the checks where attempts would, with no step.
func (r *run) checkCommit(ctx context.Context, tip git.ID) (objected *objection, err error) {
	r.tipChecks++
	a := r.newAttempt(order{number: r.tipChecks})
	if !a.inOwnCheckout() {
		if err := r.site.Home.save(a, opening); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, r.abandon(a)) }()
		if err := r.openWorktree(ctx, a, worktree.Position{Commit: tip}); err != nil {
			return nil, err
		}
	}
	if objected, err = r.runChecks(ctx, a, r.checksWith(nil)); objected != nil && objected.kind == checkFailed {
		objected.reason += "; see " + a.CheckLog
	}
	return objected, err
}

// watchBranch notes the open plans that others have taken off the user's branch
// since the run last moved it. The caller has the branchTurn.
func (r *run) watchBranch(tip git.ID) {
	since := r.lastOwn
	r.lastOwn = tip
	if since == "" || since == tip || !r.UsesWorktrees() {
		return
	}
	// Plans that cannot be read end the run when it next looks for a step.
	review, _ := r.project.Review(Step{}, since, tip)
	r.lost = append(r.lost, review.Dropped...)
}

// confirmDone returns why a scope with no open step is not done, if it is not.
func (r *run) confirmDone(ctx context.Context, state []string) (*objection, error) {
	r.branchTurn.Lock()
	tip, err := r.tree.Head()
	r.watchBranch(tip)
	r.branchTurn.Unlock()
	if err != nil {
		return nil, err
	}
	if len(r.lost) > 0 {
		reason := fmt.Sprintf("a commit that the run did not land has removed %s; if that is right, run again", strings.Join(r.lost, ", "))
		return &objection{reason: reason}, nil
	}
	return r.checkTip(ctx, state)
}
