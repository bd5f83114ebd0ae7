package fold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Apply carries out a decision. If that changes any file, Take must have been called. It
// returns the commit that replaced HEAD, if there is one.
//
// After an error the commit is as its author made it.
func (t *Turn) Apply(d Decision) (git.ID, error) {
	w := t.writer
	for _, remark := range d.Remarks {
		w.Notify(remark)
	}
	for _, s := range d.Completed {
		if err := board.CompletePlans(w.Git, string(s.Project), plan.IDs(s.Completed)); err != nil {
			w.Notify(notice.Warn("the board was not updated: " + err.Error()))
		}
	}
	if err := w.writeAll(d.Working); err != nil {
		return "", err
	}
	for _, s := range d.Noted {
		w.Ledger.NoteComplete(string(s.Project), s.Unnoted)
	}
	for _, line := range d.Updated {
		w.Notify(notice.Tell(line))
	}
	if d.Waves != nil {
		d = t.applyWaves(d)
	}
	if len(d.Tracked) == 0 {
		return "", nil
	}

	final, err := t.applyTracked(d.Tracked, d.Replace, d.Child)
	if err != nil {
		return "", err
	}
	if d.Child != "" {
		return final, nil
	}
	summary := strings.Join(d.Summary, "; ")
	if d.Replace == nil {
		w.Notify(notice.Tell(summary + "; the update is staged"))
		return "", nil
	}
	w.Notify(notice.Tell(summary + "; the commit is now " + final.Short()))
	if err := w.Git.CopyNotes(d.Replace.ID, final); err != nil {
		w.Notify(notice.Warn(fmt.Sprintf("the notes stayed behind (%v); run `git notes copy %s`", err, d.Replace.ID.Short())))
	}
	return final, nil
}

// writeAll writes working files, all or none.
func (w *Writer) writeAll(updates []Update) error {
	for i, u := range updates {
		if err := w.Disk.Write(w.lock, u.Path, u.New); err != nil {
			w.undo(updates[:i])
			return err
		}
	}
	return nil
}

// undo restores working files. It ignores errors, since a file that keeps its update is
// only ahead of HEAD.
func (w *Writer) undo(updates []Update) {
	for _, u := range slices.Backward(updates) {
		if u.Old == nil {
			_ = w.Disk.Remove(w.lock, u.Path)
		} else {
			_ = w.Disk.Write(w.lock, u.Path, u.Old)
		}
	}
}
