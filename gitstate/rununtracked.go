package gitstate

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// savedPlansSubject marks a commit that is HEAD with the plans on disk. No ref
// holds it. Its body lists the places that git does not track.
const savedPlansSubject = "Keep the plans that git does not track\n\n"

func isSavedPlans(commit *git.Commit) bool {
	return strings.HasPrefix(commit.Message, savedPlansSubject)
}

func (p runProject) SavePlans() (saved git.ID, untracked []string, err error) {
	err = p.open(func(r *Repo) error {
		head, err := r.commitAt("")
		if err != nil {
			return err
		}
		if tracked, err := r.projects.IsTracked(p.project, head); err != nil || tracked {
			return err
		}
		s, err := r.state("")
		if err != nil || s.Tracked {
			return err
		}
		places := plansOf(s).statePaths()
		if untracked, err = untrackedAmong(r, head, places); err != nil {
			return err
		}
		// A list is read from disk even if git tracks it.
		draft, files, err := draftFiles(r, slices.Concat(untracked, places[1:]))
		if err != nil {
			return err
		}
		tree, err := draft.Tree(head.Tree, files)
		saved = draft.Commit(head.Reworded(savedPlansSubject+strings.Join(untracked, "\n")+"\n"), tree)
		return cmp.Or(err, draft.Store())
	})
	return saved, untracked, err
}

// untrackedAmong returns the places that a commit lacks, and what it lacks of
// the entries of the others.
func untrackedAmong(r *Repo, commit *git.Commit, places []string) (untracked []string, err error) {
	for _, place := range places {
		entry, err := r.git.Lookup(commit.Tree, place)
		if err != nil {
			return nil, err
		}
		if !entry.IsDir() {
			if !entry.IsRegular() {
				untracked = append(untracked, place)
			}
			continue
		}
		entries, err := r.projects.Disk.ReadDir(place)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if own, _ := r.git.Lookup(entry.ID, e.Name()); own.ID == "" {
				untracked = append(untracked, place+"/"+e.Name())
			}
		}
	}
	return untracked, nil
}

// draftFiles reads the files at and below some places. One that is too large to
// be a plan is left out.
func draftFiles(r *Repo, places []string) (draft *git.Draft, files []git.Entry, err error) {
	draft = r.git.Draft()
	for _, place := range places {
		err := fs.WalkDir(r.projects.Disk.FS("."), place, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == ".git" {
				return fs.SkipDir
			}
			if err != nil || !entry.Type().IsRegular() || strings.HasSuffix(name, ".lock") {
				return err
			}
			content, err := r.projects.Disk.Tree.Read(name, textfile.MaxSize)
			if errors.Is(err, textfile.ErrTooLarge) {
				return nil
			}
			files = append(files, git.Entry{}.With(name, draft.Blob(content)))
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
	}
	return draft, files, nil
}

// changesSince returns how the untracked plans on disk differ from saved ones.
func (p runProject) changesSince(r *Repo, saved *git.Commit) ([]worktree.Change, error) {
	places := strings.Split(strings.TrimSpace(strings.TrimPrefix(saved.Message, savedPlansSubject)), "\n")
	draft, files, err := draftFiles(r, places)
	if err != nil {
		return nil, err
	}
	tree, err := draft.Tree("", files)
	if err := cmp.Or(err, draft.Store()); err != nil {
		return nil, err
	}
	changes, err := worktree.Tree{Top: r.git.Top}.Diff(saved.ID, tree)
	return slices.DeleteFunc(changes, func(c worktree.Change) bool { return !worktree.IsWithin(c.Path, places) }), err
}

func (p runProject) RestorePlans(saved git.ID, aside string) (changed bool, err error) {
	err = p.open(func(r *Repo) error {
		commit, err := r.git.Commit(saved)
		if err != nil {
			return err
		}
		changes, err := p.changesSince(r, commit)
		for _, c := range changes {
			changed = true
			err = errors.Join(err, p.Edit(c.Path, func(now []byte) ([]byte, error) {
				if err := setAside(filepath.Join(aside, filepath.FromSlash(c.Path)), now); err != nil {
					return nil, err
				}
				return worktree.Tree{Top: r.git.Top}.Content(saved, c.Path)
			}))
		}
		return err
	})
	return changed, err
}

func setAside(file string, content []byte) error {
	if content == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o600)
}
