package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
)

// recover finishes the attempts that a killed run left. They are no strikes.
func (r *run) recover(ctx context.Context) error {
	attempts, err := r.site.Home.unfinished()
	if err != nil {
		return err
	}
	for _, a := range attempts {
		if a.Step.ID != "" {
			r.note(fmt.Sprintf("finishing attempt %d at %s, which an earlier run left", a.Number, a.Step.ID))
		}
		if err := r.recoverOne(ctx, a); err != nil {
			return fmt.Errorf("%w\nhint: the next run tries again; what the attempt committed is on the branches below %s", err, BranchPrefix)
		}
	}
	return r.releaseOthers()
}

func (r *run) recoverOne(ctx context.Context, a *attempt) error {
	if a.Stage == working && a.Ended.IsZero() {
		a.Exit.Cut, a.Ended = killed, r.processes.Orphaned
	}
	if a.Stage == unguarded {
		return r.recoverUnguarded(ctx, a)
	}
	// A later lock in the user's checkout may be a person's.
	if a.inOwnCheckout() {
		r.unlock(a, cmp.Or(r.processes.Orphaned, a.Ended))
	} else {
		r.unlock(a, time.Now())
	}
	if a.isLent() {
		if elsewhere, err := r.reclaimCheckout(a); err != nil {
			return err
		} else if elsewhere {
			return r.leaveAlone(a)
		}
	}
	if a.Stage == moving {
		if err := r.recoverMove(a); err != nil {
			return err
		}
	}
	if a.Stage == opening || a.Stage != closing && !r.hasPlace(a) {
		return r.abandon(a)
	}
	result, err := r.finish(ctx, a)
	remember(r.last, result.event)
	return err
}

// reclaimCheckout finds out what a person has done with the checkout since the
// crash. It reports whether they have taken it to other work.
func (r *run) reclaimCheckout(a *attempt) (elsewhere bool, err error) {
	if a.Stage == working && r.tree.IsUnmovedSince(a.Ended) {
		return false, nil // wherever HEAD is, the agent left it there
	}
	now, err := r.tree.Position()
	if err != nil {
		return false, err
	}
	_, existed := a.Tips[now.Branch]
	atHome := now.Branch == a.Target && (a.Target != "" || now.Commit == a.Base || a.Stage == closing)
	switch {
	// A new branch may be the agent's, if nothing tells when that ended.
	case !atHome && now.Branch != "" && now.Branch != a.workBranch() && (existed || a.Stage != working || !a.Ended.IsZero()):
		return true, nil
	case !atHome && (a.Stage == opening || a.Stage == moving || a.Stage == closing):
		return false, r.rescueLate(a, now)
	case !atHome:
		return false, nil
	case r.tree.IsBusy():
		return false, errBusy
	}
	// All that is in the checkout now is theirs, and so is their branch.
	if err := r.borrowAnew(a); err != nil || a.Stage != working && a.Stage != judging && a.Stage != moving {
		return false, err
	}
	if a.Stage == moving {
		if err := r.recoverMove(a); err != nil || a.Stage == closing {
			return false, err
		}
	}
	return false, r.resume(a)
}

// rescueLate keeps what was committed in the checkout when the run was about to leave it.
func (r *run) rescueLate(a *attempt, now worktree.Position) error {
	if r.tree.IsBusy() {
		return errBusy
	}
	if now.Commit == a.Merged || now.Commit == a.Landed {
		return nil
	}
	return r.rescue(a, now.Commit, "what was committed after the crash")
}

// borrowAnew takes the checkout as it is now for the user's. The copy of their
// earlier edits stays if any of those is gone.
func (r *run) borrowAnew(a *attempt) error {
	loan, err := r.tree.Borrow(a.Loan.Untouched)
	if err != nil {
		return err
	}
	earlier, conflicts, err := r.tree.Replay(a.Loan.Edited, a.Loan.Base, loan.Base)
	if err != nil {
		return err
	}
	isGone := func(c worktree.Change) bool { return !slices.Contains(loan.Edited, c) }
	if tip, _ := r.tree.Tip(a.Edits); tip != "" && (len(conflicts) > 0 || slices.ContainsFunc(earlier, isGone)) {
		r.note(fmt.Sprintf("the branch %s keeps your uncommitted edits as they were before the crash", a.Edits))
	} else if tip != "" {
		if err := r.tree.DeleteBranch(a.Edits); err != nil {
			return err
		}
	}
	a.Loan, a.Edits = loan, ""
	return r.site.Home.save(a, a.Stage)
}

// resume takes a checkout that is back on the user's branch to the step's again.
func (r *run) resume(a *attempt) (err error) {
	if a.Tip, err = r.tree.Tip(a.workBranch()); err != nil {
		return err
	}
	if a.Tip == "" {
		a.Tip = a.Start
		if err := r.tree.SetBranch(a.workBranch(), a.Tip); err != nil {
			return err
		}
	}
	if a.Stage == working {
		s, err := r.readScene(a)
		if err != nil {
			return err
		}
		if err := r.rescueCommits(a, s); err != nil {
			return err
		}
	}
	if a.Tips, err = r.tree.Tips(""); err != nil {
		return err
	}
	a.Base = a.Loan.Base
	if err := r.site.Home.save(a, judging); err != nil {
		return err
	}
	if err := r.copyEdits(a); err != nil {
		return err
	}
	return r.moveTo(a, worktree.Position{Branch: a.workBranch(), Commit: a.Tip})
}

// leaveAlone drops an attempt whose checkout is now on another branch. Its work
// waits on its own, for a run on the branch that it was meant for.
func (r *run) leaveAlone(a *attempt) error {
	r.note(fmt.Sprintf("%s: the checkout has left %s since, so the work waits on the branches below %s", a.Step.ID, cmp.Or(a.Target, "HEAD"), a.Branches))
	if err := r.restorePlans(a); err != nil {
		return err
	}
	return r.site.Home.forget(a)
}

// recoverMove finds out whether the user's branch had moved. A detached HEAD
// that is lent moves with the saving of the stage.
func (r *run) recoverMove(a *attempt) error {
	if a.Target != "" || !a.inOwnCheckout() {
		if moved, err := r.isRecorded(a, a.ID); err != nil {
			return err
		} else if !moved {
			a.Landed, a.Verdict = "", verdict{}
			return r.site.Home.save(a, judging)
		}
	}
	if err := r.goHome(a); err != nil {
		return err
	}
	r.fold(a.Landed)
	return r.site.Home.save(a, closing)
}

// releaseOthers ends the claims of killed runs in the clone's other working
// trees. The rest of their attempts is for the next run there.
func (r *run) releaseOthers() error {
	for _, home := range r.site.Home.others() {
		attempts, _ := home.unfinished() // that run reports it
		if home.queue().Busy() {
			continue
		}
		for _, a := range attempts {
			if !a.hasClaim() {
				continue
			}
			if err := r.project.Release(a.Step, a.Agent); err != nil {
				return err
			}
		}
	}
	return nil
}
