package fold

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// applyTracked makes changes in the working tree and the index and, if replace
// is set, in a commit that takes its place as HEAD: the child, or else a new
// one. It returns that commit.
//
// The order is working files, index, ref, with the ref locked throughout. So a
// crash at any point leaves at worst an update that is not committed yet, and
// there is no journal to recover from.
func (t *Turn) applyTracked(changes []Change, replace *git.Commit, child git.ID) (final git.ID, err error) {
	w := t.writer
	draft := w.Git.Draft()
	var swap *git.Swap
	if child != "" {
		final = child
		swap = w.Git.StartSwap("gsd-state: catch up")
		defer swap.Close()
	} else if replace != nil {
		swap = w.Git.StartSwap("gsd-state: fold the state into " + replace.ID.Short())
		defer swap.Close()
		// Signing may wait for a person, so it comes before the copies are read.
		if final, err = draftCommit(w.Git, draft, replace, changes); err != nil {
			return "", err
		}
	}
	additions, updates, err := t.editCopies(changes, draft)
	if err != nil {
		return "", err
	}

	staging := w.Git.StartStaging(additions)
	defer staging.Close()
	if err := draft.Store(); err != nil {
		return "", err
	}
	if swap != nil {
		if err := swap.Prepare(replace.ID, final); err != nil {
			return "", err
		}
	}
	if err := checkUntouched(w.Disk, updates); err != nil {
		return "", err
	}
	if err := w.writeAll(updates); err != nil {
		return "", err
	}
	if err := staging.Finish(); err != nil {
		w.undo(updates)
		return "", err
	}
	if swap != nil {
		if err := swap.Commit(); err != nil {
			return "", fmt.Errorf("%w; the update is staged instead", err)
		}
	}
	return final, nil
}

// draftCommit adds a commit that is head with the changes. Git makes a signed
// one, for which the draft so far is stored.
func draftCommit(repo *git.Repo, draft *git.Draft, head *git.Commit, changes []Change) (git.ID, error) {
	tree, err := draftTree(draft, head, changes)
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

func draftTree(draft *git.Draft, head *git.Commit, changes []Change) (git.ID, error) {
	files := make([]git.Entry, len(changes))
	for i, c := range changes {
		files[i] = c.Entry.With(c.Path, draft.Blob(c.New))
	}
	return draft.Tree(head.Tree, files)
}

// checkUntouched looks once more at working files, since editors take no lock
// and git may have kept us waiting.
func checkUntouched(disk project.Disk, updates []Update) error {
	for _, u := range updates {
		if now, err := disk.Read(u.Path, project.MaxArchive); err != nil || !bytes.Equal(now, u.Old) {
			return cmp.Or(err, fmt.Errorf("%s has just changed", u.Path))
		}
	}
	return nil
}
