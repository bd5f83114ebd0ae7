package worktree

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// inner returns the repository that is checked out at a path, if there is one.
func (t Tree) inner(path string) (Tree, bool) { return t.At(t.path(path)), t.HasRepository(path) }

// HasRepository reports whether another one is checked out at a path.
func (t Tree) HasRepository(path string) bool { return t.has(path + "/.git") }

// CanFollow reports whether this clone has the commit that a link names, or can
// fetch it. The link is a change in a commit that was made in another tree.
func (t Tree) CanFollow(link Change, commit git.ID, madeIn Tree) bool {
	// Without its entry, no clone can tell where a new submodule comes from.
	entries, _ := t.git("config", "-z", "--blob", string(commit)+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	if !link.Old.IsLink() && !slices.ContainsFunc(records(entries), func(entry string) bool { return isValue(entry, link.Path) }) {
		return false
	}
	if own, ok := t.inner(link.Path); ok && own.do("cat-file", "-e", string(link.New.ID)) == nil {
		return true
	}
	theirs, ok := madeIn.inner(link.Path)
	if !ok {
		return false
	}
	unpushed, err := theirs.git("rev-list", "--max-count=1", string(link.New.ID), "--not", "--remotes")
	return err == nil && unpushed == ""
}

// isValue reports whether an entry of "git config -z" has a value.
func isValue(entry, value string) bool {
	return len(entry) > len(value) && entry[len(entry)-len(value)-1:] == "\n"+value
}

// Linked returns the commit of a submodule that HEAD records, or "".
func (t Tree) Linked(path string) (git.ID, error) {
	return read(t, func(repo *git.Repo) (git.ID, error) {
		head, err := repo.Head()
		if err != nil {
			return "", err
		}
		commit, err := repo.Commit(head)
		if err != nil {
			return "", err
		}
		entry, err := repo.Lookup(commit.Tree, path)
		if entry.IsDir() || entry.IsRegular() {
			return "", err
		}
		return entry.ID, err
	})
}

// ResetSubmodule puts a submodule at a commit. What it held that no branch has
// is kept on a new branch of its own, and it reports whether there was any.
func (t Tree) ResetSubmodule(path string, to git.ID, branch string) (kept bool, err error) {
	sub, ok := t.inner(path)
	if !ok || sub.do("cat-file", "-e", string(to)) != nil {
		return false, nil
	}
	if _, _, err := sub.Quit(); err != nil {
		return false, err
	}
	survey, err := sub.Survey(Loan{})
	if err != nil {
		return false, err
	}
	work := survey.Head
	if len(survey.Loose) > 0 {
		if work, err = sub.Shelve(survey.Head, survey.Loose); err != nil {
			return false, err
		}
	}
	held, err := sub.IsKept(work)
	kept = !held && work != to
	if kept && err == nil {
		err = sub.SetBranch(branch, work)
	}
	if err != nil {
		return false, err
	}
	position := Position{Commit: to}
	if survey.Head == to {
		position.Branch = sub.Branch()
	}
	return kept, sub.Switch(Loan{}, survey, position, nil)
}

// MoveRepository moves an untracked repository to a directory, and reports
// whether it could. One whose git directory is elsewhere would break.
func (t Tree) MoveRepository(path, to string) (moved bool, err error) {
	if info, err := os.Lstat(t.path(path + "/.git")); err != nil || !info.IsDir() {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return false, err
	}
	return true, os.Rename(t.path(path), to)
}

// HasOwnSubmoduleCommits reports whether the submodules of a worktree, which go
// with it, have commits that their remotes lack.
func (t Tree) HasOwnSubmoduleCommits() bool {
	if !t.hasGitFile("modules") {
		return false
	}
	own, err := t.git("submodule", "--quiet", "foreach", "--recursive", "git rev-list --max-count=1 --all --not --remotes --tags")
	return err != nil || own != ""
}
