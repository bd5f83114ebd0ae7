package worktree

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Spares are for settings, keys and notes, and these bounds leave out what a build makes.
const (
	maxSpareSize = 1 << 20
	maxSpares    = 500
	// maxSpareDir is for the files of one ignored directory.
	maxSpareDir = 50
)

// Spares is a directory with copies of the owner's files that git could not give
// back: those that it ignores, or is told not to look at. They may be secret, so
// they are in no commit.
type Spares string

func (s Spares) path(name string) string { return filepath.Join(string(s), filepath.FromSlash(name)) }

// add copies a file. The directory is private, since the file's own may have been.
func (s Spares) add(name, file string) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	return copyFile(file, s.path(name))
}

// MakeSpares copies the small files among some ignored places, and those that are
// marked assume-unchanged or skip-worktree. One that cannot be read has no copy.
func (t Tree) MakeSpares(spares Spares, places []string) error {
	marked, err := t.marked()
	if err := errors.Join(err, os.RemoveAll(string(spares))); err != nil {
		return err
	}
	var single, inDirs []string
	for _, place := range slices.Concat(places, marked) {
		if files := t.smallFiles(place); slices.Contains(files, place) {
			single = append(single, place)
		} else {
			inDirs = append(inDirs, files...)
		}
	}
	names := slices.Concat(single, inDirs)
	for _, name := range names[:min(len(names), maxSpares)] {
		if err := spares.add(name, t.path(name)); err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (t Tree) marked() (names []string, err error) {
	out, err := t.git("ls-files", "-v", "-z")
	for _, record := range records(out) {
		if tag, name, _ := strings.Cut(record, " "); tag != "H" {
			names = append(names, name)
		}
	}
	return names, err
}

// smallFiles returns those at or below a place, or none for a cache or a large directory.
func (t Tree) smallFiles(place string) (names []string) {
	seen := 0
	err := filepath.WalkDir(t.path(place), func(file string, entry fs.DirEntry, err error) error {
		seen++
		if err != nil || seen > maxSpareDir || entry.Name() == ".git" || entry.IsDir() && strings.Contains(entry.Name(), "cache") {
			return errors.ErrUnsupported
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() <= maxSpareSize {
			names = append(names, place+filepath.ToSlash(strings.TrimPrefix(file, t.path(place))))
		}
		return nil
	})
	if err != nil {
		return nil
	}
	return names
}

// copyFile keeps the file's mode and date.
func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o777)
	}
	if err == nil {
		err = os.WriteFile(to, content, info.Mode().Perm())
	}
	if err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// UseSpares sees to the files that differ from their copies. If all ignored files
// are gone, as after "git clean -x", they are restored. A single one may have gone
// for a reason, so otherwise the copies are moved to a directory for the owner.
func (t Tree) UseSpares(spares Spares, loan Loan, dir string) (restored, moved []string, err error) {
	differing := t.differing(spares)
	if len(differing) == 0 {
		return nil, nil, nil
	}
	var gone []string
	if !slices.ContainsFunc(loan.Untouched, t.hasFile) {
		gone = slices.DeleteFunc(slices.Clone(loan.Untouched), t.has)
	}
	for _, name := range differing {
		if IsWithin(name, gone) && !t.isBeyondLink(name) && copyFile(spares.path(name), t.path(name)) == nil {
			restored = append(restored, name)
			continue
		}
		if err := Spares(dir).add(name, spares.path(name)); err != nil {
			return restored, moved, err
		}
		moved = append(moved, name)
		_ = os.Remove(spares.path(name)) // or it is named again
	}
	return restored, moved, nil
}

func (t Tree) hasFile(name string) bool {
	info, err := os.Lstat(t.path(name))
	return err == nil && info.Mode().IsRegular()
}

func (t Tree) differing(spares Spares) (names []string) {
	_ = fs.WalkDir(os.DirFS(string(spares)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !isSame(spares.path(name), t.path(name)) {
			names = append(names, name)
		}
		return nil // most projects have no such directory
	})
	return names
}

func isSame(spare, file string) bool {
	was, wasErr := os.Lstat(spare)
	is, isErr := os.Lstat(file)
	if wasErr != nil || isErr != nil || was.Size() != is.Size() || !is.Mode().IsRegular() {
		return false
	}
	if was.ModTime().Equal(is.ModTime()) {
		return true
	}
	old, oldErr := os.ReadFile(spare)
	now, nowErr := os.ReadFile(file)
	return oldErr == nil && nowErr == nil && bytes.Equal(old, now)
}
