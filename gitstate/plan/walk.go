package plan

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// Diff calls found for each matching file that differs between two trees. It
// enters no directory that they share, so its cost follows the change. Before
// may be nil. If found returns fs.SkipAll, the walk ends without an error.
func (g Globs) Diff(before, after fs.FS, found func(was, is File) error) error {
	err := globDiff{before, after, found}.walk(".", g.start(), before != nil, true)
	if errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

// Differ reports whether a matching file differs between two trees.
func (g Globs) Differ(before, after fs.FS) (differ bool, err error) {
	err = g.Diff(before, after, func(_, _ File) error {
		differ = true
		return fs.SkipAll
	})
	return differ, err
}

// Exist reports whether a tree has a matching file.
func (g Globs) Exist(root fs.FS) (bool, error) { return g.Differ(nil, root) }

type globDiff struct {
	before, after fs.FS
	found         func(was, is File) error
}

func (d globDiff) walk(dir string, state globState, inBefore, inAfter bool) (err error) {
	var olds, news []fs.DirEntry
	if inBefore {
		if olds, err = fs.ReadDir(d.before, dir); err != nil {
			return err
		}
	}
	if inAfter {
		if news, err = fs.ReadDir(d.after, dir); err != nil {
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
		if err := d.visit(dir, state, was, is); err != nil {
			return err
		}
	}
	return nil
}

func (d globDiff) visit(dir string, state globState, was, is fs.DirEntry) error {
	either := is
	if is == nil {
		either = was
	}
	wasDir, isDir := was != nil && was.IsDir(), is != nil && is.IsDir()
	if !wasDir && !isDir && !state.matchesFile(either.Name()) {
		return nil
	}
	below, matches := state.enter(either.Name())
	name := path.Join(dir, either.Name())
	if len(below) > 0 && (wasDir || isDir) && either.Name() != ".git" {
		if err := d.walk(name, below, wasDir, isDir); err != nil {
			return err
		}
	}
	if wasDir {
		was = nil
	}
	if isDir {
		is = nil
	}
	if matches && (was != nil || is != nil) {
		return d.found(FileAt(name, was), FileAt(name, is))
	}
	return nil
}

// Find returns the matching files of a tree, but for those below the directories
// that skip matches. It reads no directory of git's twice.
func (g Globs) Find(root fs.FS, skip Globs, cache *Cache) ([]File, error) {
	return finder{root, cache}.walk(".", g.start(), skip.start())
}

type finder struct {
	root  fs.FS
	cache *Cache
}

func (f finder) walk(dir string, state, skip globState) (files []File, err error) {
	entries, err := fs.ReadDir(f.root, dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !entry.IsDir() && !state.matchesFile(entry.Name()) {
			continue
		}
		below, matches := state.enter(entry.Name())
		skipBelow, skipped := skip.enter(entry.Name())
		switch file := FileAt(path.Join(dir, entry.Name()), entry); {
		case !entry.IsDir() && matches:
			files = append(files, file)
		case entry.IsDir() && len(below) > 0 && !skipped && entry.Name() != ".git":
			found, err := f.remembered(file, below, skipBelow)
			if err != nil {
				return nil, err
			}
			files = append(files, found...)
		}
	}
	return files, nil
}

// maxRemembered is the most matches that the cache keeps for a directory. One with more
// changes so often that its entry would seldom be used.
const maxRemembered = 8

func (f finder) remembered(dir File, state, skip globState) (files []File, err error) {
	patterns := fnv.New64a()
	fmt.Fprint(patterns, state, skip)
	key := dir.Key(strconv.FormatUint(patterns.Sum64(), 36))
	if quoted, known := f.cache.Get(key); known {
		records, err := strconv.Unquote(quoted)
		for record := range strings.FieldsFuncSeq(records, func(r rune) bool { return r == 0 }) {
			id, name, _ := strings.Cut(record, " ")
			files = append(files, File{Path: dir.Path + name, ID: id})
		}
		return files, err
	}
	files, err = f.walk(dir.Path, state, skip)
	if err != nil {
		return nil, err
	}
	if len(files) > maxRemembered {
		return files, nil
	}
	var records strings.Builder
	for _, file := range files {
		if file.Link {
			return files, nil
		}
		records.WriteString(file.ID + " " + strings.TrimPrefix(file.Path, dir.Path) + "\x00")
	}
	f.cache.Put(key, strconv.Quote(records.String()))
	return files, nil
}
