package branch

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// Some projects keep their plans out of git. A run stores such plans as a git tree that no
// ref points to, so that it can merge and compare them like any other files.

// A PlanUpdate leads from one tree of untracked plans to another.
type PlanUpdate struct{ From, To git.ID }

// untrackedPlaces returns the files and folders in which a project has its settings and plans.
func untrackedPlaces(repo *git.Repo, s *state.State) []string {
	places := []string{project.SettingsFile, s.Project.Root()}
	if !s.Progress.OfLists {
		return places
	}
	for _, list := range s.Progress.Phases {
		place := s.Project.File(list.Path)
		// If git tracks nothing in the task list's folder, the whole folder counts as plans: it may hold a
		// specification that the tasks need.
		if folder, _ := repo.Lookup(s.Commit.Tree, path.Dir(place)); folder.ID == "" {
			place = path.Dir(place)
		}
		places = append(places, place)
	}
	return seq.Distinct(places)
}

// PlansIn takes a snapshot of the untracked plans: it stores the plan files of the working tree at top that commit
// lacks as a git tree, and returns the tree. It returns "" if git tracks the plans.
func (b *Branch) PlansIn(top string, commit git.ID) (git.ID, error) {
	if b.Untracked == nil {
		return "", nil
	}
	return git.Read(b.Git, func(repo *git.Repo) (git.ID, error) { return b.storePlans(repo, confine.Tree(top), commit) })
}

func (b *Branch) storePlans(repo *git.Repo, disk confine.Tree, id git.ID) (git.ID, error) {
	commit, err := repo.Commit(id)
	if err != nil {
		return "", err
	}
	draft := repo.Draft()
	var files []git.Entry
	add := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.Type().IsRegular(), strings.HasSuffix(name, ".lock"):
			return nil
		}
		if tracked, _ := repo.Lookup(commit.Tree, name); tracked.ID != "" {
			return nil
		}
		content, err := disk.Read(name, textfile.MaxSize)
		if errors.Is(err, textfile.ErrTooLarge) {
			return nil // no plan is that large
		}
		files = append(files, git.Entry{}.With(name, draft.Blob(content)))
		return err
	}
	for _, place := range b.Untracked {
		if err := fs.WalkDir(disk.FS("."), place, add); err != nil {
			return "", fmt.Errorf("cannot read the plans: %w", err)
		}
	}
	return storeTree(draft, "", files)
}

// storeTree stores a tree that is base with some files added or replaced.
func storeTree(draft *git.Draft, base git.ID, files []git.Entry) (git.ID, error) {
	tree, err := draft.Tree(base, files)
	if err != nil {
		return "", err
	}
	return tree, draft.Store()
}

// commitWithPlans stores a throwaway commit with the files of tree, plus those of the tree plans if there is one.
func commitWithPlans(repo *git.Repo, tree, plans git.ID, message string, parent git.ID) (git.ID, error) {
	files, err := repo.Files(plans)
	if err != nil {
		return "", err
	}
	draft := repo.Draft()
	if len(files) > 0 {
		if tree, err = draft.Tree(tree, files); err != nil {
			return "", err
		}
	}
	return draft.Scratch(tree, message, parent), draft.Store()
}

// MergePlans merges the user's and the agent's changes to the untracked plans. Each argument is a git tree of
// those files, and the first, which the agent started with, is the merge base.
func (b *Branch) MergePlans(given, users, agents git.ID) (git.ID, error) {
	switch given {
	case users:
		return agents, nil
	case agents:
		return users, nil
	}
	return git.Read(b.Git, func(repo *git.Repo) (git.ID, error) {
		draft := repo.Draft()
		base := draft.Scratch(given, "Given\n")
		ours := draft.Scratch(users, "The user's\n", base)
		theirs := draft.Scratch(agents, "The agent's\n", base)
		if err := draft.Store(); err != nil {
			return "", err
		}
		return b.Git.MergeTree(ours, theirs)
	})
}

