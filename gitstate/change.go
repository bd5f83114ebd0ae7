package gitstate

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	"github.com/gsd-state/gsd-state/gitstate/lockedfile"
)

// An unsafeError says why a file must be left alone.
type unsafeError struct{ error }

func asUnsafe(err error) (unsafeError, bool) { return errors.AsType[unsafeError](err) }

// An update is the old and new content of one copy of a file.
type update struct {
	path     string
	old, new []byte
}

func (u update) changes() bool { return !bytes.Equal(u.old, u.new) }

// A change is an edit that changes a commit's copy of a file.
type change struct {
	edit
	entry     git.Entry
	committed update
}

// changesTo applies edits to a commit's files, and returns those that bite.
func (r *Repo) changesTo(commit *git.Commit, edits []edit) ([]*change, error) {
	var changes []*change
	for _, e := range edits {
		entry, err := r.git.Lookup(commit.Tree, e.path)
		if err != nil {
			return nil, err
		}
		if entry.ID != "" && !entry.IsRegular() {
			return nil, errSymlink(e.path)
		}
		c := &change{edit: e, entry: entry, committed: update{path: e.path}}
		if c.committed.old, err = r.blob(e.path, entry, e.limit); errors.Is(err, git.ErrTooLarge) {
			return nil, unsafeError{err}
		} else if err != nil {
			return nil, err
		}
		c.committed.new, err = e.apply(c.committed.old)
		if isProblems(err) || git.IsLFSPointer(c.committed.old) {
			return nil, r.blameFilter(e.path, err)
		} else if err != nil {
			return nil, err
		}
		if !c.committed.changes() {
			continue
		}
		// Without the key, ciphertext passes for a file that is yet to be adopted.
		if path.Base(e.path) == statefile.Name && !statefile.MayHaveRegions(c.committed.old) {
			if err := r.checkUnfiltered(e.path); err != nil {
				return nil, err
			}
		}
		changes = append(changes, c)
	}
	return changes, nil
}

func errSymlink(path string) error {
	return unsafeError{fmt.Errorf("%s is a symbolic link; make it a plain file", path)}
}

// blameFilter explains content that is not what it should be.
func (r *Repo) blameFilter(path string, otherwise error) error {
	if err := r.checkUnfiltered(path); err != nil {
		return err
	}
	if otherwise == nil {
		otherwise = fmt.Errorf("%s is a Git LFS pointer; store it as plain text", path)
	}
	return unsafeError{otherwise}
}

func (r *Repo) checkUnfiltered(path string) error {
	filter, err := r.git.Filter(path)
	if filter != "" {
		return unsafeError{fmt.Errorf("%s is filtered (%s); exempt it in .gitattributes, or run `gsd-state sync` before you commit", path, filter)}
	}
	return err
}

// applyTo edits another copy than the commit's. One that someone has deleted
// or damaged is left as it is.
func (c *change) applyTo(content []byte) (update, error) {
	u := update{c.path, content, content}
	switch {
	case content == nil && c.entry.ID != "":
	case bytes.Equal(content, c.committed.old):
		u.new = c.committed.new
	default:
		if edited, err := c.apply(content); err == nil {
			u.new = edited
		} else if !isProblems(err) {
			return u, err
		}
	}
	return u, nil
}

// copies works out a change to the index and to the working tree. An addition
// with no name means that the index stays.
func (r *Repo) copies(c *change, index []git.Staged, draft *git.Draft) (git.Addition, update, error) {
	entry := stagedAt(index, c.path)
	if entry.Unmerged {
		return git.Addition{}, update{}, nil
	}
	stagedContent, stagedErr := c.committed.old, error(nil)
	if entry.ID != c.entry.ID {
		stagedContent, stagedErr = r.blob(c.path, entry.Entry, c.limit)
	}
	workingContent, workingErr := lockedfile.Read(r.git.Path(c.path), c.limit)
	if err := errors.Join(stagedErr, workingErr); err != nil {
		return git.Addition{}, update{}, err
	}
	if !bytes.Equal(stagedContent, workingContent) && !sameText(stagedContent, workingContent) {
		if err := r.checkUnfiltered(c.path); err != nil {
			return git.Addition{}, update{}, err
		}
	}
	staged, stagedErr := c.applyTo(stagedContent)
	working, workingErr := c.applyTo(workingContent)
	var addition git.Addition
	if staged.changes() {
		addition.Entry, addition.Assumed = entry.With(c.path, draft.Blob(staged.new)), entry.Assumed
		if bytes.Equal(staged.new, working.new) && !bytes.Contains(staged.new, []byte("\r")) {
			addition.Working = git.Identical
		} else if sameText(staged.new, working.new) {
			addition.Working = git.Converted
		}
	}
	return addition, working, errors.Join(stagedErr, workingErr)
}

func sameText(a, b []byte) bool {
	lf := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	return bytes.Equal(lf(a), lf(b))
}

// checkReachable refuses files that are not plainly in the working tree.
func (r *Repo) checkReachable(changes []*change, index []git.Staged) error {
	for _, c := range changes {
		if stagedAt(index, c.path).Sparse {
			if r.onDisk(c.path) {
				return unsafeError{fmt.Errorf("git is told to skip %s; run `git update-index --no-skip-worktree %[1]s`", c.path)}
			}
			return unsafeError{fmt.Errorf("%s is outside the sparse checkout; run `git sparse-checkout add %s`", c.path, path.Dir(c.path))}
		}
		if info, err := os.Lstat(r.git.Path(c.path)); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return errSymlink(c.path)
		}
	}
	return nil
}
