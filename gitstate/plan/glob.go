package plan

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// Globs are patterns for paths from the top of a repository, in any letter
// case. "**" stands for any number of directories.
type Globs []string

// A globState has, for each pattern that can still match inside some directory, the parts of the
// pattern that are left: "specs/*/tasks.md" is {"*", "tasks.md"} inside specs.
type globState [][]string

func (g Globs) start() (state globState) {
	for _, glob := range g {
		state = append(state, strings.Split(strings.ToLower(glob), "/"))
	}
	return state
}

// enter returns what is left of the patterns inside a directory of that name.
func (s globState) enter(dir string) (below globState) {
	dir = strings.ToLower(dir)
	keep := func(parts []string) {
		isKept := slices.ContainsFunc(below, func(other []string) bool { return slices.Equal(other, parts) })
		if len(parts) > 0 && !isKept {
			below = append(below, parts)
		}
	}
	for _, parts := range s {
		for ; len(parts) > 0 && parts[0] == "**"; parts = parts[1:] {
			keep(parts)
		}
		if len(parts) > 0 && matchesName(parts[0], dir) {
			keep(parts[1:])
		}
	}
	return below
}

// matchesFile reports whether a pattern ends at a file of that name.
func (s globState) matchesFile(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(s, func(parts []string) bool {
		for len(parts) > 0 && parts[0] == "**" {
			parts = parts[1:]
		}
		return len(parts) == 0 || len(parts) == 1 && matchesName(parts[0], name)
	})
}

