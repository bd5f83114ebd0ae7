package fold

import (
	"bytes"
	"errors"
	"fmt"
	"path"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// editCopies returns the new content of the index and of the working files. Either may
// differ from the commit, so each copy is edited on its own and keeps what the user wrote.
func (t *Turn) editCopies(patches []Patch, draft *git.Draft) (additions []git.Addition, updates []Update, err error) {
	paths := Paths(updatesOf(patches))
	if err := t.Git.WaitForIndex(); err != nil {
		return nil, nil, err
	}
	index, err := t.Git.Staged(seq.Map(paths, path.Base)...)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range paths {
		if err := checkWritable(t.Projects.Disk, name, project.StagedAt(index, name)); err != nil {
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
		staged, working, err := t.editStagedAndWorking(patch, entry)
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

// checkWritable refuses a file that is a symbolic link, or that a sparse checkout leaves out.
func checkWritable(disk project.Disk, name string, entry git.Staged) error {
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

func (w *Writer) editStagedAndWorking(patch Patch, entry git.Staged) (staged, working Update, err error) {
	inIndex := patch.Old
	if entry.ID != patch.Entry.ID {
		if inIndex, err = project.Blob(w.Git, patch.Path, entry.Entry, patch.edit.limit); err != nil {
			return staged, working, err
		}
	}
	onDisk, err := w.Projects.Disk.Read(patch.Path, patch.edit.limit)
	if err != nil {
		return staged, working, err
	}
	// If the staged and working copies differ by more than line ends, a filter such as git-crypt may be the cause.
	if likeness(inIndex, onDisk) == git.Different {
		if err := checkUnfiltered(w.Git, patch.Path); err != nil {
			return staged, working, err
		}
	}
	staged, stagedErr := patch.applyTo(inIndex)
	working, workingErr := patch.applyTo(onDisk)
	return staged, working, errors.Join(stagedErr, workingErr)
}

// applyTo makes a patch's edit in the staged or working copy of the file. A copy that
// someone has deleted or damaged is left as it is.
func (patch Patch) applyTo(content []byte) (Update, error) {
	unchanged := Update{patch.Path, content, content}
	if content == nil && patch.Entry.ID != "" {
		return unchanged, nil
	}
	if bytes.Equal(content, patch.Old) {
		return Update{patch.Path, content, patch.New}, nil
	}
	edited, err := patch.edit.apply(content)
	if problem.Is(err) {
		return unchanged, nil
	}
	return Update{patch.Path, content, edited}, err
}

// likeness says whether two copies of a file are the same, differ at most in their line
// ends, or differ by more.
func likeness(staged, working []byte) git.Likeness {
	withLF := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	switch {
	case bytes.Equal(staged, working) && !bytes.Contains(staged, []byte("\r")):
		return git.Identical
	case bytes.Equal(withLF(staged), withLF(working)):
		return git.Converted
	}
	return git.Different
}
