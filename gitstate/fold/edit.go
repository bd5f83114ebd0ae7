package fold

import (
	"bytes"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// An edit is a change to one file. It is made to the commit's copy, the
// index's and the working tree's, each on its own.
type edit struct {
	path  string
	limit int64
	// apply returns the new content of a copy, which is nil if it is not there.
	apply func(content []byte) ([]byte, error)
}

// An Update is the old and new content of one copy of a file. Nil is no file.
type Update struct {
	Path     string
	Old, New []byte
}

func (u Update) changes() bool { return !bytes.Equal(u.Old, u.New) }

// A Patch is an edit and its result on the copy of the file that a State was derived from.
type Patch struct {
	Update
	// Entry is the file in the commit, if it is there.
	Entry git.Entry
	// Err says why the copy could not be read or edited.
	Err error

	edit edit
}

// editsFor returns an edit for each of a project's files that may be out of date. The
// archive comes first, so that a crash between two writes leaves a row twice rather than
// not at all.
func editsFor(s *state.State) []edit {
	var edits []edit
	if s.Log.ChangesArchive() {
		edits = append(edits, edit{s.Project.Archive(), project.MaxArchive, func(content []byte) ([]byte, error) {
			if !statefile.CanAppendTo(content) {
				return nil, problem.In(s.Project.Archive(), statefile.ArchiveErrors(content)).Err()
			}
			return s.RenderArchive(content)
		}})
	}
	edits = append(edits, planEdits(s, s.Settings.Roadmap)...)
	return append(edits, edit{s.Project.State(), project.MaxState, func(content []byte) ([]byte, error) {
		file := s.File
		if len(content) == 0 || !bytes.Equal(content, file.Bytes()) {
			file = statefile.Parse(content)
			if err := problem.In(s.Project.State(), file.Errors()).Err(); err != nil {
				return nil, err
			}
		}
		return s.Render(file)
	}})
}

// planEdits returns the edits that tick the boxes which SUCCESS trailers name. With
// keepTrue they also correct the roadmap's boxes and progress table.
func planEdits(s *state.State, keepTrue bool) (edits []edit) {
	for _, e := range s.Plans.Edits(s.Progress, keepTrue) {
		edits = append(edits, edit{s.Project.File(e.Path), project.MaxState, func(content []byte) ([]byte, error) {
			return s.RenderPlans(e, content)
		}})
	}
	return edits
}

// tryEdits returns the edits that change a copy, or fail on it.
func tryEdits(edits []edit, read func(patch *Patch) error) []Patch {
	var patches []Patch
	for _, e := range edits {
		patch := Patch{Update: Update{Path: e.path}, edit: e}
		patch.Err = read(&patch)
		if patch.Err == nil {
			patch.New, patch.Err = e.apply(patch.Old)
		}
		if patch.Err != nil || patch.changes() {
			patches = append(patches, patch)
		}
	}
	return patches
}

func tryOnCommit(repo *git.Repo, commit *git.Commit, edits []edit) []Patch {
	return tryEdits(edits, func(patch *Patch) (err error) {
		if patch.Entry, err = repo.Lookup(commit.Tree, patch.Path); err != nil {
			return err
		}
		if patch.Entry.ID != "" && !patch.Entry.IsRegular() {
			return errSymlink(patch.Path)
		}
		patch.Old, err = project.Blob(repo, patch.Path, patch.Entry, patch.edit.limit)
		return err
	})
}

func tryOnDisk(disk project.Disk, edits []edit) []Patch {
	return tryEdits(edits, func(patch *Patch) (err error) {
		patch.Old, err = disk.Read(patch.Path, patch.edit.limit)
		return err
	})
}

// IsBehind reports whether a commit's files lack any of its state.
func IsBehind(repo *git.Repo, s *state.State) bool {
	return slices.ContainsFunc(tryOnCommit(repo, s.Commit, editsFor(s)), func(patch Patch) bool { return patch.Err == nil })
}

// Paths returns the paths of updates.
func Paths(updates []Update) (paths []string) {
	for _, u := range updates {
		paths = append(paths, u.Path)
	}
	return paths
}