// RestoreCleaned repairs a workspace's untracked plans after an agent's "git clean -x". It takes git trees of the
// plans before and after the attempt. It returns the second, with the missing files added back if STATE.md is gone.
func (b *Branch) RestoreCleaned(given, agents git.ID) (git.ID, error) {
	return git.Read(b.Git, func(repo *git.Repo) (git.ID, error) {
		if state, _ := repo.Lookup(agents, b.Project.State()); state.ID != "" {
			return agents, nil
		}
		left, err := repo.Files(agents)
		if err != nil {
			return "", err
		}
		return storeTree(repo.Draft(), given, left)
	})
}

// WritePlans changes the untracked plan files in the working tree at top from update.From to update.To. A file
// that someone has edited, so that it matches neither, stays as it is and is returned as skipped.
func (b *Branch) WritePlans(top string, update PlanUpdate) (skipped []string, err error) {
	if update.From == update.To {
		return nil, nil
	}
	repo, err := git.Open(b.Git.Top)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	old, oldErr := repo.Files(update.From)
	wanted, wantedErr := repo.Files(update.To)
	if err := errors.Join(oldErr, wantedErr); err != nil {
		return nil, err
	}
	disk := confine.Tree(top)
	err = repo.Queue("run-files", time.Minute).With(func(lock *lockedfile.Lock) error {
		for _, name := range seq.Distinct(slices.Concat(namesNotIn(old, wanted), namesNotIn(wanted, old))) {
			before, beforeErr := contentAt(repo, update.From, name)
			after, afterErr := contentAt(repo, update.To, name)
			now, nowErr := disk.Read(name, textfile.MaxSize)
			err := errors.Join(beforeErr, afterErr, nowErr)
			switch {
			case err != nil:
			case isSameContent(now, after):
			case !isSameContent(now, before):
				skipped = append(skipped, name)
			case after == nil:
				err = disk.Remove(lock, name)
			default:
				err = disk.Write(lock, name, after)
			}
			if err != nil {
				return fmt.Errorf("cannot write the plans: %w", err)
			}
		}
		return nil
	})
	return skipped, err
}

// SaveChangedPlans copies to dir the plans that an update adds or changes, and returns their names.
func (b *Branch) SaveChangedPlans(update PlanUpdate, dir string) ([]string, error) {
	return git.Read(b.Git, func(repo *git.Repo) ([]string, error) {
		files, err := repo.Files(update.To)
		if err != nil {
			return nil, err
		}
		old, _ := repo.Files(update.From) // if git has pruned that tree, all the files are saved
		names := namesNotIn(files, old)
		for _, name := range names {
			content, err := contentAt(repo, update.To, name)
			if err != nil {
				return nil, err
			}
			file := filepath.Join(dir, filepath.FromSlash(name))
			if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
				return nil, err
			}
			if err := os.WriteFile(file, content, 0o600); err != nil {
				return nil, err
			}
		}
		return names, nil
	})
}

// namesNotIn returns the names of the files in the first list that are missing or different in the second.
func namesNotIn(files, others []git.Entry) (names []string) {
	known := map[git.Entry]bool{}
	for _, other := range others {
		known[other] = true
	}
	for _, file := range files {
		if !known[file] {
			names = append(names, file.Name)
		}
	}
	return names
}

// contentAt returns a tree's copy of a file. It is nil only if the tree has no such file.
func contentAt(repo *git.Repo, tree git.ID, name string) ([]byte, error) {
	entry, err := repo.Lookup(tree, name)
	if err != nil {
		return nil, err
	}
	if !entry.IsRegular() {
		return nil, nil
	}
	content, err := repo.Blob(entry.ID, textfile.MaxSize)
	return append([]byte{}, content...), err
}

// isSameContent is bytes.Equal, but an empty file differs from a missing one, which is nil.
func isSameContent(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }
