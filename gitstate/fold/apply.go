package fold

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Apply writes the files that d lists, and moves HEAD if d says so. If any file changes, the working tree must
// be locked with Take. Apply returns the commit that HEAD has moved to, or "" if HEAD stays.
//
// After an error the commit is as its author made it.
func (t *Turn) Apply(d Decision) (git.ID, error) {
	for _, n := range d.Notices {
		t.Notify(n)
	}
	for _, s := range d.CloseOnBoard {
		if err := board.CompletePlans(t.Git, string(s.Project), plan.IDs(s.Completed)); err != nil {
			t.Notify(notice.Warn("the board was not updated: " + err.Error()))
		}
	}
	for _, w := range d.Untracked {
		if len(w.Patches) > 0 {
			if err := t.Write(updatesOf(w.Patches)...); err != nil {
				return "", err
			}
			t.Notify(notice.Tell(summary(w.State) + "; " + w.State.Project.State() + " is updated, and not tracked"))
		}
		t.Ledger.NoteComplete(string(w.State.Project), w.State.Unnoted)
	}
	if d.Waves != nil {
		d = t.applyWaves(d)
	}
	if len(d.Tracked) == 0 {
		return "", nil
	}

	final, err := t.applyTracked(d)
	if err != nil {
		return "", err
	}
	switch summary := strings.Join(d.Summary, "; "); {
	case d.Replace == nil:
		t.Notify(notice.Tell(summary + "; the update is staged"))
	case d.Child == "":
		t.Notify(notice.Tell(summary + "; the commit is now " + final.Short()))
		if err := t.Git.CopyNotes(d.Replace.ID, final); err != nil {
			t.Notify(notice.Warn(fmt.Sprintf("the notes stayed behind (%v); run `git notes copy %s`", err, d.Replace.ID.Short())))
		}
	}
	return final, nil
}

// applyTracked updates the files that git tracks, in the working tree and the index. If d.Replace is set, it
// also moves HEAD to an amended commit or to the catch-up commit d.Child, and returns the new HEAD.
//
// It writes working files, index and ref in that order, with the ref locked throughout. So a crash leaves at
// worst an uncommitted update, and there is no journal to recover from.
func (t *Turn) applyTracked(d Decision) (final git.ID, err error) {
	draft := t.Git.Draft()
	var swap *git.Swap
	if d.Child != "" {
		final = d.Child
		swap = t.Git.StartSwap("gsd-state: catch up")
		defer swap.Close()
	} else if d.Replace != nil {
		swap = t.Git.StartSwap("gsd-state: fold the state into " + d.Replace.ID.Short())
		defer swap.Close()
		// Signing may wait for a person's passphrase, so sign before reading the working files.
		if final, err = draftAmended(t.Git, draft, d.Replace, d.Tracked); err != nil {
			return "", err
		}
	}
	additions, updates, err := t.editCopies(d.Tracked, draft)
	if err != nil {
		return "", err
	}

	staging := t.Git.StartStaging(additions)
	defer staging.Close()
	if err := draft.Store(); err != nil {
		return "", err
	}
	if swap != nil {
		if err := swap.Prepare(d.Replace.ID, final); err != nil {
			return "", err
		}
	}
	if err := checkUntouched(t.Projects.Disk, updates); err != nil {
		return "", err
	}
	if err := t.Write(updates...); err != nil {
		return "", err
	}
	if err := staging.Finish(); err != nil {
		t.undo(updates)
		return "", err
	}
	if swap != nil {
		if err := swap.Commit(); err != nil {
			return "", fmt.Errorf("%w; the update is staged instead", err)
		}
	}
	return final, nil
}

// draftAmended adds a copy of head with the patched files to draft, a batch of git objects not yet written. Only
// git can sign a commit, so if head is signed it writes the batch and calls git.
func draftAmended(repo *git.Repo, draft *git.Draft, head *git.Commit, patches []Patch) (git.ID, error) {
	tree, err := draft.Tree(head.Tree, draftFiles(draft, patches))
	if err != nil {
		return "", err
	}
	if !head.IsSigned() {
		return draft.Commit(head, tree), nil
	}
	if err := draft.Store(); err != nil {
		return "", err
	}
	final, err := repo.SignWithTree(head, tree)
	if err != nil {
		return "", fmt.Errorf("cannot sign the updated commit: %w", err)
	}
	return final, nil
}

// checkUntouched fails if a working file has changed since it was read. Editors take no
// lock, and the wait for git may have been long.
func checkUntouched(disk project.Disk, updates []Update) error {
	for _, u := range updates {
		now, err := disk.Read(u.Path, project.MaxArchive)
		if err != nil {
			return err
		}
		if !bytes.Equal(now, u.Old) {
			return fmt.Errorf("%s has just changed", u.Path)
		}
	}
	return nil
}
