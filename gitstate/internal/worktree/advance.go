package worktree

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// Files writes the files of a working tree.
type Files interface {
	// Edit replaces a file by what change makes of it. Nil stands for no file.
	Edit(path string, change func(old []byte) ([]byte, error)) error
}

// Advance moves the branch and the files from one commit to a later one.
// Uncommitted edits stay. Where both change a file it refuses, unless that is
// one of the shared files and the two changes merge.
func (t Tree) Advance(from, to git.ID, shared func(path string) bool, files Files) error {
	fastForward := func() error {
		t.awaitIndex()
		_, err := t.run(call{hooks: true}, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", string(to))
		return err
	}
	err := fastForward()
	if head, _ := t.Head(); head == to || err == nil {
		return nil
	} else if head != from {
		return refusal(err)
	}
	s, statusErr := t.status()
	changed, changedErr := t.Diff(from, to)
	if err := errors.Join(statusErr, changedErr); err != nil {
		return err
	}
	both := slices.DeleteFunc(Paths(changed), func(path string) bool { return !IsWithin(path, s.dirty) })
	if len(both) == 0 {
		return refusal(err)
	}
	if own := slices.DeleteFunc(slices.Clone(both), shared); len(own) > 0 {
		return inTheWay(own...)
	}
	for _, path := range both {
		if err := t.carry(path, from, to, files); err != nil {
			return err
		}
	}
	return refusal(fastForward())
}

func inTheWay(paths ...string) error {
	return &Refusal{"uncommitted changes to " + strings.Join(paths, ", ") + " are in the way"}
}

// carry brings one file with unstaged edits to a commit, ahead of the branch.
// A fast-forward then finds the index as it wants it, and leaves the file alone.
func (t Tree) carry(path string, from, to git.ID, files Files) error {
	base, baseErr := t.Content(from, path)
	target, targetErr := t.Content(to, path)
	staged, stagedErr := t.staged(path)
	if err := errors.Join(baseErr, targetErr, stagedErr); err != nil {
		return err
	}
	if base == nil || target == nil || !bytes.Equal(staged, base) {
		return inTheWay(path)
	}
	err := files.Edit(path, func(working []byte) ([]byte, error) {
		merged, conflicted, err := git.MergeText(base, working, target, markerSize)
		if working == nil || conflicted {
			return nil, inTheWay(path)
		}
		return merged, err
	})
	if err != nil {
		return err
	}
	return t.do("reset", "--quiet", string(to), "--", ":(literal)"+path)
}

// staged returns the index's copy of a file, or nil if it has none.
func (t Tree) staged(name string) ([]byte, error) {
	return read(t, func(repo *git.Repo) ([]byte, error) {
		entries, err := repo.Staged(path.Base(name))
		for _, entry := range entries {
			if entry.Name == name {
				return contentOf(repo, entry.Entry)
			}
		}
		return nil, err
	})
}
