package worktree

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// A Refusal is git's reason not to merge. It leaves the tree as it was.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// MergeOnto checks out a commit on no branch, and merges a tip into it.
func (t Tree) MergeOnto(base, tip git.ID, message string) error {
	checkout := []string{"checkout", "--quiet", "--detach"}
	if t.Branch() == "" {
		checkout = append(checkout, "--force") // over what an earlier merge and its checks left
	}
	if err := t.do(append(checkout, string(base))...); err != nil {
		return refusal(err)
	}
	return t.merge("--no-ff", tip, message)
}

// CatchUp merges a commit into the branch, if that lacks it.
func (t Tree) CatchUp(commit git.ID, message string) error { return t.merge("--ff", commit, message) }

func (t Tree) merge(mode string, commit git.ID, message string) error {
	err := t.do("merge", "--quiet", "--no-edit", "--no-autostash", "--commit", "--no-squash", mode, "--message="+message, string(commit))
	if err == nil {
		return nil
	}
	conflicts, _ := t.list("diff", "-z", "--name-only", "--diff-filter=U")
	_ = t.do("merge", "--abort") // there may be none to abort
	if len(conflicts) > 0 {
		return &Refusal{"conflict in " + strings.Join(conflicts, ", ")}
	}
	return refusal(err)
}

func refusal(err error) error {
	if failed, ok := errors.AsType[*git.Error](err); ok {
		return &Refusal{failed.Error()}
	}
	return err
}

// Advance moves the branch and the files from one commit to a later one.
// Uncommitted edits stay. Where both change a file it refuses, unless that is
// one of the shared files and the two changes merge.
func (t Tree) Advance(from, to git.ID, shared func(path string) bool, files Files) error {
	fastForward := func() error {
		t.awaitIndex()
		return t.do("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", string(to))
	}
	err := fastForward()
	if head, _ := t.Head(); err == nil || head != from {
		return refusal(err)
	}
	dirty, dirtyErr := t.Dirty()
	changed, changedErr := t.Changed(from, to)
	if err := errors.Join(dirtyErr, changedErr); err != nil {
		return err
	}
	both := slices.DeleteFunc(changed, func(path string) bool {
		// Git names an untracked directory, and not its files.
		return !slices.ContainsFunc(dirty, func(name string) bool {
			return name == path || strings.HasSuffix(name, "/") && strings.HasPrefix(path, name)
		})
	})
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
	base, baseErr := t.File(from, path)
	target, targetErr := t.File(to, path)
	staged, stagedErr := t.staged(path)
	if err := errors.Join(baseErr, targetErr, stagedErr); err != nil {
		return err
	}
	if base == nil || target == nil || !bytes.Equal(staged, base) {
		return inTheWay(path)
	}
	err := files.Edit(path, func(working []byte) ([]byte, error) {
		merged, conflicted, err := git.MergeText(base, working, target, 7)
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
