package gitstate

import (
	"fmt"
	"path"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// startSwap starts the git process that moves HEAD. It changes nothing until it
// is told to.
func (f *fold) startSwap() {
	if f.swap == nil {
		f.swap = f.git.StartSwap("gsd-state: fold the state into " + f.head.ID.Short())
	}
}

func (f *fold) stopSwap() {
	if f.swap != nil {
		f.swap.Close()
	}
}

// carryOut makes the changes in the working tree and the index and, if amend is
// set, in HEAD. It returns the commit that HEAD then is. The lock must be held.
//
// The order is working files, index, ref, with the ref locked throughout. So a
// crash at any point leaves at worst an update that is not committed yet, and
// there is no journal to recover from.
func (f *fold) carryOut(amend bool) (git.ID, error) {
	draft, final := f.git.Draft(), f.head.ID
	if amend {
		f.startSwap()
		defer f.stopSwap()
		var err error
		// Signing may wait for a person, so it comes before the copies are read.
		if final, err = f.draftFolded(f.head, f.changes, draft); err != nil {
			return "", err
		}
	}
	index, err := f.reachableIndex(f.changes)
	if err != nil {
		return "", err
	}
	release, err := f.holdGSDLocks(pathsOf(f.changes))
	if err != nil {
		return "", err
	}
	defer release()
	additions, writes, err := f.allCopies(f.changes, index, draft)
	if err != nil {
		return "", err
	}

	staging := f.git.StartStaging(additions)
	defer staging.Close()
	if err = draft.Store(); err == nil && amend {
		err = f.swap.Prepare(f.head.ID, final)
	}
	if err == nil {
		err = f.checkUntouched(writes)
	}
	if err == nil {
		err = f.writeAll(writes)
	}
	if err != nil {
		return "", err
	}
	if err := staging.Finish(); err != nil {
		f.unwrite(writes)
		return "", err
	}
	if amend {
		if err := f.swap.Commit(); err != nil {
			return "", fmt.Errorf("%w; the update is staged instead", err)
		}
	}
	return final, nil
}

func pathsOf(changes []*change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.path
	}
	return paths
}

// reachableIndex returns the index's entries for the changes, once it is free.
func (r *Repo) reachableIndex(changes []*change) ([]git.Staged, error) {
	if err := r.git.WaitForIndex(); err != nil {
		return nil, err
	}
	names := pathsOf(changes)
	for i, name := range names {
		names[i] = path.Base(name)
	}
	index, err := r.git.Staged(names...)
	if err != nil {
		return nil, err
	}
	return index, r.checkReachable(changes, index)
}

// allCopies returns what the changes make of the index and the working files.
func (r *Repo) allCopies(changes []*change, index []git.Staged, draft *git.Draft) (additions []git.Addition, writes []update, err error) {
	for _, c := range changes {
		addition, working, err := r.copies(c, index, draft)
		if err != nil {
			return nil, nil, err
		}
		if addition.Name != "" {
			additions = append(additions, addition)
		}
		if working.changes() {
			writes = append(writes, working)
		}
	}
	return additions, writes, nil
}

// draftFolded adds the commit that has the changes to the draft. Git makes a
// signed one, for which the draft so far is stored.
func (r *Repo) draftFolded(head *git.Commit, changes []*change, draft *git.Draft) (git.ID, error) {
	files := make([]git.Entry, len(changes))
	for i, c := range changes {
		files[i] = c.entry.With(c.path, draft.Blob(c.committed.new))
	}
	tree, err := draft.Tree(head.Tree, files)
	if err != nil {
		return "", err
	}
	if !head.IsSigned() {
		return draft.Commit(head, tree), nil
	}
	if err := draft.Store(); err != nil {
		return "", err
	}
	final, err := r.git.SignWithTree(head, tree)
	if err != nil {
		return "", fmt.Errorf("cannot sign the updated commit: %w", err)
	}
	return final, nil
}
