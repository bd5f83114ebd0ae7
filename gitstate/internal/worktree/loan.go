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

// Conflicts lists the owner's edits that neither apply to a commit nor are in it.
func (t Tree) Conflicts(loan Loan, commit git.ID) (paths []string, err error) {
	for _, changes := range [][]Change{loan.Edited, loan.Staged} {
		_, conflicts, err := t.Replay(changes, loan.Base, commit)
		if err != nil {
			return nil, err
		}
		changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !slices.Contains(conflicts, c.Path) })
		lacking, err := t.Lacking(changes, loan.Base, commit)
		if err != nil {
			return nil, err
		}
		paths = append(paths, lacking...)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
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

	// Files is the tree that the working files are.
	Files git.ID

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
	if survey.Files, changes, err = t.capture(head, loan.withoutUntouched(s.dirty)); err != nil {
		return Survey{}, err
	}
	replayed, _, err := t.Replay(loan.Edited, loan.Base, head)
	if err != nil {
		return Survey{}, err
	}
	expected, edited, working := byPath(replayed), byPath(loan.Edited), byPath(changes)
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
// commit, and those that it would overwrite. It leaves out what a switch to that
// or to one of some others had written when it was cut off.
func (t Tree) Carry(loan Loan, from Survey, to git.ID, others []git.ID) (stay, conflicts []Change, err error) {
	loose := slices.Clone(from.Loose)
	var changed map[string]Change
	for _, commit := range append(others, to) {
		if commit == "" || len(loose) == 0 {
			continue
		}
		moved, err := t.Diff(from.Head, commit)
		if err != nil {
			return nil, nil, err
		}
		edited, _, err := t.Replay(loan.Edited, loan.Base, commit)
		if err != nil {
			return nil, nil, err
		}
		written := byPath(slices.Concat(moved, edited))
		changed = byPath(moved)
		loose = slices.DeleteFunc(loose, func(c Change) bool { return has(written, c) })
	}
	for _, c := range loose {
		if _, overlaps := changed[c.Path]; overlaps {
			conflicts = append(conflicts, c)
		} else {
			stay = append(stay, c)
		}
	}
	return stay, conflicts, nil
}

// has reports whether some changes lead to the same version of a file as another.
func has(changes map[string]Change, c Change) bool {
	version, ok := changes[c.Path]
	return ok && version.New == c.New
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

// Shelved returns the changes that Shelve made a commit of, and what they start from.
func (t Tree) Shelved(shelf git.ID) (changes []Change, base git.ID, err error) {
	commit, err := t.Commit(shelf)
	if err != nil || len(commit.Parents) == 0 {
		return nil, shelf, err
	}
	changes, err = t.Diff(commit.Parents[0], shelf)
	return changes, commit.Parents[0], err
}
