package fold

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/statefile"
	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// An edit is a change to one file. The edit is made to the commit's copy of the file, the
// index's and the working tree's, each on its own.
type edit struct {
	path string
	// limit is the size of the largest copy that is read, in bytes.
	limit int64
	// apply returns the new content of a copy. It is given nil if the copy does not exist.
	apply func(content []byte) ([]byte, error)
}

// An Update is the old and new content of one copy of a file. Nil content means no file.
type Update struct {
	Path     string
	Old, New []byte
}

func (u Update) changes() bool { return !bytes.Equal(u.Old, u.New) }

// Paths returns the paths of updates.
func Paths(updates []Update) []string {
	return seq.Map(updates, func(u Update) string { return u.Path })
}

// A Patch is a change to one file: the old and new content of the committed copy (or of the working copy, if
// untracked), and the means to make the same change in other copies.
type Patch struct {
	Update
	// Entry is the file in the commit, if the commit has it.
	Entry git.Entry
	// Err says why the copy could not be read or edited.
	Err error

	edit edit
}

// updatesOf returns the path and the old and new content of each patch that has no error.
func updatesOf(patches []Patch) (updates []Update) {
	for _, patch := range patches {
		if patch.Err == nil {
			updates = append(updates, patch.Update)
		}
	}
	return updates
}

func allErrors(patches []Patch) error {
	return errors.Join(seq.Map(patches, func(patch Patch) error { return patch.Err })...)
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
// correctRoadmap they also correct the roadmap's boxes and progress table.
func planEdits(s *state.State, correctRoadmap bool) (edits []edit) {
	for _, e := range s.Plans.Edits(s.Progress, correctRoadmap) {
		edits = append(edits, edit{s.Project.File(e.Path), project.MaxState, func(content []byte) ([]byte, error) {
			return s.RenderPlans(e, content)
		}})
	}
	return edits
}

// tryEdits returns a patch for each edit that changes its file or fails. The function read
// fills in the patch's old content.
func tryEdits(edits []edit, read func(patch *Patch) error) (patches []Patch) {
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

// patchCommit tries edits on a commit's files, and writes nothing.
func patchCommit(repo *git.Repo, commit *git.Commit, edits []edit) []Patch {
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

// patchDisk tries edits on the working files, and writes nothing.
func patchDisk(disk project.Disk, edits []edit) []Patch {
	return tryEdits(edits, func(patch *Patch) (err error) {
		patch.Old, err = disk.Read(patch.Path, patch.edit.limit)
		return err
	})
}

// refuseFiltered sets an error on each patch whose file git stores through a filter, such as git-crypt or LFS.
// Asking git costs a process, so it asks only if the stored text is suspect: an LFS pointer, a damaged file, or a
// STATE.md without gsd-state's markers.
func refuseFiltered(repo *git.Repo, patches []Patch) []Patch {
	for i, patch := range patches {
		if patch.looksFiltered() {
			patches[i].Err = cmp.Or(checkUnfiltered(repo, patch.Path), patch.Err)
		}
		if patches[i].Err != nil {
			continue
		}
		if git.IsLFSPointer(patch.Old) {
			patches[i].Err = unsafeError{fmt.Errorf("%s is a Git LFS pointer; store it as plain text", patch.Path)}
		}
	}
	return patches
}

// looksFiltered reports whether the file's old content may be the output of a git filter, such as git-crypt.
func (p Patch) looksFiltered() bool {
	if git.IsLFSPointer(p.Old) {
		return true
	}
	if p.Err != nil {
		return problem.Is(p.Err)
	}
	return path.Base(p.Path) == statefile.Name && !statefile.MayHaveRegions(p.Old)
}

func checkUnfiltered(repo *git.Repo, path string) error {
	filter, err := repo.Filter(path)
	if err != nil {
		return err
	}
	if filter != "" {
		return errFiltered(path, filter)
	}
	return nil
}

func errFiltered(path, filter string) error {
	return unsafeError{fmt.Errorf("%s is filtered (%s); exempt it in .gitattributes, or run `gsd-state sync` before you commit", path, filter)}
}

func errSymlink(path string) error {
	return unsafeError{fmt.Errorf("%s is a symbolic link; make it a plain file", path)}
}

// draftFiles adds the patched files as blobs to draft, a batch of git objects not yet written, and returns their
// tree entries.
func draftFiles(draft *git.Draft, patches []Patch) []git.Entry {
	return seq.Map(patches, func(patch Patch) git.Entry { return patch.Entry.With(patch.Path, draft.Blob(patch.New)) })
}

// storeTree writes to the repository a commit's tree with the patches made.
func storeTree(repo *git.Repo, commit *git.Commit, patches []Patch) (git.ID, error) {
	draft := repo.Draft()
	tree, err := draft.Tree(commit.Tree, draftFiles(draft, patches))
	if err != nil {
		return "", err
	}
	return tree, draft.Store()
}
