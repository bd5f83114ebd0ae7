// Package checkout fast-forwards a working tree in which a person is at work,
// whole or not at all. Git alone leaves the files half written if a filter fails
// or the disk is full.
package checkout

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// An Update moves the branch that is checked out from one commit to a later one.
type Update struct {
	Git git.Client
	// Branch is "" for a detached HEAD.
	Branch   string
	From, To git.ID
	// Backup is a directory that only this Update uses. It is deleted afterwards.
	Backup string
	// Mergeable says in which files uncommitted edits are merged with the change.
	// Edits to any other file that the change touches make the Update fail.
	Mergeable func(path string) bool
}

// An InTheWayError names the user's uncommitted files that an Update would overwrite.
type InTheWayError struct{ Paths []string }

func (e *InTheWayError) Error() string {
	return "your uncommitted changes to " + notice.Abridge(e.Paths, notice.Few) + " are in the way; commit or stash them"
}

// Apply makes the update, and keeps the user's uncommitted edits. After an error nothing has
// changed, unless Backup is still there: then the files could not be put back, and Undo must follow.
func (u Update) Apply() error {
	changes, err := u.Git.DiffTrees(u.From, u.To)
	if err != nil {
		return err
	}
	err = u.try(changes, nil)
	if _, refused := errors.AsType[*git.Error](err); !refused || ospath.Exists(u.Backup) {
		return err
	}
	edited, statusErr := u.editedAmong(changes)
	if statusErr != nil {
		return errors.Join(err, statusErr)
	}
	if len(edited) == 0 {
		return err
	}
	if own := slices.DeleteFunc(seq.Map(edited, pathOf), u.Mergeable); len(own) > 0 {
		return &InTheWayError{own}
	}
	return u.try(changes, edited)
}

func pathOf(change git.EntryDiff) string { return change.Path }

// try backs up the files and fast-forwards, and restores them on failure. A file with uncommitted edits is merged
// beforehand, and its new committed version is staged, so that git's fast-forward leaves the file alone.
func (u Update) try(changes, edited []git.EntryDiff) error {
	// First restore any backup that an earlier try has left, since it may have the only copy of the user's files.
	if err := u.Undo(); err != nil {
		return err
	}
	merges, err := u.mergeEdits(edited)
	if err != nil {
		return err
	}
	if err := u.save(changes, merges); err != nil {
		return errors.Join(fmt.Errorf("cannot save the files that would change: %w", err), os.RemoveAll(u.Backup))
	}
	if err := u.write(merges); err != nil {
		return errors.Join(err, u.Undo())
	}
	return os.RemoveAll(u.Backup)
}

var errMoved = errors.New("you have moved HEAD meanwhile")

// write changes the files and moves the branch. It checks HEAD as late as it can: git would
// fast-forward from any earlier commit, and so bring back a commit that the user has just dropped.
func (u Update) write(merges []merge) error {
	now, err := u.Git.Checkout()
	if err != nil {
		return err
	}
	if now.Branch != u.Branch || now.Head != u.From || now.Busy {
		return errMoved
	}
	for _, m := range merges {
		if err := u.replace(m); err != nil {
			return err
		}
	}
	if err := u.reset(u.To, seq.Map(merges, func(m merge) string { return m.path })); err != nil {
		return err
	}
	_, err = u.Git.Call(git.Call{Hooks: true},
		"merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", string(u.To))
	return err
}

// editedAmong keeps those changes that would overwrite an uncommitted edit or an untracked file of the user's.
func (u Update) editedAmong(changes []git.EntryDiff) ([]git.EntryDiff, error) {
	dirty, err := git.Read(u.Git, (*git.Repo).Dirty)
	return seq.Filter(changes, func(change git.EntryDiff) bool {
		isUntracked := change.Old.ID == "" && hasFile(u.Git.Top, change.Path)
		return isUntracked || slices.Contains(dirty, change.Path)
	}), err
}

// A merge is a file that the user has edited, and that the fast-forward changes too. edited is the user's text,
// and merged has both changes.
type merge struct {
	path           string
	edited, merged []byte
}

func (u Update) mergeEdits(edited []git.EntryDiff) (merges []merge, err error) {
	if len(edited) == 0 {
		return nil, nil
	}
	staged, err := u.Git.DiffIndex()
	if err != nil {
		return nil, err
	}
	for _, change := range edited {
		isStaged := slices.Contains(seq.Map(staged, pathOf), change.Path)
		if isStaged || !change.Old.IsRegular() || !change.New.IsRegular() || !hasFile(u.Git.Top, change.Path) {
			return nil, &InTheWayError{[]string{change.Path}}
		}
		m, err := u.mergeEdit(change)
		if err != nil {
			return nil, err
		}
		merges = append(merges, m)
	}
	return merges, nil
}

func (u Update) mergeEdit(change git.EntryDiff) (merge, error) {
	// --filters gives both versions as a checkout would write them, with the user's line endings.
	var base, target strings.Builder
	_, baseErr := u.Git.Call(git.Call{Stdout: &base}, "cat-file", "--filters", "--path="+change.Path, string(change.Old.ID))
	_, targetErr := u.Git.Call(git.Call{Stdout: &target}, "cat-file", "--filters", "--path="+change.Path, string(change.New.ID))
	edited, editedErr := lockedfile.Read(u.path(change.Path), textfile.MaxSize)
	if err := errors.Join(baseErr, targetErr, editedErr); err != nil {
		return merge{}, err
	}
	const markerSize = 7
	merged, conflicted, err := git.MergeText([]byte(base.String()), edited, []byte(target.String()), markerSize)
	if err != nil {
		return merge{}, err
	}
	if conflicted {
		return merge{}, &InTheWayError{[]string{change.Path}}
	}
	return merge{change.Path, edited, merged}, nil
}

// draftSuffix ends the temporary name of a merged file.
const draftSuffix = ".gsd-state-new"

// replace atomically writes a file's merged text. It fails if the user has edited the file again meanwhile.
func (u Update) replace(m merge) error {
	file := u.path(m.path)
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	if err := os.WriteFile(file+draftSuffix, m.merged, info.Mode()); err != nil {
		return err
	}
	now, err := lockedfile.Read(file, textfile.MaxSize)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, m.edited) {
		return fmt.Errorf("you have changed %s meanwhile", m.path)
	}
	return os.Rename(file+draftSuffix, file)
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

// hasFile reports whether name, below the directory top, is a file or a symlink. Like git, it follows no symlink.
func hasFile(top, name string) bool {
	info, err := os.Lstat(filepath.Join(top, filepath.FromSlash(name)))
	return err == nil && !info.IsDir() && !isBelowFile(top, name)
}

// isBelowFile reports whether a path such as a/b is blocked because a is a file or a link.
func isBelowFile(top, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(top, filepath.FromSlash(dir))); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}
