package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/migrate"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// isOurs reports whether a record is about this run's project and branch.
func (r *run) isOurs(rec *stepRecord) bool {
	return rec.Project == r.branch.Project && rec.Branch == r.branch.Name
}

// recover cleans up after killed runs: it frees the plans that they had claimed, and finishes or undoes any
// half-done move of the user's branch. Their unfinished attempts are judged later, when those steps are scheduled.
func (r *run) recover(ctx context.Context, oldClaims []migrate.Claim) error {
	for _, claim := range oldClaims {
		if err := r.release(claim.Task, claim.Agent); err != nil {
			return err
		}
	}
	records, err := r.home.records()
	if err != nil {
		return err
	}
	for _, rec := range records {
		if err := r.recoverStep(ctx, rec); err != nil {
			return fmt.Errorf("cannot take up %s, which an earlier run left: %w", rec.Task, err)
		}
	}
	return r.releaseOthers()
}

func (r *run) recoverStep(ctx context.Context, rec *stepRecord) error {
	if a := rec.Attempt; a != nil {
		a.Killed, a.step = true, schedule.Step{ID: rec.Task, Title: rec.Title}
	}
	if rec.Move != nil && r.isOurs(rec) {
		if err := r.recoverMove(rec); err != nil {
			return err
		}
	}
	if r.holdsClaim(rec) {
		if err := r.release(rec.Task, rec.Attempt.Agent); err != nil {
			return err
		}
		rec.Attempt.Claims = false
	}
	if r.isOurs(rec) && r.isPruned(rec) {
		r.retire(rec, rec.Published)
		rec.Attempt = nil
	}
	switch a := rec.Attempt; {
	case a == nil:
	case a.Stage == opening, a.Stage == closing && rec.Move == nil:
		rec.Attempt = nil // no agent had run yet, or its work has landed
	case a.Stage == working:
		a.Exit.Cut = "the run was killed"
	}
	if err := r.home.save(rec); err != nil {
		return err
	}
	if r.isOurs(rec) {
		r.commitNotes(ctx, rec)
	}
	return nil
}

// holdsClaim reports whether a record's attempt has claimed a plan of this run's project.
func (r *run) holdsClaim(rec *stepRecord) bool {
	return rec.Attempt != nil && rec.Attempt.Claims && rec.Project == r.branch.Project
}

// isPruned reports whether "git gc" in the user's clone has deleted objects that a step's workspace borrows. Only
// objects that no ref of the user's reaches are at risk: untracked plans, rebased work, or a dropped base commit.
func (r *run) isPruned(rec *stepRecord) bool {
	if !rec.Ready {
		return false
	}
	w, usable := r.origin.Open(rec.Workspace)
	if !usable {
		return false // the next attempt replaces such a workspace in any case
	}
	needed := []git.ID{rec.Plans}
	if a := rec.Attempt; a != nil {
		needed = append(needed, a.Start, a.Plans)
	}
	args := []string{"rev-list", "--quiet", "--objects", "--all"}
	for _, id := range needed {
		if id != "" {
			args = append(args, string(id))
		}
	}
	_, err := w.Git.Run(append(args, "--not", string(r.branch.FirstTip), "--")...)
	_, isMissing := errors.AsType[*git.Error](err)
	return isMissing
}

// recoverMove deals with a move of the user's branch during which a run was killed. If the branch has the new
// commit, it does the remaining bookkeeping. If not, it restores the user's files.
func (r *run) recoverMove(rec *stepRecord) error {
	m, a := rec.Move, rec.Attempt
	moved, err := r.branch.Recover(m.Move)
	if err != nil {
		return err
	}
	if !moved {
		rec.Move = nil
		return nil
	}
	r.afterMove(m, fold.Prepared{})
	if m.Verdict == nil {
		return r.forgetCommitted(rec)
	}
	keptDir, err := r.closeStep(rec, *m.Verdict)
	if err != nil {
		return err
	}
	r.last.Add(r.report(a, *m.Verdict, keptDir).Event)
	return nil
}

// releaseOthers releases the claims of killed runs in the clone's other working trees. The
// next run in each of those finishes its attempts.
func (r *run) releaseOthers() error {
	for _, home := range r.home.others() {
		// Read before asking isRunning: otherwise a run that starts in between could have its claims freed.
		records, _ := home.records() // the next run in that working tree reports a damaged record
		if home.isRunning() {
			continue
		}
		for _, rec := range seq.Filter(records, r.holdsClaim) {
			if err := r.release(rec.Task, rec.Attempt.Agent); err != nil {
				return err
			}
		}
	}
	return nil
}

// tidy ends a run: it commits the failures of steps that have not landed, and removes the
// workspaces that hold no work. No attempt may be under way.
func (r *run) tidy(ctx context.Context) error {
	r.removeCheckWorkspace()
	records, err := r.home.records()
	// Sort, so that the failures of different steps are committed in the order in which they happened.
	slices.SortStableFunc(records, func(a, b *stepRecord) int { return a.lastFailure().Compare(b.lastFailure()) })
	for _, rec := range records {
		if r.isOurs(rec) && rec.Move == nil {
			err = errors.Join(err, r.commitFailures(ctx, rec), r.retireIfUnused(rec))
		}
	}
	return err
}
