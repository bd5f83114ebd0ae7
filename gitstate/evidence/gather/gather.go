// Package gather reads from git what completions changed, and has package
// evidence flag it. One git process serves any number of them.
package gather

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// maxTestFile bounds the files that are searched for tests. Larger ones are generated.
const maxTestFile = 4 << 20

// A Request asks about one change.
type Request struct {
	// Spans are its commits, oldest first.
	Spans []git.Span
	// Work says how to judge them. Its Edits are filled in from git.
	evidence.Work
}

// IsSame reports whether two requests of one project have the same answer.
func (r Request) IsSame(other Request) bool {
	return slices.Equal(r.Spans, other.Spans) && slices.Equal(r.Checks, other.Checks) &&
		r.During == other.During && r.NoChange == other.NoChange && r.Flaky == other.Flaky && (r.IsState == nil) == (other.IsState == nil)
}

// A File is one that a change touched, with the lines that its commits added and removed.
type File struct {
	Path           string
	Added, Removed int
}

// A Result is what git holds of a change.
type Result struct {
	// Files are in the order in which they were first touched.
	Files []File
	Flags []evidence.Flag
}

// Each answers the requests in their order. Every one must have a span.
func Each(repo *git.Repo, requests []Request, visit func(i int, result Result)) error {
	judge := newJudge(repo)
	var spans []git.Span
	for _, request := range requests {
		spans = append(spans, request.Spans...)
	}
	var diffs []git.FileDiff
	current, read := 0, 0
	return repo.Diffs(spans, func(_ int, files []git.FileDiff) error {
		request := requests[current]
		diffs = append(diffs, files...)
		read++
		if read < len(request.Spans) {
			return nil
		}
		request.Edits = editsOf(diffs)
		if base := request.Spans[0].From; len(request.Checks) > 0 {
			var err error
			if request.Before, err = treeAt(repo, base); err != nil {
				return err
			}
		}
		flags, err := judge.Flags(request.Work)
		if err != nil {
			return err
		}
		visit(current, Result{filesOf(diffs), flags})
		current++
		diffs, read = diffs[:0], 0
		return nil
	})
}

// treeAt returns a commit's files. The empty ID has none.
func treeAt(repo *git.Repo, id git.ID) (fs.FS, error) {
	if id == "" {
		return repo.FS("", maxTestFile), nil
	}
	commit, err := repo.Commit(id)
	if err != nil {
		return nil, err
	}
	return repo.FS(commit.Tree, maxTestFile), nil
}

func newJudge(repo *git.Repo) *evidence.Judge {
	return &evidence.Judge{Read: func(id string) ([]byte, error) {
		content, err := repo.Blob(git.ID(id), maxTestFile)
		if errors.Is(err, git.ErrTooLarge) {
			return nil, nil
		}
		return content, err
	}}
}

// Between returns the flags of all that changed from one commit to another.
func Between(repo *git.Repo, base, tip git.ID, work evidence.Work) (flags []evidence.Flag, err error) {
	request := Request{Spans: []git.Span{{From: base, To: tip}}, Work: work}
	err = Each(repo, []Request{request}, func(_ int, result Result) { flags = result.Flags })
	return flags, err
}

// Planned reads the PLAN file that a commit has at a path, if it has one. The
// plan's own paths start at dir.
func Planned(repo *git.Repo, at git.ID, path, dir string, isState func(path string) bool) (evidence.Planned, error) {
	commit, err := repo.Commit(at)
	if err != nil {
		return evidence.Planned{}, err
	}
	entry, err := repo.Lookup(commit.Tree, path)
	if err != nil {
		return evidence.Planned{}, err
	}
	if !entry.IsRegular() {
		return evidence.Planned{}, nil
	}
	content, err := repo.Blob(entry.ID, textfile.MaxSize)
	if err != nil {
		return evidence.Planned{}, fmt.Errorf("cannot read %s: %w", textfile.Visible(path), err)
	}
	return evidence.ReadPlanned(content, dir, isState), nil
}

func editsOf(diffs []git.FileDiff) (edits []evidence.Edit) {
	for _, d := range diffs {
		before, after := string(d.Old), string(d.New)
		if d.OldPath != d.Path {
			edits = append(edits, evidence.Edit{Path: d.OldPath, Old: before})
			before = ""
		}
		edits = append(edits, evidence.Edit{Path: d.Path, Old: before, New: after, Opaque: !d.Regular || before == after})
	}
	return edits
}

func filesOf(diffs []git.FileDiff) []File {
	var files []File
	index := map[string]int{}
	for _, d := range diffs {
		i, seen := index[d.Path]
		if !seen {
			i = len(files)
			index[d.Path] = i
			files = append(files, File{Path: d.Path})
		}
		files[i].Added += d.Added
		files[i].Removed += d.Removed
	}
	return slices.Clip(files)
}