func matchesName(pattern, name string) bool {
	if !strings.ContainsAny(pattern, `*?[\`) {
		return pattern == name
	}
	matches, _ := path.Match(pattern, name)
	return matches
}

// Match reports whether a file's path matches one of the patterns.
func (g Globs) Match(file string) bool {
	state := g.start()
	names := strings.Split(file, "/")
	for _, dir := range names[:len(names)-1] {
		state = state.enter(dir)
	}
	return state.matchesFile(names[len(names)-1])
}

// globEscapes is built once, since Literally is called many times for each commit of a walk.
var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// Literally escapes a path, so that as a pattern it matches only itself.
func Literally(file string) string { return globEscapes.Replace(file) }

// A FilePair is one path in two versions of a repository. Was is the zero File for a new file, and Is is the zero
// File for a deleted one.
type FilePair struct{ Was, Is File }

// Path returns the path that the two files share.
func (p FilePair) Path() string { return cmp.Or(p.Is.Path, p.Was.Path) }

// Diff returns the matching files that differ between two trees. It skips directories that are the same in both,
// so a small change is quick.
func (g Globs) Diff(before, after fs.FS) ([]FilePair, error) {
	w := walker{before: before, after: after}
	return w.run(g, nil)
}

// Differ reports whether a matching file differs between two trees.
func (g Globs) Differ(before, after fs.FS) (bool, error) {
	w := walker{before: before, after: after, stopsAtFirst: true}
	found, err := w.run(g, nil)
	return len(found) > 0, err
}

// Exist reports whether a tree has a matching file.
func (g Globs) Exist(root fs.FS) (bool, error) { return g.Differ(nil, root) }

// First returns the first matching file of a tree, or the zero File.
func (g Globs) First(root fs.FS) (File, error) {
	w := walker{after: root, stopsAtFirst: true}
	found, err := w.run(g, nil)
	return cmp.Or(found...).Is, err
}

// Find returns the matching files of a tree, and enters no directory that skip matches. The cache
// may be nil; with one, a directory that was searched before is not read again.
func (g Globs) Find(root fs.FS, skip Globs, cache *Cache) ([]File, error) {
	w := walker{after: root, cache: cache}
	found, err := w.run(g, skip)
	return seq.Map(found, func(pair FilePair) File { return pair.Is }), err
}

// A walker goes through two trees side by side, and collects the matching files that differ. If
// before is nil, every matching file of after is collected.
type walker struct {
	before, after fs.FS
	cache         *Cache
	stopsAtFirst  bool
	found         []FilePair
}

func (w *walker) run(want, skip Globs) ([]FilePair, error) {
	top := FilePair{Is: File{Path: "."}}
	if w.before != nil {
		top.Was = top.Is
	}
	err := w.walk(top, want.start(), skip.start())
	if errors.Is(err, fs.SkipAll) {
		return w.found, nil
	}
	return w.found, err
}

func (w *walker) walk(dir FilePair, want, skip globState) (err error) {
	var olds, news []fs.DirEntry
	if dir.Was.Path != "" {
		if olds, err = fs.ReadDir(w.before, dir.Was.Path); err != nil {
			return err
		}
	}
	if dir.Is.Path != "" {
		if news, err = fs.ReadDir(w.after, dir.Is.Path); err != nil {
			return err
		}
	}
	for len(olds)+len(news) > 0 {
		var was, is fs.DirEntry
		switch {
		case len(olds) == 0 || len(news) > 0 && news[0].Name() < olds[0].Name():
			is, news = news[0], news[1:]
		case len(news) == 0 || olds[0].Name() < news[0].Name():
			was, olds = olds[0], olds[1:]
		default:
			was, olds = olds[0], olds[1:]
			is, news = news[0], news[1:]
		}
		if old, now := FileAt("", was), FileAt("", is); now.ID != "" && old == now {
			continue
		}
		if err := w.visit(dir.Path(), was, is, want, skip); err != nil {
			return err
		}
	}
	return nil
}

// visit compares the old and the new directory entry of one name. Either may be nil, and a file may have become a
// directory or the reverse.
func (w *walker) visit(parent string, was, is fs.DirEntry, want, skip globState) error {
	name := cmp.Or(is, was).Name()
	var files, dirs FilePair
	files.Was, dirs.Was = fileOrDir(parent, was)
	files.Is, dirs.Is = fileOrDir(parent, is)
	if dirs.Path() != "" && name != ".git" && !skip.matchesFile(name) {
		if err := w.enter(dirs, want.enter(name), skip.enter(name)); err != nil {
			return err
		}
	}
	if files.Path() == "" || !want.matchesFile(name) {
		return nil
	}
	w.found = append(w.found, files)
	if w.stopsAtFirst {
		return fs.SkipAll
	}
	return nil
}

// fileOrDir returns an entry as a file or as a directory. The other result is the zero File.
func fileOrDir(parent string, entry fs.DirEntry) (file, dir File) {
	if entry == nil {
		return File{}, File{}
	}
	found := FileAt(strings.TrimPrefix(parent+"/", "./")+entry.Name(), entry)
	if entry.IsDir() {
		return File{}, found
	}
	return found, File{}
}

// enter walks a subdirectory, unless the cache has its matching files.
func (w *walker) enter(dir FilePair, want, skip globState) error {
	// A search's result is cached only for a directory with at most this many matching files. A change to any file
	// gives the directory a new cache key, so a larger result would seldom be used again.
	const mostCached = 8
	if len(want) == 0 {
		return nil
	}
	if w.cache == nil {
		return w.walk(dir, want, skip)
	}
	patterns := fnv.New64a()
	fmt.Fprint(patterns, want, skip)
	key := dir.Is.Key(strconv.FormatUint(patterns.Sum64(), 36))
	var files []File // cached with paths relative to the directory, which may be renamed
	if w.cache.Get(key, &files) {
		for _, file := range files {
			file.Path = dir.Path() + file.Path
			w.found = append(w.found, FilePair{Is: file})
		}
		return nil
	}
	earlier := len(w.found)
	if err := w.walk(dir, want, skip); err != nil {
		return err
	}
	for _, pair := range w.found[earlier:] {
		pair.Is.Path = strings.TrimPrefix(pair.Is.Path, dir.Path())
		files = append(files, pair.Is)
	}
	if len(files) <= mostCached {
		w.cache.Put(key, files)
	}
	return nil
}
