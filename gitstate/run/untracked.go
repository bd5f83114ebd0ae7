package run

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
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

// Plans that git does not track are stored as a tree of their own, which no ref
// holds. So they are merged and judged as all other files are.

// untrackedPlaces returns where such a project has its settings and its plans.
func untrackedPlaces(repo *git.Repo, s *state.State) []string {
	places := []string{project.SettingsFile, s.Project.Root()}
	for _, phase := range s.Progress.Phases {
		if !s.Progress.OfLists {
			break
		}
		place := s.Project.File(phase.Path)
		// A list's folder has what its tool needs with it, such as a specification.
		if folder, _ := repo.Lookup(s.Commit.Tree, path.Dir(place)); folder.ID == "" {
			place = path.Dir(place)
		}
		places = append(places, place)
	}
	return seq.Distinct(places)
}

// untrackedPlans stores those that a working tree has and a commit lacks, and
// returns their tree. It returns "" if git tracks the project.
func (s site) untrackedPlans(repo *git.Repo, top string, id git.ID) (git.ID, error) {
	if s.untracked == nil {
		return "", nil
	}
	commit, err := repo.Commit(id)
	if err != nil {
		return "", err
	}
	disk, draft := confine.Tree(top), repo.Draft()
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
	for _, place := range s.untracked {
		if err := fs.WalkDir(disk.FS("."), place, add); err != nil {
			return "", fmt.Errorf("cannot read the plans: %w", err)
		}
	}
	tree, err := draft.Tree("", files)
	return tree, errors.Join(err, draft.Store())
}

// commitWithPlans stores a scratch commit of a tree and of untracked plans, if there are any.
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

// mergePlans merges what the user and an agent have made of the plans that the agent was given.
func (u *userBranch) mergePlans(repo *git.Repo, given, users, agents git.ID) (git.ID, error) {
	switch given {
	case users:
		return agents, nil
	case agents:
		return users, nil
	}
	draft := repo.Draft()
	base := draft.Scratch(given, "Given\n")
	ours, theirs := draft.Scratch(users, "The user's\n", base), draft.Scratch(agents, "The agent's\n", base)
	if err := draft.Store(); err != nil {
		return "", err
	}
	return u.git.MergeTree(ours, theirs)
}

// restoreCleaned returns an agent's plans with those that it was given put back,
// if STATE.md is gone too. That is the work of "git clean -x", and no agent could undo it.
func (s site) restoreCleaned(repo *git.Repo, given, agents git.ID) (git.ID, error) {
	if state, _ := repo.Lookup(agents, s.project.State()); state.ID != "" {
		return agents, nil
	}
	left, err := repo.Files(agents)
	if err != nil {
		return "", err
	}
	draft := repo.Draft()
	tree, err := draft.Tree(given, left)
	return tree, errors.Join(err, draft.Store())
}

// A planUpdate leads from one tree of untracked plans to another.
type planUpdate struct{ From, To git.ID }

// writePlans makes an update in a working tree. It leaves alone the files that
// are in neither version, and returns those. From may be empty.
func (u *userBranch) writePlans(repo *git.Repo, top string, update planUpdate) (skipped []string, err error) {
	if update.From == update.To {
		return nil, nil
	}
	old, oldErr := repo.Files(update.From)
	wanted, wantedErr := repo.Files(update.To)
	if err := errors.Join(oldErr, wantedErr); err != nil {
		return nil, err
	}
	changed := slices.Concat(without(old, wanted), without(wanted, old))
	disk := confine.Tree(top)
	err = repo.Queue("run-files", time.Minute).With(func(lock *lockedfile.Lock) error {
		for _, name := range seq.Distinct(seq.Map(changed, func(file git.Entry) string { return file.Name })) {
			before, beforeErr := contentAt(repo, update.From, name)
			after, afterErr := contentAt(repo, update.To, name)
			now, err := disk.Read(name, textfile.MaxSize)
			switch err = errors.Join(beforeErr, afterErr, err); {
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

// without returns the files that others lack, or have with another content.
func without(files, others []git.Entry) []git.Entry {
	known := map[git.Entry]bool{}
	for _, other := range others {
		known[other] = true
	}
	return seq.Filter(files, func(file git.Entry) bool { return !known[file] })
}

// contentAt returns a tree's copy of a file, or nil if it has none.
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

// isSameContent tells an empty file from none, which is nil.
func isSameContent(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }
