// Package gather reads the diffs of completed tasks from git, and has package evidence find what a person should
// review in them. One git process serves any number of tasks.
package gather

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// maxTestFile is the size of the largest file that is searched for tests. Larger files are generated.
const maxTestFile = 4 << 20

// A Request asks for the changed files and the warnings of one task's commits.
type Request struct {
	// Spans are the task's commit ranges, oldest first.
	Spans []git.Span
	// Work describes the task to evidence.Judge. Its Edits are filled in from git.
	evidence.Work
}

// isSame reports whether two requests about the same project would give the same Result.
func (r Request) isSame(other Request) bool {
	return slices.Equal(r.Spans, other.Spans) && slices.Equal(r.Checks, other.Checks) &&
		r.During == other.During && r.NoChange == other.NoChange && r.Flaky == other.Flaky && (r.IsState == nil) == (other.IsState == nil)
}

// A Result is the answer to a Request.
type Result struct {
	// Files are the changed files, in the order of their first change. Added and Removed count changed lines.
	Files          []string
	Added, Removed int
	Flags          []evidence.Flag
}

// Each calls visit with the Result of each request, in order. Every request must have a commit range. Files for
// which isState is true are left out of the results.
func Each(repo *git.Repo, requests []Request, isState func(path string) bool, visit func(i int, result Result)) error {
	// A commit may tick thousands of boxes, whose requests are all the same, so diff repeated requests only once.
	var spans []git.Span
	for _, request := range slices.CompactFunc(slices.Clone(requests), Request.isSame) {
		spans = append(spans, request.Spans...)
	}
	judge := newJudge(repo)
	var diffs [][]git.FileDiff
	next := 0
	return repo.Diffs(spans, func(_ int, files []git.FileDiff) error {
		request := requests[next]
		diffs = append(diffs, files)
		if len(diffs) < len(request.Spans) {
			return nil
		}
		result, err := answer(repo, judge, request, slices.Concat(diffs...), isState)
		if err != nil {
			return err
		}
		for ; next < len(requests) && requests[next].isSame(request); next++ {
			visit(next, result)
		}
		diffs = nil
		return nil
	})
}

func answer(repo *git.Repo, judge *evidence.Judge, request Request, diffs []git.FileDiff, isState func(path string) bool) (result Result, err error) {
	files := []string{}
	for _, d := range diffs {
		before, after := string(d.Old), string(d.New)
		if d.OldPath != d.Path {
			request.Edits = append(request.Edits, evidence.Edit{Path: d.OldPath, Old: before})
			before = ""
		}
		request.Edits = append(request.Edits, evidence.Edit{Path: d.Path, Old: before, New: after, Opaque: !d.Regular || before == after})
		if !isState(d.Path) {
			files = append(files, d.Path)
			result.Added += d.Added
			result.Removed += d.Removed
		}
	}
	result.Files = seq.Distinct(files)
	if len(request.Checks) > 0 {
		if request.Before, err = treeAt(repo, request.Spans[0].From); err != nil {
			return Result{}, err
		}
	}
	result.Flags, err = judge.Flags(request.Work)
	return result, err
}

// treeAt returns a commit's files, or no files if id is empty.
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

// Between returns the warnings, such as of removed tests, about the changes from base to tip.
func Between(repo *git.Repo, base, tip git.ID, work evidence.Work) (flags []evidence.Flag, err error) {
	request := Request{Spans: []git.Span{{From: base, To: tip}}, Work: work}
	err = Each(repo, []Request{request}, func(string) bool { return false }, func(_ int, result Result) { flags = result.Flags })
	return flags, err
}

// Planned reads a PLAN file, if the commit has it, for the files that the plan means to change. The paths in the
// plan are relative to dir.
func Planned(repo *git.Repo, at git.ID, path, dir string, isState func(path string) bool) (evidence.Planned, error) {
	tree, err := treeAt(repo, at)
	if err != nil {
		return evidence.Planned{}, err
	}
	return evidence.ReadPlanned(tree, path, dir, isState)
}
