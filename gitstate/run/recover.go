package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/upgrade"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// killed is what cut an attempt short that a later run finds unfinished.
const killed = "the run was killed"

// isOurs reports whether a record is about this run's project and branch.
func (r *run) isOurs(rec *stepRecord) bool { return rec.Project == r.project && rec.Branch == r.branch }

// recover ends the claims and the moves that killed runs have left. Their
// attempts go through the gate when their steps come up.
func (r *run) recover(ctx context.Context, oldClaims []upgrade.Claim) error {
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
		a.Killed, a.step = true, Step{ID: rec.Task, Title: rec.Title}
	}
	if rec.Move != nil && r.isOurs(rec) {
		if err := r.recoverMove(rec); err != nil {
			return err
		}
	}
	a := rec.Attempt
	if a != nil && a.Claims && rec.Project == r.project {
		if err := r.release(rec.Task, a.Agent); err != nil {
			return err
		}
		a.Claims = false
	}
	if r.isOurs(rec) && r.isPruned(rec) {
		r.retire(rec, rec.Published)
		rec.Attempt = nil
	}
	switch {
	case rec.Attempt == nil:
	case a.Stage == opening, a.Stage == closing && rec.Move == nil:
		rec.Attempt = nil
	case a.Stage == working:
		a.Exit.Cut = killed
	}
	if err := r.home.save(rec); err != nil {
		return err
	}
	if r.isOurs(rec) {
		r.recordNotes(ctx, rec)
	}
	return nil
}

// isPruned reports whether git has deleted objects that a step's workspace borrows
// and no ref of the user's held: its untracked plans, its rebased work, or a base
// that the user has dropped.
func (r *run) isPruned(rec *stepRecord) bool {
	if !rec.Ready {
		return false
	}
	w, usable := r.origin.Open(rec.Workspace)
	if !usable {
		return false // the next attempt sees to that
	}
	borrowed := []git.ID{rec.Plans}
	if a := rec.Attempt; a != nil {
		borrowed = append(borrowed, a.Start, a.Plans)
	}
	args := []string{"rev-list", "--quiet", "--objects", "--all"}
	for _, id := range seq.Filter(borrowed, func(id git.ID) bool { return id != "" }) {
		args = append(args, string(id))
	}
	tip, err := r.tip()
	if err != nil {
		return false
	}
	_, err = w.Git.Run(append(args, "--not", string(tip), "--")...)
	_, isMissing := errors.AsType[*git.Error](err)
	return isMissing
}

// recoverMove finishes a move if the branch has its commit, and takes it back otherwise.
func (r *run) recoverMove(rec *stepRecord) error {
	m := rec.Move
	moved, err := r.hasMoved(m)
	if err != nil {
		return err
	}
	if update := r.update(m); moved || !ospath.IsDir(m.Top) {
		err = os.RemoveAll(update.Backup)
	} else {
		err = update.Undo()
	}
	if err != nil {
		return err
	}
	if !moved {
		rec.Move = nil
		return nil
	}
	r.afterMove(m, fold.Prepared{})
	if m.Verdict == nil {
		return r.endRecording(rec)
	}
	a := rec.Attempt
	kept, err := r.closeStep(rec, *m.Verdict)
	if err != nil {
		return err
	}
	remember(r.last, r.tell(a, *m.Verdict, kept))
	return nil
}

// releaseOthers ends the claims of killed runs in the clone's other working
// trees. The rest of their attempts is for the next run there.
func (r *run) releaseOthers() error {
	for _, home := range r.home.others() {
		records, _ := home.records() // that run reports it
		if home.queue().Busy() {
			continue
		}
		for _, rec := range records {
			if rec.Attempt == nil || !rec.Attempt.Claims || rec.Project != r.project {
				continue
			}
			if err := r.release(rec.Task, rec.Attempt.Agent); err != nil {
				return err
			}
		}
	}
	return nil
}

// tidy commits the failures that no landing has followed, and removes the
// workspaces that hold nothing. No attempt may be under way.
func (r *run) tidy(ctx context.Context) {
	r.removeCheckWorkspace()
	records, err := r.home.records()
	// The rows of several steps are to be in the order in which they came about.
	slices.SortStableFunc(records, func(a, b *stepRecord) int { return a.lastFailure().Compare(b.lastFailure()) })
	for _, rec := range records {
		if r.isOurs(rec) && rec.Move == nil {
			err = errors.Join(err, r.recordFailures(ctx, rec), r.retireIfUnused(rec))
		}
	}
	if err != nil {
		r.note("the next run tidies up after this one: " + err.Error())
	}
}
