package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A step's failed attempts wait on disk, in its stepRecord. They reach git as trailers of the commit that lands
// the step, or that asks a question. Only if the run ends first do they get a commit of their own.

// publicFailure makes a failed attempt fit to commit: its reason loses any secrets and any quoted agent output.
func (r *run) publicFailure(task string, failure history.Attempt) history.Attempt {
	failure.Task = task
	failure.Why = r.branch.Secrets.Mask(runlog.Unquoted(failure.Why))
	if failure.Time.IsZero() {
		failure.Time = time.Now().UTC()
	}
	return failure
}

// commitNotes commits each of a step's questions. The first commit also has the step's failures so far.
func (r *run) commitNotes(ctx context.Context, rec *stepRecord) {
	for len(rec.Notes) > 0 {
		note := rec.Notes[0]
		note.Text = r.branch.Secrets.Mask(note.Text) // before the text is shortened for its row, which may cut a secret in half
		if !r.commitRows(ctx, rec, note.Commit(), rec.Failures, time.Time{}) {
			return
		}
	}
}

// uncommittedQuestion tries again to commit a step's questions. It returns the one about the step
// itself if that is still not on the user's branch, and else "".
func (r *run) uncommittedQuestion(ctx context.Context, rec *stepRecord) string {
	r.commitNotes(ctx, rec)
	for _, note := range rec.Notes {
		if note.Kind == history.Question && note.IsAbout(rec.Task) {
			return note.Reason()
		}
	}
	return ""
}

// commitFailures commits the failures of a step that is still open. If a person has completed the
// step meanwhile it drops them, since the step's newest row would then be a failure.
func (r *run) commitFailures(ctx context.Context, rec *stepRecord) error {
	if len(rec.Failures) == 0 || len(rec.Notes) > 0 {
		return nil
	}
	isOpen := false
	err := r.branch.ReadTip(func(_ state.View, s *state.State) error {
		isOpen = s.Awaits(rec.Task)
		return nil
	})
	if err != nil {
		return err
	}
	if !isOpen {
		rec.Failures = nil
		return r.home.save(rec)
	}
	last := len(rec.Failures) - 1
	newest := rec.Failures[last]
	r.commitRows(ctx, rec, history.RecordMessage(newest.Outcome, newest.Task, newest.Why), rec.Failures[:last], newest.Time)
	return nil
}

// commitRows adds history rows to the user's branch, in a commit that changes only the state. Each earlier failure
// becomes a trailer. It reports whether it could commit; if not, a later run tries again.
func (r *run) commitRows(ctx context.Context, rec *stepRecord, message history.Message, earlier []history.Attempt, authored time.Time) bool {
	r.landingTurn.Lock()
	defer r.landingTurn.Unlock()
	id := r.newID()
	message.Trailers = slices.Concat(
		r.branch.WithWorkstream(message.Trailers),
		seq.Map(earlier, history.Attempt.Trailer),
		[]history.Trailer{{Name: history.RunTrailer, Value: id}},
	)
	err := branch.ErrMoved
	for errors.Is(err, branch.ErrMoved) {
		err = r.commitOnTip(ctx, rec, id, message, authored)
	}
	if err != nil {
		r.note(fmt.Sprintf("%s: its outcome is not committed yet, and the next run tries again: %v", rec.Task, err))
	}
	return err == nil
}

func (r *run) commitOnTip(ctx context.Context, rec *stepRecord, id string, message history.Message, authored time.Time) error {
	tip, err := r.branch.Tip()
	if err != nil {
		return err
	}
	built, err := r.branch.BuildEmpty(tip, message, authored)
	if err != nil {
		return err
	}
	if err := r.moveBranch(ctx, rec, &move{Move: branch.Move{ID: id, From: tip, To: built.Commit}}, built.Prepared); err != nil {
		return err
	}
	return r.forgetCommitted(rec)
}

// forgetCommitted removes from a record what commitRows has committed: the failures, and the first question if any.
func (r *run) forgetCommitted(rec *stepRecord) error {
	rec.Move, rec.Failures = nil, nil
	if len(rec.Notes) > 0 {
		rec.Notes = rec.Notes[1:]
	}
	return r.home.save(rec)
}
