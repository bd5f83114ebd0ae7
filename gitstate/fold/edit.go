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

// A Change is an edit, tried on the copy that a State was derived from.
type Change struct {
	Update
	// Entry is the file in the commit, if it is there.
	Entry git.Entry
	// Err says why the copy could not be read or edited.
	Err error

	edit edit
}

// editsFor returns what may need changing. The archive comes first, so that a
// crash between two writes leaves a row twice rather than not at all.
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

// planEdits tick the boxes that trailers have earned. With keepTrue they also
// correct what the plans say of the progress.
func planEdits(s *state.State, keepTrue bool) (edits []edit) {
	for _, e := range s.Plans.Edits(s.Progress, keepTrue) {
		edits = append(edits, edit{s.Project.File(e.Path), project.MaxState, func(content []byte) ([]byte, error) {
			return s.RenderPlans(e, content)
		}})
	}
	return edits
}

// tryEdits returns the edits that change a copy, or fail on it.
func tryEdits(edits []edit, read func(c *Change) error) []Change {
	var changes []Change
	for _, e := range edits {
		c := Change{Update: Update{Path: e.path}, edit: e}
		c.Err = read(&c)
		if c.Err == nil {
			c.New, c.Err = e.apply(c.Old)
		}
		if c.Err != nil || c.changes() {
			changes = append(changes, c)
		}
	}
	return changes
}

func tryOnCommit(repo *git.Repo, commit *git.Commit, edits []edit) []Change {
	return tryEdits(edits, func(c *Change) (err error) {
		if c.Entry, err = repo.Lookup(commit.Tree, c.Path); err != nil {
			return err
		}
		if c.Entry.ID != "" && !c.Entry.IsRegular() {
			return errSymlink(c.Path)
		}
		c.Old, err = project.Blob(repo, c.Path, c.Entry, c.edit.limit)
		return err
	})
}

func tryOnDisk(disk project.Disk, edits []edit) []Change {
	return tryEdits(edits, func(c *Change) (err error) {
		c.Old, err = disk.Read(c.Path, c.edit.limit)
		return err
	})
}

// IsBehind reports whether a commit's files lack any of its state.
func IsBehind(repo *git.Repo, s *state.State) bool {
	return slices.ContainsFunc(tryOnCommit(repo, s.Commit, editsFor(s)), func(c Change) bool { return c.Err == nil })
}

// Paths returns the paths of updates.
func Paths(updates []Update) (paths []string) {
	for _, u := range updates {
		paths = append(paths, u.Path)
	}
	return paths
}
