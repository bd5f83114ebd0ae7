package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A step's failures wait in its record, and travel in its landing. Only a
// question, or failures that no landing has followed when the run ends, get a
// commit of their own.

// failuresOf returns the row that a verdict owes, if any, without the agent's output.
func (r *run) failuresOf(a *attempt, v verdict) []history.Attempt {
	row := v.Row
	if row.Outcome == "" {
		return nil
	}
	row.Task, row.Why = a.step.ID, r.secrets.Mask(runlog.Unquoted(row.Why))
	if row.Time.IsZero() {
		row.Time = time.Now().UTC()
	}
	return []history.Attempt{row}
}

// recordNotes commits a step's questions, the first of them with its failures so far.
func (r *run) recordNotes(ctx context.Context, rec *stepRecord) {
	for len(rec.Notes) > 0 {
		note := rec.Notes[0]
		note.Text = r.secrets.Mask(note.Text) // before it is cut short for its row
		if !r.commitRows(ctx, rec, note.Commit(), rec.Failures, time.Time{}) {
			return
		}
	}
}

// unrecordedQuestion returns a step's question that the user's branch still lacks, or "".
func (r *run) unrecordedQuestion(ctx context.Context, rec *stepRecord) string {
	r.recordNotes(ctx, rec)
	for _, note := range rec.Notes {
		if note.Kind == history.Question && note.IsAbout(rec.Task) {
			return note.Reason()
		}
	}
	return ""
}

// recordFailures commits those of a step that is still open. After a person's
// completion they would mislead.
func (r *run) recordFailures(ctx context.Context, rec *stepRecord) error {
	if len(rec.Failures) == 0 || len(rec.Notes) > 0 {
		return nil
	}
	isOpen := false
	err := r.readTip(func(_ state.View, s *state.State) error {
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

// commitRows puts a commit that changes only the state on the user's branch, and
// reports whether it could. If not, a later run tries again.
func (r *run) commitRows(ctx context.Context, rec *stepRecord, message history.Message, earlier []history.Attempt, authored time.Time) bool {
	r.landingTurn.Lock()
	defer r.landingTurn.Unlock()
	id := r.newID()
	message.Trailers = slices.Concat(message.Trailers, r.workstreamTrailer(), seq.Map(earlier, history.Attempt.Trailer), []history.Trailer{{Name: history.RunTrailer, Value: id}})
	err := errMoved
	for errors.Is(err, errMoved) {
		err = r.commitOnTip(ctx, rec, id, message, authored)
	}
	if err == nil {
		err = r.endRecording(rec)
	}
	if err != nil {
		r.note(fmt.Sprintf("%s: its outcome is not committed yet, and the next run tries again: %v", rec.Task, err))
	}
	return err == nil
}

func (r *run) commitOnTip(ctx context.Context, rec *stepRecord, id string, message history.Message, authored time.Time) error {
	tip, err := r.tip()
	if err != nil {
		return err
	}
	var b built
	err = r.read(func(c state.View) error {
		parent, err := c.Git.Commit(tip)
		if err != nil {
			return err
		}
		message.Trailers = r.signedOff(c.Git, tip, message.Trailers)
		b, err = r.buildNew(c, git.NewCommit{Tree: parent.Tree, Parent: tip, Authored: authored}, message)
		return err
	})
	if err != nil {
		return err
	}
	return r.moveBranch(ctx, rec, &move{ID: id, From: tip, To: b.commit}, b.Prepared)
}

// endRecording forgets what a move has committed: the failures, and the first note if there was one.
func (r *run) endRecording(rec *stepRecord) error {
	rec.Move, rec.Failures = nil, nil
	rec.Notes = rec.Notes[min(1, len(rec.Notes)):]
	return r.home.save(rec)
}
