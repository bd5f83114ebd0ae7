package worktree

import (
	"errors"
	"os"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// maxCopied bounds an untracked file that a Loan holds a copy of, so that a data
// set beside the code does not end up in the repository.
const maxCopied = 32 << 20

// A Loan is what a working tree held, beside its commit, when it was lent to an
// attempt. Whatever the attempt does, Switch puts that back.
type Loan struct {
	// Staged and Edited are the owner's changes to Base, in the index and in the files.
	Base           git.ID
	Staged, Edited []Change
	// Untouched are the paths that are neither saved nor written: those that git
	// ignored, other repositories, and very large files.
	Untouched []string
}

// HasEdits reports whether the owner had any.
func (l Loan) HasEdits() bool { return len(l.Staged)+len(l.Edited) > 0 }

func (l Loan) withoutUntouched(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return IsWithin(path, l.Untouched) })
}

var errUnmerged = errors.New("some files have conflicts; see `git status`, and resolve them")

// Borrow takes note of a working tree, and changes nothing in it.
func (t Tree) Borrow(untouched []string) (Loan, error) {
	head, headErr := t.Head()
	s, err := t.status("--ignored=matching")
	if err := errors.Join(headErr, err); err != nil {
		return Loan{}, err
	}
	if s.unmerged {
		return Loan{}, errUnmerged
	}
	loan := Loan{Base: head, Staged: s.staged, Untouched: slices.Concat(untouched, s.ignored, s.repositories)}
	for _, path := range s.untracked {
		if info, err := os.Lstat(t.path(path)); err == nil && info.Size() > maxCopied {
			loan.Untouched = append(loan.Untouched, path)
		}
	}
	_, loan.Edited, err = t.capture(head, loan.withoutUntouched(s.dirty))
	return loan, err
}

// Copy returns a commit that has the owner's edits, for a branch to keep.
func (t Tree) Copy(loan Loan) (git.ID, error) {
	return t.commitChanges(loan.Base, loan.Staged, loan.Edited, "Keep what was staged", "Keep the uncommitted edits")
}

// commitChanges makes a commit of the changes on top of a parent. Between the
// two comes one with the earlier changes, if there are any.
func (t Tree) commitChanges(parent git.ID, earlier, changes []Change, earlierMessage, message string) (git.ID, error) {
	tree, err := t.Apply(parent, changes)
	if err != nil {
		return "", err
	}
	if len(earlier) > 0 {
		if parent, err = t.commitChanges(parent, nil, earlier, "", earlierMessage); err != nil {
			return "", err
		}
	}
	return t.commitTree(tree+"^{tree}", message, []git.ID{parent})
}

// Conflicts lists the owner's edits that do not apply to a commit.
func (t Tree) Conflicts(loan Loan, commit git.ID) ([]string, error) {
	_, edited, editedErr := t.Replay(loan.Edited, loan.Base, commit)
	_, staged, stagedErr := t.Replay(loan.Staged, loan.Base, commit)
	return slices.Compact(slices.Sorted(slices.Values(append(edited, staged...)))), errors.Join(editedErr, stagedErr)
}

// A Survey is what a lent working tree holds now.
type Survey struct {
	Head git.ID
	// Loose are the uncommitted changes that are not the owner's. Each starts
	// from the owner's version.
	Loose []Change
	// Staged are those versions in the index that are nowhere else.
	Staged []Change
	// Repositories are the submodules that differ from Head, and new repositories.
	Repositories []string

	// files is the tree that the working files are.
	files git.ID
	clean bool
}

// Survey stores what is uncommitted, and changes nothing in the working tree.
func (t Tree) Survey(loan Loan) (Survey, error) {
	head, headErr := t.Head()
	s, err := t.status()
	if err := errors.Join(headErr, err); err != nil {
		return Survey{}, err
	}
	survey := Survey{Head: head, Repositories: loan.withoutUntouched(s.repositories), clean: s.isClean()}
	var changes []Change
	if survey.files, changes, err = t.capture(head, loan.withoutUntouched(s.dirty)); err != nil {
		return Survey{}, err
	}
	replayed, _, err := t.Replay(loan.Edited, loan.Base, head)
	if err != nil {
		return Survey{}, err
	}
	expected, edited, working := byPath(replayed), byPath(loan.Edited), byPath(changes)
	has := func(versions map[string]Change, c Change) bool {
		version, ok := versions[c.Path]
		return ok && version.New == c.New
	}
	for _, c := range changes {
		if owners, ok := expected[c.Path]; ok {
			c.Old = owners.New
		}
		if c.Old != c.New && !has(edited, c) {
			survey.Loose = append(survey.Loose, c)
		}
	}
	staged := byPath(loan.Staged)
	survey.Staged = slices.DeleteFunc(s.staged, func(c Change) bool {
		return !c.New.isRegular() || has(working, c) || has(staged, c) || has(edited, c) || IsWithin(c.Path, loan.Untouched)
	})
	return survey, nil
}

// Carry sorts the loose changes into those that can stay through a switch to a
// commit, and those that it would overwrite.
func (t Tree) Carry(loan Loan, from Survey, to git.ID) (stay, conflicts []Change, err error) {
	if len(from.Loose) == 0 {
		return nil, nil, nil
	}
	moved, err := t.Diff(from.Head, to)
	if err != nil {
		return nil, nil, err
	}
	edited, _, err := t.Replay(loan.Edited, loan.Base, to)
	changed, wanted := byPath(moved), byPath(slices.Concat(moved, edited))
	for _, c := range from.Loose {
		if _, overlaps := changed[c.Path]; !overlaps {
			stay = append(stay, c)
		} else if wanted[c.Path].New != c.New { // a killed run may have got that far
			conflicts = append(conflicts, c)
		}
	}
	return stay, conflicts, err
}

// Shelve returns a commit whose own change is these loose ones.
func (t Tree) Shelve(head git.ID, loose []Change) (git.ID, error) {
	var before []Change
	for _, c := range loose {
		before = append(before, Change{Path: c.Path, New: c.Old})
	}
	tree, err := t.Apply(head, before)
	if err != nil {
		return "", err
	}
	if before, err = t.Diff(head, tree); err != nil {
		return "", err
	}
	return t.commitChanges(head, before, loose, "Keep the edits that were there before", "Keep what was left uncommitted")
}

// Unshelve returns the changes of a commit that Shelve made, as changes to the
// files that a survey found. It reports whether all of them still apply.
func (t Tree) Unshelve(shelf git.ID, onto Survey) (changes []Change, ok bool, err error) {
	commit, err := t.Commit(shelf)
	if err != nil || len(commit.Parents) != 1 {
		return nil, false, err
	}
	if changes, err = t.Diff(commit.Parents[0], shelf); err != nil {
		return nil, false, err
	}
	changes, conflicts, err := t.Replay(changes, commit.Parents[0], onto.files)
	return changes, len(conflicts) == 0, err
}
