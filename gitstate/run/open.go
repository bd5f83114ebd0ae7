package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
)

// open gives an attempt the step's workspace as the last one left it, on the new
// tip of the user's branch. If its work does not merge with that, it gets a new one.
func (r *run) open(ctx context.Context, a *attempt) error {
	rec := a.record
	tip, err := r.tip()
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
	if isConflict(err) {
		start, err = base, r.startAfresh(a, earlier)
		earlier = work{}
	}
	if err != nil {
		return err
	}
	others, err := r.earlierBranches(rec)
	if err != nil {
		return err
	}
	if r.branch != "" {
		others[r.branch] = tip
	}
	for _, given := range []git.ID{tip, base} {
		if !slices.Contains(rec.Bases, given) {
			rec.Bases = append(rec.Bases, given)
		}
	}
	// Rebased commits have lost their signatures, and the names that summaries cite.
	rec.Squash = start != base && (rec.Squash || start != earlier.tip())
	if a.workspace == nil {
		err = r.createWorkspace(ctx, a, workspace.Spec{Branch: rec.workBranch(), Commit: start, Others: others})
	} else {
		err = r.moveWorkspace(a, start, earlier.tip(), others)
	}
	if err != nil {
		return err
	}
	return r.noteStart(a)
}

// earlierWork reopens the step's workspace, if it has one, and returns its work.
// A user who has moved or deleted the work branch has said what to go on from.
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
	rec.Published, rec.Squash = published, true // nothing says that it was never refused
	return r.workOnBranch(rec, tip, a.carried)
}

// startAfresh sets aside earlier work that conflicts with the user's branch.
func (r *run) startAfresh(a *attempt, earlier work) error {
	rec := a.record
	var found leaks
	if a.workspace != nil {
		var err error
		if found, err = r.leaksIn(earlier, a.workspace); err != nil {
			return err
		}
	}
	kept := earlier.tip()
	if found.any() {
		kept = "" // it goes beside the log instead
	} else if err := r.keepAsFailed(rec, kept); err != nil {
		return err
	}
	r.retire(rec, kept)
	a.workspace, a.isReopened = nil, false
	return r.publish(rec, "")
}

// createWorkspace saves the folder's name first, so that no crash leaves it unknown.
func (r *run) createWorkspace(ctx context.Context, a *attempt, spec workspace.Spec) (err error) {
	rec := a.record
	spec.Dir = r.origin.Dir(fmt.Sprintf("%.30s-%.4s", plainName(rec.Task), checksum(a.ID+r.git.Top)))
	rec.Workspace, rec.Ready = spec.Dir, false
	rec.Plans, err = git.Read(r.git, func(repo *git.Repo) (git.ID, error) { return r.untrackedPlans(repo, repo.Top, spec.Commit) })
	if err != nil {
		return err
	}
	if err := r.home.save(rec); err != nil {
		return err
	}
	if a.workspace, err = r.origin.Create(spec); err != nil {
		return fmt.Errorf("cannot make a workspace: %w", err)
	}
	_, failure, err := r.furnish(ctx, a, a.workspace, rec.Plans)
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return nil
	case failure != nil && r.Setup != "" && slices.Contains(rec.Bases, spec.Commit):
		return errors.New(failure.reason + "; see " + failure.log)
	case failure != nil:
		r.note(fmt.Sprintf("%s: %s, which the agent may have to mend; see %s", rec.Task, failure.reason, failure.log))
	}
	rec.Ready = true
	return a.workspace.MarkReady()
}

// moveWorkspace leaves a workspace where it is if its uncommitted changes are in
// the way. The gate merges its work in any case.
func (r *run) moveWorkspace(a *attempt, start, superseded git.ID, others map[string]git.ID) error {
	rec, w := a.record, a.workspace
	if _, err := w.MoveTo(rec.workBranch(), start, superseded, others); err != nil {
		return fmt.Errorf("cannot update %s: %w", w.Git.Top, err)
	}
	if r.untracked == nil {
		return nil
	}
	_, err := git.Read(r.git, func(repo *git.Repo) (bool, error) {
		users, usersErr := r.untrackedPlans(repo, repo.Top, start)
		agents, agentsErr := r.untrackedPlans(repo, w.Git.Top, start)
		if err := errors.Join(usersErr, agentsErr); err != nil {
			return false, err
		}
		restored, err := r.restoreCleaned(repo, rec.Plans, agents)
		if err != nil {
			return false, err
		}
		merged, err := r.mergePlans(repo, rec.Plans, users, restored)
		if isConflict(err) {
			return false, nil // the gate tells the user
		} else if err != nil {
			return false, err
		}
		rec.Plans = users
		_, err = r.writePlans(repo, w.Git.Top, planUpdate{agents, merged})
		return true, err
	})
	return err
}

// noteStart notes what the agent gets, so that its own doing can be told from that.
func (r *run) noteStart(a *attempt) error {
	head, err := headOf(a.workspace)
	if err != nil {
		return err
	}
	if a.Prior, _, err = listWork(a.workspace.Git, head, a.record.Bases); err != nil {
		return err
	}
	a.Start = a.record.Bases[len(a.record.Bases)-1]
	if len(a.Prior) > 0 || slices.Contains(a.record.Bases, head) {
		a.Start = head
	}
	a.Plans, err = git.Read(r.git, func(repo *git.Repo) (git.ID, error) { return r.untrackedPlans(repo, a.workspace.Git.Top, a.Start) })
	return err
}
