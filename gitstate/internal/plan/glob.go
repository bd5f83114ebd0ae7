package plan

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Globs are patterns for paths from the top of a repository, in any letter
// case. "**" stands for any number of directories.
type Globs []string

// A globState is what is left of each pattern at some directory.
type globState [][]string

func (g Globs) start() (state globState) {
	for _, glob := range g {
		state = append(state, strings.Split(strings.ToLower(glob), "/"))
	}
	return state
}

// enter returns what is left below a name, and whether a file of that name matches.
func (s globState) enter(name string) (below globState, matches bool) {
	name = strings.ToLower(name)
	keep := func(parts []string) {
		if len(parts) == 0 {
			matches = true
		} else if !slices.ContainsFunc(below, func(other []string) bool { return slices.Equal(other, parts) }) {
			below = append(below, parts)
		}
	}
	for _, parts := range s {
		for ; len(parts) > 0 && parts[0] == "**"; parts = parts[1:] {
			keep(parts)
		}
		if len(parts) == 0 {
			matches = true
		} else if ok, _ := path.Match(parts[0], name); ok {
			keep(parts[1:])
		}
	}
	return below, matches
}

// Match reports whether a file's path matches one of the patterns.
func (g Globs) Match(file string) (matches bool) {
	state := g.start()
	for name := range strings.SplitSeq(file, "/") {
		state, matches = state.enter(name)
	}
	return matches
}

// A globDiff finds the matching files that two trees do not share. It enters no
// directory that they do share, so its cost follows the change.
type globDiff struct {
	before, after fs.FS
	// found gets a nil entry for a side that lacks the file.
	found func(file string, was, is fs.DirEntry)
	err   error
}

// diff calls found for each matching file that differs. Before may be nil.
func (g Globs) diff(before, after fs.FS, found func(file string, was, is fs.DirEntry)) error {
	d := globDiff{before: before, after: after, found: found}
	d.walk(".", g.start(), before != nil, true)
	return d.err
}

// Differ reports whether a matching file differs between two trees, or may.
func (g Globs) Differ(before, after fs.FS) (differ bool) {
	return g.diff(before, after, func(string, fs.DirEntry, fs.DirEntry) { differ = true }) != nil || differ
}

func (d *globDiff) walk(dir string, state globState, inBefore, inAfter bool) {
	olds, news := d.list(d.before, dir, inBefore), d.list(d.after, dir, inAfter)
	for len(olds)+len(news) > 0 {
		var was, is fs.DirEntry
		switch {
		case len(olds) == 0 || len(news) > 0 && news[0].Name() < olds[0].Name():
			is, news = news[0], news[1:]
		case len(news) == 0 || olds[0].Name() < news[0].Name():
			was, olds = olds[0], olds[1:]
		default:
			was, is, olds, news = olds[0], news[0], olds[1:], news[1:]
		}
		if was == nil || is == nil || contentID(is) == "" || contentID(is) != contentID(was) {
			d.visit(dir, state, was, is)
		}
	}
}

func (d *globDiff) visit(dir string, state globState, was, is fs.DirEntry) {
	either := is
	if is == nil {
		either = was
	}
	below, matches := state.enter(either.Name())
	name, wasDir, isDir := path.Join(dir, either.Name()), was != nil && was.IsDir(), is != nil && is.IsDir()
	if len(below) > 0 && (wasDir || isDir) && either.Name() != ".git" {
		d.walk(name, below, wasDir, isDir)
	}
	if wasDir {
		was = nil
	}
	if isDir {
		is = nil
	}
	if matches && (was != nil || is != nil) {
		d.found(name, was, is)
	}
}

func (d *globDiff) list(fsys fs.FS, dir string, has bool) []fs.DirEntry {
	if !has {
		return nil
	}
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		d.err = err
	}
	return entries
}
