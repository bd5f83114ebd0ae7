package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// A move takes the user's branch to a commit of the run's. It is saved first, so
// that the run after a crash can tell whether it has happened.
type move struct {
	// ID is the value of the commit's history.RunTrailer. For a person's command it is personsMove.
	ID       string
	From, To git.ID
	// Top is the working tree that moves with the branch, if one has it checked out.
	Top string
	// Verdict is set if it lands work, of which Work is the tip. Without one it
	// records the step's failures, or its first note.
	Verdict *verdict
	Work    git.ID
	// Carried are the steps that land with it, and their tips.
	Carried map[string]git.ID
	// Plans is for the user's untracked plans, and AgentsPlans what the workspace has.
	Plans       planUpdate
	AgentsPlans git.ID
}

// land moves the user's branch to work that has passed.
func (c *candidate) land(ctx context.Context, b built) error {
	a, landed := c.a, c.facts
	landed.landed = true
	m := &move{ID: a.ID, From: c.tip, To: b.commit, Verdict: new(judge(landed)), Work: c.work.tip(), Carried: map[string]git.ID{}}
	m.Plans, m.AgentsPlans = c.plans, c.agentsPlans
	for _, step := range a.carried {
		m.Carried[step.Step.ID] = step.work.tip()
	}
	if err := c.requirePlans(); err != nil {
		return err
	}
	a.Stage = moving
	err := c.moveBranch(ctx, a.record, m, b.Prepared)
	if inTheWay, ok := errors.AsType[*obstacle](err); ok {
		c.objection = &objection{kind: blocked, reason: inTheWay.Error() + "; the next run lands " + a.record.workBranch()}
		return nil
	} else if err != nil {
		return err
	}
	c.facts = landed
	if err := c.findOwnCheck(); err != nil {
		c.note(err.Error())
	}
	c.scope.settle(a.step.ID, c.review.parts)
	for _, id := range c.review.others {
		c.scope.settle(id, nil)
	}
	return nil
}

// requireTip returns errMoved unless the user's branch is at a commit.
func (u *userBranch) requireTip(commit git.ID) error {
	tip, err := u.tip()
	if err != nil {
		return err
	}
	if tip != commit {
		return errMoved
	}
	return nil
}

// requirePlans returns errMoved if the user has changed the untracked plans since they were merged.
func (c *candidate) requirePlans() error {
	now, err := git.Read(c.git, func(repo *git.Repo) (git.ID, error) { return c.untrackedPlans(repo, repo.Top, c.tip) })
	if err != nil {
		return err
	}
	if now != c.plans.From {
		return errMoved
	}
	return nil
}

// moveBranch makes a move, or returns errMoved or an obstacle. The caller has the
// landingTurn, and ends the move with closeStep or endRecording.
func (r *run) moveBranch(ctx context.Context, rec *stepRecord, m *move, prepared fold.Prepared) error {
	checkout, err := r.awaitCheckout(ctx)
	if err != nil {
		return err
	}
	if err := r.requireTip(m.From); err != nil {
		return err
	}
	m.Top, rec.Move = checkout.Top, m
	if err := r.home.save(rec); err != nil {
		return err
	}
	if err := r.fastForward(checkout, m); err != nil {
		rec.Move = nil
		return errors.Join(err, r.home.save(rec))
	}
	r.afterMove(m, prepared)
	return nil
}

// userPatience is how long a run waits for a person's merge or rebase.
const userPatience = 5 * time.Minute

var errBusy = errors.New("git is in the middle of a merge, a rebase or the like; see `git status`, and finish or abort it")

// checkoutOfBranch returns the working tree that has the user's branch, if one has.
func (u *userBranch) checkoutOfBranch() (git.Checkout, error) {
	if u.branch == "" {
		return u.git.Checkout()
	}
	return u.git.CheckoutOf(u.branch)
}

// awaitCheckout is checkoutOfBranch, once that is at rest.
func (u *userBranch) awaitCheckout(ctx context.Context) (git.Checkout, error) {
	for deadline := time.Now().Add(userPatience); ; time.Sleep(pollEvery) {
		checkout, err := u.checkoutOfBranch()
		if err != nil {
			return checkout, err
		}
		if !checkout.Busy {
			return checkout, nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			return git.Checkout{}, &obstacle{errBusy.Error()}
		}
	}
}

// afterMove does what the hooks do after a commit, and writes back the untracked
// plans. It can be done twice. The branch has moved, so a failure only costs a note.
func (u *userBranch) afterMove(m *move, prepared fold.Prepared) {
	err := u.read(func(c state.View) error {
		fold.NewWriter(c.Repo, u.warn).Landed(prepared, m.To)
		skipped, err := u.writePlans(c.Git, c.Git.Top, m.Plans)
		if len(skipped) > 0 {
			m.AgentsPlans = "" // so that they are kept with the workspace's leftovers
			u.warn(notice.Warn(fmt.Sprintf("you changed %s while the work landed, so your version stays", strings.Join(skipped, ", "))))
		}
		return err
	})
	if err != nil {
		m.AgentsPlans = ""
	} else if u.untracked != nil {
		err = u.foldUntracked()
	}
	if err != nil {
		u.warn(notice.Warn("the state was not updated: " + err.Error()))
	}
}

// foldUntracked gives a STATE.md that git does not track its rows. While the checkout
// is on another branch, the first commit back on this one does that.
func (u *userBranch) foldUntracked() error {
	c, err := state.Open(u.git.Top + "/" + u.here)
	if err != nil {
		return err
	}
	defer c.Close()
	id, err := c.Git.Head()
	if err != nil {
		return err
	}
	if c.Git.Branch() != u.branch {
		return nil
	}
	head, err := c.Git.Commit(id)
	if err != nil {
		return err
	}
	return fold.NewWriter(c, u.warn).Fold(head, state.Made{})
}

// closeStep removes all that is left of a step whose work is on the user's branch,
// and of the steps that it carried. It returns where their leftovers are kept.
func (r *run) closeStep(rec *stepRecord, v verdict) (kept string, err error) {
	m := rec.Move
	if m == nil { // someone else has put the work there
		m = &move{Work: rec.Published}
	}
	if err := r.enter(rec.Attempt, closing); err != nil {
		return "", err
	}
	for task, tip := range m.Carried {
		carried, err := r.recordOf(Step{ID: task})
		if err != nil {
			return "", err
		}
		r.retire(carried, tip)
		if err := errors.Join(r.forgetWork(carried), r.home.save(carried)); err != nil {
			return "", err
		}
	}
	if m.AgentsPlans != "" {
		rec.Plans = m.AgentsPlans
	}
	kept, _ = r.removeWorkspace(rec, m.Work)
	if err := r.forgetWork(rec); err != nil {
		return "", err
	}
	completed := slices.Concat(v.With, v.Also)
	if v.Complete {
		completed = append(completed, rec.Task)
	}
	r.closeItems(completed)
	rec.Move, rec.Notes = nil, append(rec.Notes, v.Notes...)
	return kept, r.end(rec.Attempt)
}

// forgetWork is for work that has landed, with the step's failures.
func (r *run) forgetWork(rec *stepRecord) error {
	err := r.publish(rec, "")
	rec.Bases, rec.Published, rec.Squash, rec.Failures, rec.FailedTrees = nil, "", false, nil, nil
	return err
}
