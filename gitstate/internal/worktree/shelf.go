package worktree

import (
	"errors"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// Shelve moves the uncommitted changes, but for those to some paths, into a
// commit on a new branch. It makes none if there are no changes.
func (t Tree) Shelve(branch string, except []string) error {
	dirty, err := t.Dirty()
	if err != nil || !slices.ContainsFunc(dirty, func(path string) bool { return !slices.Contains(except, path) }) {
		return err
	}
	var pathspecs strings.Builder
	pathspecs.WriteString(".")
	for _, path := range except {
		pathspecs.WriteString("\x00:(exclude,literal)" + path)
	}
	if _, err := t.run(call{input: []byte(pathspecs.String())}, "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return err
	}
	tree, err := t.git("write-tree")
	if err != nil {
		return err
	}
	commit, err := t.git("commit-tree", "-p", "HEAD", "-m", "Keep what an agent left uncommitted", tree)
	if err != nil {
		return err
	}
	if err := t.do("branch", branch, commit); err != nil {
		return err
	}
	return t.do("read-tree", "-m", "-u", tree, "HEAD")
}

// Unshelve makes the changes on a shelf uncommitted ones again, and reports
// whether they still applied. The shelf stays.
func (t Tree) Unshelve(branch string) (bool, error) {
	if t.do("cherry-pick", "--no-commit", heads+branch) != nil {
		return false, t.do("reset", "--quiet", "--merge")
	}
	return true, t.do("reset", "--quiet")
}

// HasNestedWork reports whether a submodule has changed since a commit, or a
// repository has been added. A shelf cannot hold their files or commits.
func (t Tree) HasNestedWork(since git.ID) (bool, error) {
	const gitlink = " 160000 "
	changes, diffErr := t.git("diff-index", "--ignore-submodules=none", string(since))
	// Of directories, git lists only those that it does not look into.
	untracked, listErr := t.list("ls-files", "-z", "--others", "--exclude-standard")
	nested := slices.ContainsFunc(untracked, func(path string) bool { return strings.HasSuffix(path, "/") })
	return nested || strings.Contains(changes, gitlink), errors.Join(diffErr, listErr)
}
