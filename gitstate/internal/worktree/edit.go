package worktree

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// Files writes the files of a working tree.
type Files interface {
	// Edit replaces a file by what change makes of it. Nil stands for no file.
	Edit(path string, change func(old []byte) ([]byte, error)) error
}

// An Edit changes any copy of a file, and changes nothing when made again. Nil
// stands for no file.
type Edit struct {
	Path  string
	Apply func(old []byte) []byte
}

// CommitEdits commits these edits and nothing else. It edits the working
// files, the index and HEAD's files each on their own, so that uncommitted
// changes stay so. The commit comes last: until then a second call repairs a
// crash. Commit makes the commit, with these entries in its environment.
func (t Tree) CommitEdits(edits []Edit, files Files, commit func(env ...string) error) error {
	head, err := t.Head()
	if err != nil {
		return err
	}
	var toIndex, toCommit []byte
	for _, edit := range edits {
		err := files.Edit(edit.Path, func(old []byte) ([]byte, error) { return edit.Apply(old), nil })
		if err != nil {
			return err
		}
		staged, err := t.staged(edit.Path)
		if err != nil {
			return err
		}
		committed, err := t.File(head, edit.Path)
		if err != nil {
			return err
		}
		if toIndex, err = t.appendEntry(toIndex, edit, staged); err != nil {
			return err
		}
		if toCommit, err = t.appendEntry(toCommit, edit, committed); err != nil {
			return err
		}
	}
	t.awaitIndex()
	if _, err := t.run(call{input: toIndex}, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "gsd-state-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	if _, err := t.run(call{env: index}, "read-tree", string(head)); err != nil {
		return err
	}
	if _, err := t.run(call{index, toCommit}, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return commit(index...)
}

// appendEntry adds the input of "git update-index --index-info" for one edit.
func (t Tree) appendEntry(input []byte, edit Edit, old []byte) ([]byte, error) {
	edited := edit.Apply(old)
	if bytes.Equal(old, edited) && (old == nil) == (edited == nil) {
		return input, nil
	}
	return read(t, func(repo *git.Repo) ([]byte, error) {
		mode := "100644"
		if edited == nil {
			mode = "0" // removes the entry, whatever the id
		}
		draft := repo.Draft()
		return fmt.Appendf(input, "%s %s\t%s\x00", mode, draft.Blob(edited), edit.Path), draft.Store()
	})
}

// staged returns the index's copy of a file, or nil if it has none.
func (t Tree) staged(path string) ([]byte, error) {
	return read(t, func(repo *git.Repo) ([]byte, error) {
		entries, err := repo.Staged(filepath.Base(path))
		for _, entry := range entries {
			if entry.Name == path {
				return contentOf(repo, entry.Entry)
			}
		}
		return nil, err
	})
}

func contentOf(repo *git.Repo, entry git.Entry) ([]byte, error) {
	if entry.ID == "" {
		return nil, nil
	}
	content, err := repo.Blob(entry.ID, textfile.MaxSize)
	return append([]byte{}, content...), err
}
