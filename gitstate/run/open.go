package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// openWorkspace gives an attempt the step's workspace as the last attempt left it, rebased onto
// the tip of the user's branch. If the earlier work conflicts with that, or the user has reworded the
// task since, it makes a new workspace.
func (r *run) openWorkspace(ctx context.Context, a *attempt) error {
	rec := a.record
	tip, err := r.branch.Tip()
	if err != nil {
		return err
	}
	earlier, err := r.earlierWork(a, tip)
	if err != nil {
		return err
	}
	base, err := git.Read(r.git, func(repo *git.Repo) (git.ID, error) { return r.stack(repo, tip, a.carried) })
	if err != nil {
		return err
	}
	start, err := git.Read(r.git, func(repo *git.Repo) (git.ID, error) { return r.rebase(repo, earlier, base) })
	wasReworded := a.step.IsPlan && rec.Title != "" && rec.Title != a.step.Title
	if wasReworded || branch.IsConflict(err) {
		err = r.setAside(a, earlier)
		start, earlier = base, work{}
	}
	if err != nil {
		return err
	}
	rec.Title = a.step.Title
	otherBranches, err := rec.earlierBranches(r.git)
	if err != nil {
		return err
	}
	if r.branch.Name != "" {
		otherBranches[r.branch.Name] = tip
	}
	rec.Bases = seq.Distinct(append(rec.Bases, tip, base))
	// Rebased work will land squashed. Little more is lost by that, since the rebase has already dropped its
	// signatures and changed the commit ids that GSD's summaries cite.
	wasRebased := start != earlier.tip()
	rec.Squash = start != base && (rec.Squash || wasRebased)
	if a.workspace == nil {
		err = r.createWorkspace(ctx, a, workspace.Spec{Branch: rec.workBranch(), Commit: start, Others: otherBranches})
	} else {
		err = r.moveWorkspace(a, start, earlier.tip(), otherBranches)
	}
	if err != nil {
		return err
	}
	return r.noteStart(a)
}

// earlierWork reopens the step's workspace, if it has one, and returns the work in it. If the user
// has moved or deleted the step's work branch, the step goes on from that branch instead.
func (r *run) earlierWork(a *attempt, tip git.ID) (work, error) {
	rec := a.record
	published, err := r.git.BranchTip(rec.workBranch())
	if err != nil {
		return work{}, err
	}
	if rec.Workspace != "" {
		w, usable := r.origin.Open(rec.Workspace)
		if usable && rec.Ready && published == rec.Published {
			w.Unlock()
			a.workspace, a.isReopened = w, true
			return r.collect(rec, w)
		}
		r.retire(rec, published)
	}
	rec.Published = published
	rec.Squash = true // the gate may have refused some of these commits, and no record says so
	return r.workOnBranch(rec, tip, a.carried)
}

// setAside moves earlier attempts' commits that cannot land to a branch failed-N, and deletes their workspace.
// Commits that hold a secret or a private file go on no branch, and are saved in the run's log directory.
func (r *run) setAside(a *attempt, earlier work) error {
	rec, onBranch := a.record, earlier.tip()
	if a.workspace != nil {
		mayPublish, err := r.mayPublish(a, onBranch)
		if err != nil {
			return err
		}
		if !mayPublish {
			onBranch = ""
		}
	}
	if onBranch != "" {
		if err := r.keepAsFailed(rec, onBranch); err != nil {
			return err
		}
	}
	r.retire(rec, onBranch)
	a.workspace, a.isReopened = nil, false
	return r.publish(rec, "")
}

// createWorkspace clones a new workspace for the step, and runs its setup. It saves the folder's name first, so
// that the next run can find the folder after a crash.
func (r *run) createWorkspace(ctx context.Context, a *attempt, spec workspace.Spec) (err error) {
	rec := a.record
	spec.Dir = r.origin.Dir(fmt.Sprintf("%.30s-%.4s", plainName(rec.Task), checksum(a.ID+r.git.Top)))
	rec.Workspace, rec.Ready = spec.Dir, false
	if rec.Plans, err = r.branch.PlansIn(r.git.Top, spec.Commit); err != nil {
		return err
	}
	if err := r.home.save(rec); err != nil {
		return err
	}
	if a.workspace, err = r.origin.Create(spec); err != nil {
		return fmt.Errorf("cannot make a workspace: %w", err)
	}
	_, failure, err := r.setUp(ctx, a, a.workspace, rec.Plans)
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return nil
	case failure != nil && r.Setup != "" && slices.Contains(rec.Bases, spec.Commit):
		// The user's own --setup fails without any work of this step's, so it would fail for every step.
		return errors.New(failure.Reason + "; see " + failure.Log)
	case failure != nil:
		r.note(fmt.Sprintf("%s: %s, which the agent may have to mend; see %s", rec.Task, failure.Reason, failure.Log))
	}
	rec.Ready = true
	return a.workspace.MarkReady()
}

// moveWorkspace checks out the rebased work, and brings in the user's changes to untracked plans.
// If the agent's uncommitted changes are in the way, the workspace stays at its old commit. That
// does no harm, since the gate merges the work in any case.
func (r *run) moveWorkspace(a *attempt, start, oldTip git.ID, otherBranches map[string]git.ID) error {
	rec, w := a.record, a.workspace
	if _, err := w.MoveTo(rec.workBranch(), start, oldTip, otherBranches); err != nil {
		return fmt.Errorf("cannot update %s: %w", w.Git.Top, err)
	}
	if r.branch.Untracked == nil {
		return nil
	}
	users, usersErr := r.branch.PlansIn(r.git.Top, start)
	agents, agentsErr := r.branch.PlansIn(w.Git.Top, start)
	if err := errors.Join(usersErr, agentsErr); err != nil {
		return err
	}
	restored, err := r.branch.RestoreCleaned(rec.Plans, agents)
	if err != nil {
		return err
	}
	merged, err := r.branch.MergePlans(rec.Plans, users, restored)
	if branch.IsConflict(err) {
		return nil // the gate will find the same conflict, and tell the user
	} else if err != nil {
		return err
	}
	rec.Plans = users
	_, err = r.branch.WritePlans(w.Git.Top, branch.PlanUpdate{From: agents, To: merged})
	return err
}

// noteStart records the commits and plans that the agent starts with, so that the gate can tell
// what this attempt has added.
func (r *run) noteStart(a *attempt) error {
	head, err := headOf(a.workspace)
	if err != nil {
		return err
	}
	bases := a.record.Bases
	if a.Prior, _, err = a.record.newCommits(a.workspace.Git, head, bases); err != nil {
		return err
	}
	a.Start = bases[len(bases)-1]
	if len(a.Prior) > 0 || slices.Contains(bases, head) {
		a.Start = head
	}
	a.Plans, err = r.branch.PlansIn(a.workspace.Git.Top, a.Start)
	return err
}
