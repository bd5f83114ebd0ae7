package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
)

// A move is one fast-forward of the user's branch, with what the next run needs to finish it after a crash.
type move struct {
	branch.Move
	// Verdict is the attempt's outcome if the move lands work, and nil if it only commits failures or a question.
	Verdict *gate.Verdict
	// Work is the step's last commit. Carried has the last commit of each carried step, by the step's id.
	Work    git.ID
	Carried map[string]git.ID
	// AgentsPlans is a git tree of the workspace's untracked plan files. It is reset to "" if they could not all
	// be written to the user's checkout, so that a copy is saved before the workspace is deleted.
	AgentsPlans git.ID
}

// mergeTimeout is how long a landing waits for the user to finish a merge or a rebase.
const mergeTimeout = 5 * time.Minute

// land moves the user's branch to work that has passed.
func (c *candidate) land(ctx context.Context, built branch.Built) error {
	a, landed := c.attempt, c.facts
	landed.Landed = true
	m := &move{
		Move:    branch.Move{ID: a.ID, From: c.tip, To: built.Commit, Plans: c.plans},
		Verdict: new(gate.Decide(landed)), Work: c.work.tip(), Carried: map[string]git.ID{}, AgentsPlans: c.agentsPlans,
	}
	for _, step := range a.carried {
		m.Carried[step.Task()] = step.work.tip()
	}
	usersPlans, err := c.branch.PlansIn(c.git.Top, c.tip)
	if err != nil {
		return err
	}
	if usersPlans != c.plans.From {
		return branch.ErrMoved // the user has edited the untracked plans, so they must be merged again
	}
	a.Stage = moving
	err = c.moveBranch(ctx, a.record, m, built.Prepared)
	if blocked, ok := errors.AsType[*branch.BlockedError](err); ok {
		c.facts.Refusal = &gate.Refusal{Kind: gate.Blocked, Reason: blocked.Error() + "; the next run lands " + a.record.workBranch()}
		return nil
	} else if err != nil {
		return err
	}
	c.facts = landed
	if err := c.findOwnCheck(); err != nil {
		c.note(err.Error())
	}
	c.scope.markDone(a.step.ID, c.review.parts)
	for _, id := range c.review.others {
		c.scope.markDone(id, nil)
	}
	return nil
}

// moveBranch saves m in the step's record, in case of a crash, and then fast-forwards the user's branch. The
// caller holds landingTurn, and afterwards calls closeStep or forgetCommitted, which remove m from the record.
func (r *run) moveBranch(ctx context.Context, rec *stepRecord, m *move, prepared fold.Prepared) error {
	checkout, err := r.branch.AwaitCheckout(ctx, mergeTimeout)
	if err != nil {
		return err
	}
	m.Top, rec.Move = checkout.Top, m
	if err := r.home.save(rec); err != nil {
		return err
	}
	err = r.branch.FastForward(checkout, m.Move)
	if errors.Is(err, branch.ErrHalfMoved) {
		return err // the move stays in the record, for the next run to take back
	} else if err != nil {
		rec.Move = nil
		return errors.Join(err, r.home.save(rec))
	}
	r.afterMove(m, prepared)
	return nil
}

func (r *run) afterMove(m *move, prepared fold.Prepared) {
	if wrotePlans := r.branch.AfterMove(m.Move, prepared); !wrotePlans {
		m.AgentsPlans = ""
	}
}

// closeStep deletes the workspace, branch and record of a landed step, and of the carried steps that landed with
// it. It returns the folder with any files or commits that it rescued from the workspace, or "".
func (r *run) closeStep(rec *stepRecord, v gate.Verdict) (keptDir string, err error) {
	r.hasLanded.Store(true)
	m := rec.Move
	if m == nil { // someone else has put the work on the branch
		m = &move{Work: rec.Published}
	}
	if err := r.enter(rec.Attempt, closing); err != nil {
		return "", err
	}
	for task, tip := range m.Carried {
		carried, err := r.recordOf(schedule.Step{ID: task})
		if err != nil {
			return "", err
		}
		r.retire(carried, tip)
		if err := errors.Join(r.forgetLanded(carried), r.home.save(carried)); err != nil {
			return "", err
		}
	}
	rec.Plans = cmp.Or(m.AgentsPlans, rec.Plans)
	keptDir, _ = r.removeWorkspace(rec, m.Work)
	if err := r.forgetLanded(rec); err != nil {
		return "", err
	}
	completed := slices.Concat(v.With, v.Also)
	if v.Complete {
		completed = append(completed, rec.Task)
	}
	r.completeOnBoard(completed)
	rec.Move = nil
	rec.Notes = append(rec.Notes, v.Notes...)
	return keptDir, r.end(rec.Attempt)
}

// forgetLanded deletes a step's work branch, and forgets its work and its failures, which have landed.
func (r *run) forgetLanded(rec *stepRecord) error {
	err := r.publish(rec, "")
	rec.forgetWork()
	rec.Failures = nil
	return err
}
