// Package checkout fast-forwards a working tree in which a person is at work,
// whole or not at all. Git alone leaves the files half written if a filter fails
// or the disk is full.
package checkout

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// An Update moves the branch that is checked out from one commit to a later one.
type Update struct {
	Git      git.Client
	From, To git.ID
	// Backup is a directory of the Update's own. It is gone again afterwards.
	Backup string
	// Mergeable says in which files uncommitted edits are merged with the change.
	// In any other they are in the way.
	Mergeable func(path string) bool
}

// An InTheWayError names the user's uncommitted files that an Update would overwrite.
type InTheWayError struct{ Paths []string }

func (e *InTheWayError) Error() string {
	return "your uncommitted changes to " + notice.Abridge(e.Paths, notice.Few) + " are in the way; commit or stash them"
}

// Apply keeps the user's uncommitted edits. After an error nothing has changed.
func (u Update) Apply() error {
	changes, err := u.Git.DiffTrees(u.From, u.To)
	if err != nil {
		return err
	}
	err = u.try(changes, nil)
	if _, refused := errors.AsType[*git.Error](err); !refused {
		return err
	}
	edited, statusErr := u.editedAmong(changes)
	if statusErr != nil || len(edited) == 0 {
		return errors.Join(err, statusErr)
	}
	if own := slices.DeleteFunc(seq.Map(edited, pathOf), u.Mergeable); len(own) > 0 {
		return &InTheWayError{own}
	}
	return u.try(changes, edited)
}

func pathOf(change git.EntryDiff) string { return change.Path }

// try merges the edited files first. Git then finds the index as it wants it, and leaves those alone.
func (u Update) try(changes, edited []git.EntryDiff) error {
	if err := u.save(changes); err != nil {
		return errors.Join(fmt.Errorf("cannot save the files that would change: %w", err), os.RemoveAll(u.Backup))
	}
	err := u.mergeEdits(edited)
	if err == nil {
		_, err = u.Git.Call(git.Call{Hooks: true},
			"merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", string(u.To))
	}
	if err == nil {
		return os.RemoveAll(u.Backup)
	}
	return errors.Join(err, u.Undo())
}

// editedAmong returns the changes to files that the user has edited, or has untracked.
func (u Update) editedAmong(changes []git.EntryDiff) ([]git.EntryDiff, error) {
	dirty, err := git.Read(u.Git, (*git.Repo).Dirty)
	return seq.Filter(changes, func(change git.EntryDiff) bool {
		isUntracked := change.Old.ID == "" && isFile(u.path(change.Path))
		return isUntracked || slices.Contains(dirty, change.Path)
	}), err
}

func (u Update) mergeEdits(edited []git.EntryDiff) error {
	if len(edited) == 0 {
		return nil
	}
	staged, err := u.Git.DiffIndex()
	if err != nil {
		return err
	}
	for _, change := range edited {
		isStaged := slices.Contains(seq.Map(staged, pathOf), change.Path)
		if isStaged || !change.Old.IsRegular() || !change.New.IsRegular() || !isFile(u.path(change.Path)) {
			return &InTheWayError{[]string{change.Path}}
		}
		if err := u.mergeEdit(change); err != nil {
			return err
		}
	}
	return u.reset(u.To, seq.Map(edited, pathOf))
}

func (u Update) mergeEdit(change git.EntryDiff) error {
	// These are as a checkout would write them, with the user's line ends.
	var base, target strings.Builder
	_, baseErr := u.Git.Call(git.Call{Stdout: &base}, "cat-file", "--filters", "--path="+change.Path, string(change.Old.ID))
	_, targetErr := u.Git.Call(git.Call{Stdout: &target}, "cat-file", "--filters", "--path="+change.Path, string(change.New.ID))
	file := u.path(change.Path)
	working, workingErr := lockedfile.Read(file, textfile.MaxSize)
	info, infoErr := os.Stat(file)
	if err := errors.Join(baseErr, targetErr, workingErr, infoErr); err != nil {
		return err
	}
	const markerSize = 7
	merged, conflicted, err := git.MergeText([]byte(base.String()), working, []byte(target.String()), markerSize)
	if err != nil {
		return err
	}
	if conflicted {
		return &InTheWayError{[]string{change.Path}}
	}
	written := u.saved(mergedDir, change.Path)
	if err := os.MkdirAll(filepath.Dir(written), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(written, merged, info.Mode()); err != nil {
		return err
	}
	return replace(file, written)
}

// reset gives the index a commit's version of some paths.
func (u Update) reset(commit git.ID, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := u.Git.Call(git.Call{Stdin: strings.NewReader(strings.Join(paths, "\x00"))},
		"--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", string(commit))
	return err
}

func (u Update) path(name string) string { return filepath.Join(u.Git.Top, filepath.FromSlash(name)) }

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}
