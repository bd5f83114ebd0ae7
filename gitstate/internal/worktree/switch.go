package worktree

import (
	"cmp"
	"os"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// Unchanged returns the survey of a working tree that was just borrowed.
func (t Tree) Unchanged(loan Loan) (Survey, error) {
	files, err := t.Apply(loan.Base, loan.Edited)
	return Survey{Head: loan.Base, Files: files, clean: !loan.HasEdits()}, err
}

// Switch moves HEAD, whose branch must be at its commit. The files become those
// of that commit, with the owner's edits where they apply and then the extra
// changes. All else that the survey found is discarded, so it must have been
// saved. A file that has changed since the survey makes it fail.
func (t Tree) Switch(loan Loan, from Survey, to Position, extra []Change) error {
	same, err := t.SameFiles(from.Head, to.Commit)
	if err != nil {
		return err
	}
	plain := from.clean && !loan.HasEdits() && len(extra) == 0
	if plain && same {
		return t.Point(to)
	}
	spared, err := t.spared(loan, from.Files, to.Commit)
	if err != nil {
		return err
	}
	t.awaitIndex()
	if plain && len(spared) == 0 {
		return t.checkOut(to)
	}
	edited, _, err := t.Replay(loan.Edited, loan.Base, to.Commit)
	if err != nil {
		return err
	}
	// HEAD moves last, so that the next run can tell whether all was done.
	if err := t.writeFiles(from.Files, to.Commit, slices.Concat(edited, extra, spared)); err != nil {
		return err
	}
	if err := t.writeIndex(loan, to.Commit); err != nil {
		return err
	}
	return t.Point(to)
}

func (t Tree) checkOut(to Position) error {
	args := []string{"-c", keepReflog, "checkout", "--quiet", "--no-recurse-submodules", "--ignore-other-worktrees", "--no-guess"}
	if to.Branch == "" {
		args = append(args, "--detach")
	}
	_, err := t.run(call{env: []string{"GIT_REFLOG_ACTION=" + ownAction}}, append(args, cmp.Or(to.Branch, string(to.Commit)), "--")...)
	return err
}

// spared returns the changes that keep a switch from deleting or overwriting an
// untouched file, which an agent may have committed by force.
func (t Tree) spared(loan Loan, from, to git.ID) (spared []Change, err error) {
	if !slices.ContainsFunc(loan.Untouched, t.has) {
		return nil, nil
	}
	changes, err := t.Diff(from, to)
	for _, c := range changes {
		if IsWithin(c.Path, loan.Untouched) && t.has(c.Path) {
			spared = append(spared, Change{Path: c.Path, New: c.Old})
		}
	}
	return spared, err
}

// writeFiles takes the working files from one tree to a commit with changes. It
// writes only those that differ.
func (t Tree) writeFiles(from, commit git.ID, changes []Change) error {
	to, err := t.Apply(commit, changes)
	if err != nil || from == to {
		return err
	}
	return t.withScratchIndex(func(file string, env []string) error {
		if err := t.copyIndex(file); err != nil {
			return err
		}
		for _, args := range [][]string{
			{"read-tree", "--reset", string(from)},
			{"update-index", "-q", "--ignore-submodules", "--refresh"},
			{"read-tree", "-m", "-u", "--no-recurse-submodules", string(from), string(to)},
		} {
			if _, err := t.run(call{env: env}, args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// copyIndex saves git from reading every file, and keeps a sparse checkout so.
func (t Tree) copyIndex(to string) error {
	from, err := t.gitFile("index")
	if err != nil {
		return err
	}
	if _, err := os.Stat(from); err != nil {
		return nil // git starts an empty one
	}
	return copyFile(from, to) // with its date: git distrusts the entries that are as young as the index
}

func (t Tree) writeIndex(loan Loan, commit git.ID) error {
	staged, _, err := t.Replay(loan.Staged, loan.Base, commit)
	if err != nil {
		return err
	}
	tree, err := t.Apply(commit, staged)
	if err != nil {
		return err
	}
	if err := t.do("read-tree", "--reset", string(tree)); err != nil {
		return err
	}
	return t.do("update-index", "-q", "--ignore-submodules", "--refresh")
}
