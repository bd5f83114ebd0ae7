// Package plantest has the tests that every plan.Format must pass, and an in-memory repository for testing
// formats.
package plantest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// Dir is the planning directory.
const Dir = ".planning"

// Files has a repository's files, by their paths from its top.
type Files map[string]string

// With returns the files with some changed. An empty content deletes the file.
func (files Files) With(changes Files) Files {
	changed := Files{}
	maps.Copy(changed, files)
	for name, content := range changes {
		changed[name] = content
		if content == "" {
			delete(changed, name)
		}
	}
	return changed
}

// Disk returns the files below dir without object ids, like a working tree.
func (files Files) Disk(dir string) fstest.MapFS {
	disk := fstest.MapFS{}
	for name, content := range files {
		if below, ok := strings.CutPrefix(name, dir+"/"); ok || dir == "." {
			disk[below] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	return disk
}

// Tree returns the files below dir with an object id for each entry, like a commit's tree.
func (files Files) Tree(dir string) fs.FS { return tree{files.Disk(dir)} }

// ID returns a hash of a file's or a directory's content, which stands in for its git object id.
func (files Files) ID(name string) string { return tree{files.Disk(".")}.id(name) }

type tree struct{ fstest.MapFS }

type entry struct {
	fs.DirEntry
	id string
}

func (e entry) ContentID() string { return e.id }

func (t tree) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := t.MapFS.ReadDir(dir)
	for i, e := range entries {
		entries[i] = entry{e, t.id(path.Join(dir, e.Name()))}
	}
	return entries, err
}

func (t tree) id(name string) string {
	sum := sha256.New()
	for _, file := range slices.Sorted(maps.Keys(t.MapFS)) {
		if rest, ok := strings.CutPrefix(file+"/", name+"/"); ok || name == "." {
			fmt.Fprintf(sum, "%q %q", rest, t.MapFS[file].Data)
		}
	}
	return fmt.Sprintf("%.20x", sum.Sum(nil))
}

// Source returns the files as a commit without history. named is the `tasks` setting.
func (files Files) Source(named ...string) plan.Source {
	return plan.Source{Planning: files.Tree(Dir), Root: files.Tree("."), Dir: Dir, Named: named, Failed: func(err error) { panic(err) }}
}

// A Commit is a fake commit, made Day days after 1 January 2026. In Changes, an empty content deletes the file.
type Commit struct {
	Day     int
	Changes Files
}

// A History is commits, oldest first.
type History []Commit

func (h History) files() (files Files) {
	for _, c := range h {
		files = files.With(c.Changes)
	}
	return files
}

// Source returns the last commit, with the earlier commits in Source.Past.
func (h History) Source(named ...string) plan.Source {
	source := h.files().Source(named...)
	source.Past = func(globs plan.Globs) iter.Seq2[plan.Revision, error] {
		return func(yield func(plan.Revision, error) bool) {
			for i, c := range slices.Backward(h) {
				revision := plan.Revision{
					ID: fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, h[:i+1]))), Time: time.Date(2026, 1, 1+c.Day, 0, 0, 0, 0, time.UTC),
					Versions: plan.Versions{Before: h[:i].Source(named...), After: h[:i+1].Source(named...)},
				}
				if slices.ContainsFunc(slices.Collect(maps.Keys(c.Changes)), globs.Match) && !yield(revision, nil) {
					return
				}
			}
		}
	}
	return source
}
