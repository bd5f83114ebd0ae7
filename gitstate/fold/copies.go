package fold

import (
	"bytes"
	"errors"
	"fmt"
	"path"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// editCopies returns the new content of the index and of the working files. Either may
// differ from the commit, so each copy is edited on its own and keeps what its owner
// wrote.
func (t *Turn) editCopies(patches []Patch, draft *git.Draft) (additions []git.Addition, updates []Update, err error) {
	w := t.writer
	var paths, names []string
	for _, patch := range patches {
		paths = append(paths, patch.Path)
		names = append(names, path.Base(patch.Path))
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
	for _, patch := range patches {
		entry := project.StagedAt(index, patch.Path)
		if entry.Unmerged {
			continue
		}
		staged, working, err := w.editBoth(patch, entry)
		if err != nil {
			return nil, nil, err
		}
		if staged.changes() {
			additions = append(additions, git.Addition{
				Entry: entry.With(patch.Path, draft.Blob(staged.New)), Working: likeness(staged.New, working.New), Assumed: entry.Assumed,
			})
		}
		if working.changes() {
			updates = append(updates, working)
		}
	}
	return additions, updates, nil
}

// checkReachable refuses a file that is a symbolic link, or that a sparse checkout leaves
// out.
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
func (w *Writer) editBoth(patch Patch, entry git.Staged) (staged, working Update, err error) {
	inIndex := patch.Old
	if entry.ID != patch.Entry.ID {
		inIndex, err = project.Blob(w.Git, patch.Path, entry.Entry, patch.edit.limit)
		if err != nil {
			return staged, working, err
		}
	}
	onDisk, err := w.Disk.Read(patch.Path, patch.edit.limit)
	if err != nil {
		return staged, working, err
	}
	// Copies that differ by more than line ends may do so because of a filter.
	if likeness(inIndex, onDisk) == git.Different {
		filter, err := w.Git.Filter(patch.Path)
		if err != nil {
			return staged, working, err
		}
		if filter != "" {
			return staged, working, errFiltered(patch.Path, filter)
		}
	}
	staged, stagedErr := patch.applyTo(inIndex)
	working, workingErr := patch.applyTo(onDisk)
	return staged, working, errors.Join(stagedErr, workingErr)
}

// applyTo edits another copy than the commit's. One that someone has deleted
// or damaged is left as it is.
func (patch Patch) applyTo(content []byte) (Update, error) {
	u := Update{patch.Path, content, content}
	switch {
	case content == nil && patch.Entry.ID != "":
	case bytes.Equal(content, patch.Old):
		u.New = patch.New
	default:
		edited, err := patch.edit.apply(content)
		if problem.Is(err) {
			return u, nil
		}
		if err != nil {
			return u, err
		}
		u.New = edited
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
