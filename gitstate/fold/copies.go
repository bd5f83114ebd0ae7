package fold

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// editCopies works out what changes make of the index and the working files.
// Either may differ from the commit, and keeps what its owner wrote.
func (t *Turn) editCopies(changes []Change, draft *git.Draft) (additions []git.Addition, updates []Update, err error) {
	w := t.writer
	var paths, names []string
	for _, c := range changes {
		paths, names = append(paths, c.Path), append(names, path.Base(c.Path))
	}
	if err := w.Git.WaitForIndex(); err != nil {
		return nil, nil, err
	}
	index, err := w.Git.Staged(names...)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range paths {
		if err := checkReachable(w.Disk, name, project.StagedAt(index, name)); err != nil {
			return nil, nil, err
		}
	}
	if err := t.Take(paths...); err != nil {
		return nil, nil, err
	}
	for _, c := range changes {
		entry := project.StagedAt(index, c.Path)
		if entry.Unmerged {
			continue
		}
		staged, working, err := w.editBoth(c, entry)
		if err != nil {
			return nil, nil, err
		}
		if staged.changes() {
			additions = append(additions, git.Addition{
				Entry: entry.With(c.Path, draft.Blob(staged.New)), Working: likeness(staged.New, working.New), Assumed: entry.Assumed,
			})
		}
		if working.changes() {
			updates = append(updates, working)
		}
	}
	return additions, updates, nil
}

// checkReachable refuses a file that is not plainly in the working tree.
func checkReachable(disk project.Disk, name string, entry git.Staged) error {
	switch {
	case entry.Sparse && disk.Has(name):
		return unsafeError{fmt.Errorf("git is told to skip %s; run `git update-index --no-skip-worktree %[1]s`", name)}
	case entry.Sparse:
		return unsafeError{fmt.Errorf("%s is outside the sparse checkout; run `git sparse-checkout add %s`", name, path.Dir(name))}
	case disk.IsLink(name):
		return errSymlink(name)
	}
	return nil
}

// editBoth makes a change to a file's staged and working copies.
func (w *Writer) editBoth(c Change, entry git.Staged) (staged, working Update, err error) {
	inIndex := c.Old
	if entry.ID != c.Entry.ID {
		inIndex, err = project.Blob(w.Git, c.Path, entry.Entry, c.edit.limit)
	}
	onDisk, diskErr := w.Disk.Read(c.Path, c.edit.limit)
	if err := errors.Join(err, diskErr); err != nil {
		return staged, working, err
	}
	// Copies that differ by more than line ends may do so because of a filter.
	if likeness(inIndex, onDisk) == git.Different {
		if filter, err := w.Git.Filter(c.Path); filter != "" || err != nil {
			return staged, working, cmp.Or(err, errFiltered(c.Path, filter))
		}
	}
	staged, stagedErr := c.applyTo(inIndex)
	working, workingErr := c.applyTo(onDisk)
	return staged, working, errors.Join(stagedErr, workingErr)
}

// applyTo edits another copy than the commit's. One that someone has deleted
// or damaged is left as it is.
func (c Change) applyTo(content []byte) (Update, error) {
	u := Update{c.Path, content, content}
	switch {
	case content == nil && c.Entry.ID != "":
	case bytes.Equal(content, c.Old):
		u.New = c.New
	default:
		if edited, err := c.edit.apply(content); err == nil {
			u.New = edited
		} else if !problem.Is(err) {
			return u, err
		}
	}
	return u, nil
}

func likeness(staged, working []byte) git.Likeness {
	lf := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	switch {
	case bytes.Equal(staged, working) && !bytes.Contains(staged, []byte("\r")):
		return git.Identical
	case bytes.Equal(lf(staged), lf(working)):
		return git.Converted
	}
	return git.Different
}
