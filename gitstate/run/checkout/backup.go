package checkout

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// In an Update's backup, beforeDir has the user's files as they were, and mergedDir the new text of the files
// whose uncommitted edits are merged. Undo trusts a backup only if completeFile, which is written last, exists.
const (
	beforeDir    = "before"
	mergedDir    = "merged"
	completeFile = "complete"
	// changesFile lists what the update changes. Undo cannot ask git for that: no ref holds the new
	// commit until the branch has moved, so "git gc" may prune it after a kill.
	changesFile = "changes"
)

func (u Update) saved(dir, name string) string {
	return filepath.Join(u.Backup, dir, filepath.FromSlash(name))
}

// save backs up the files that the update will replace. Git replaces a file rather than writing into it, so a hard
// link will do as a backup, and needs no room on a full disk.
func (u Update) save(changes []git.EntryDiff, merges []merge) error {
	if err := os.MkdirAll(u.Backup, 0o700); err != nil {
		return err
	}
	for _, change := range changes {
		if !hasFile(u.Git.Top, change.Path) {
			continue
		}
		if err := linkOrCopy(u.path(change.Path), u.saved(beforeDir, change.Path)); err != nil {
			return err
		}
	}
	for _, m := range merges {
		file := u.saved(mergedDir, m.path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, m.merged, 0o600)); err != nil {
			return err
		}
	}
	raw := strings.Join(seq.Map(changes, git.EntryDiff.Raw), "")
	if err := os.WriteFile(filepath.Join(u.Backup, changesFile), []byte(raw), 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(u.Backup, completeFile), nil, 0o600)
}

// Undo takes back an Update that failed or was killed. It touches only
// what the Update wrote, so all that the user has done since stays.
func (u Update) Undo() error {
	if !ospath.Exists(filepath.Join(u.Backup, completeFile)) {
		return os.RemoveAll(u.Backup)
	}
	if err := u.undo(); err != nil {
		return fmt.Errorf("cannot take back a half-done update of your checkout, whose files are in %s as they were: %w", u.Backup, err)
	}
	return os.RemoveAll(u.Backup)
}

func (u Update) undo() error {
	raw, changesErr := os.ReadFile(filepath.Join(u.Backup, changesFile))
	committed, committedErr := u.Git.DiffTrees(u.From, "HEAD")
	staged, stagedErr := u.Git.DiffIndex()
	if err := errors.Join(changesErr, committedErr, stagedErr); err != nil {
		return err
	}
	// A file that a commit has changed since is no longer the Update's to put back.
	committedPaths := seq.Map(committed, pathOf)
	changes := seq.Filter(git.ParseRawDiffs(string(raw)), func(change git.EntryDiff) bool { return !slices.Contains(committedPaths, change.Path) })
	// A staged change to a file that the Update has not replaced was staged by the user.
	ours := seq.Filter(changes, func(change git.EntryDiff) bool { return slices.Contains(staged, change) && !u.isUntouched(change) })
	if err := u.reset("HEAD", seq.Map(ours, pathOf)); err != nil {
		return err
	}
	// All new files are removed before any old one is restored, since a file may replace a folder.
	for _, change := range changes {
		if err := u.removeWritten(change); err != nil {
			return err
		}
	}
	for _, change := range changes {
		if !u.hasSaved(change) || ospath.Exists(u.path(change.Path)) || isBelowFile(u.Git.Top, change.Path) {
			continue
		}
		if err := linkOrCopy(u.saved(beforeDir, change.Path), u.path(change.Path)); err != nil {
			return err
		}
	}
	return nil
}

func (u Update) hasSaved(change git.EntryDiff) bool {
	return hasFile(filepath.Join(u.Backup, beforeDir), change.Path)
}

// isUntouched reports whether the Update has left a file alone: the file is still the same inode
// as its backup, or it was to be deleted and the user had deleted it before.
func (u Update) isUntouched(change git.EntryDiff) bool {
	if !u.hasSaved(change) {
		return change.New.ID == "" && !change.Old.IsSubmodule()
	}
	return isSameFile(u.path(change.Path), u.saved(beforeDir, change.Path))
}

// removeWritten removes a file if the Update has written it, and then the folders that are empty.
func (u Update) removeWritten(change git.EntryDiff) error {
	file := u.path(change.Path)
	if hasFile(filepath.Join(u.Backup, mergedDir), change.Path) {
		_ = os.Remove(file + draftSuffix) // this temporary file is left if the Update was killed
	}
	if !hasFile(u.Git.Top, change.Path) || u.isUntouched(change) || !u.hasWritten(change) {
		return nil
	}
	if err := os.Remove(file); err != nil {
		return err
	}
	for dir := path.Dir(change.Path); dir != "." && os.Remove(u.path(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

// hasWritten reports whether a file has the Update's new content, or only the first part of it, as on a full disk.
func (u Update) hasWritten(change git.EntryDiff) bool {
	file := u.path(change.Path)
	if change.New.ID == "" || change.New.IsSubmodule() {
		return false
	}
	wanted, _ := git.Read(u.Git, func(repo *git.Repo) ([]byte, error) { return repo.Blob(change.New.ID, textfile.MaxSize) })
	if target, err := os.Readlink(file); err == nil {
		return filepath.ToSlash(target) == string(wanted)
	}
	if content, err := lockedfile.Read(file, textfile.MaxSize); err == nil {
		merged, mergedErr := os.ReadFile(u.saved(mergedDir, change.Path))
		if bytes.HasPrefix(wanted, content) || mergedErr == nil && bytes.Equal(content, merged) {
			return true
		}
	}
	id, _ := u.Git.Run("hash-object", "--", change.Path) // for a file that is too large to read, or has a filter
	return git.ID(id) == change.New.ID
}

func isSameFile(a, b string) bool {
	one, oneErr := os.Lstat(a)
	other, otherErr := os.Lstat(b)
	return oneErr == nil && otherErr == nil && os.SameFile(one, other)
}

// linkOrCopy makes a hard link, or a copy where the file system has none.
func linkOrCopy(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	if os.Link(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
