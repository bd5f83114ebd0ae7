package fold

import (
	"bytes"
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// applyTracked writes patches to the working tree and the index. If replace is set, it
// also moves HEAD from that commit: to child if there is one, and else to an amended
// commit. It returns the new HEAD.
//
// The order is working files, index, ref, with the ref locked throughout. So a
// crash at any point leaves at worst an update that is not committed yet, and
// there is no journal to recover from.
func (t *Turn) applyTracked(patches []Patch, replace *git.Commit, child git.ID) (final git.ID, err error) {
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
		if final, err = draftCommit(w.Git, draft, replace, patches); err != nil {
			return "", err
		}
	}
	additions, updates, err := t.editCopies(patches, draft)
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

// draftCommit adds to the draft a commit that is head with the patches. Only git can sign
// a commit, so for a signed one it stores the draft and calls git.
func draftCommit(repo *git.Repo, draft *git.Draft, head *git.Commit, patches []Patch) (git.ID, error) {
	tree, err := draftTree(draft, head, patches)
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

func draftTree(draft *git.Draft, head *git.Commit, patches []Patch) (git.ID, error) {
	files := make([]git.Entry, len(patches))
	for i, patch := range patches {
		files[i] = patch.Entry.With(patch.Path, draft.Blob(patch.New))
	}
	return draft.Tree(head.Tree, files)
}

// checkUntouched fails if a working file has changed since it was read. Editors take no
// lock, and we may have waited a while for git.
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
