package migrate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// closeWorktree removes the attempt's worktree once its work is on branches.
func (m migration) closeWorktree() error {
	// Use only the saved path's last element, since the project may have been moved or copied since.
	dir := filepath.Join(m.checkout.Top, ".gsd-worktrees", filepath.Base(m.Worktree))
	if m.Stage != opening && ospath.Exists(dir) {
		r := repo{m.checkout.At(dir), m.checkout.scratch}
		// Without its .git file, git would take the folder for a part of the checkout.
		if !ospath.Exists(r.path(".git")) || r.gitFile("objects") != m.checkout.gitFile("objects") {
			m.say("%s is kept, since it is no longer a worktree of this repository; copy what you need, and delete it", dir)
			return nil
		}
		if err := m.keepWorktreesWork(r); err != nil {
			return err
		}
		if m.Keep || hasOtherRepositorysWork(r) {
			m.say("%s is kept, since a submodule or another repository in it may have the only copy of some work; push or copy that, and use `git worktree remove --force`", dir)
			return nil
		}
	}
	// The folder is renamed first. After a kill, half a worktree would look as if the agent had deleted files.
	trash := dir + ".removed"
	if ospath.Exists(dir) {
		if err := os.Rename(dir, trash); err != nil {
			return err
		}
	}
	_, _ = m.checkout.Run("worktree", "remove", "--force", "--force", dir) // the run may have been killed before it registered the worktree
	if err := os.RemoveAll(trash); err != nil {
		m.say("%s is no longer needed, and could not be deleted: %v", trash, err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(dir)); len(entries) == 1 && entries[0].Name() == ".gitignore" {
		return os.RemoveAll(filepath.Dir(dir))
	}
	return nil
}

func (m migration) keepWorktreesWork(r repo) error {
	head, err := m.collect(r, time.Now())
	if err != nil {
		return err
	}
	_, _, err = m.keepUncommitted(r, head, head, m.isUnsaved)
	return err
}

// hasOtherRepositorysWork reports whether a submodule or another repository inside a worktree
// may have work that exists nowhere else. It is true if git cannot tell.
func hasOtherRepositorysWork(r repo) bool {
	paths, err := r.Run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return true
	}
	return slices.ContainsFunc(git.Records(paths), func(path string) bool {
		if strings.HasSuffix(path, "/") {
			return true // git lists an untracked repository with a final slash
		}
		if !ospath.IsDir(r.path(path)) || !ospath.Exists(r.path(path+"/.git")) {
			return false
		}
		inner := repo{r.At(r.path(path)), r.scratch}
		hasEdits := inner.query("status", "--porcelain") != ""
		hasUnpushed := inner.query("rev-list", "--max-count=1", "--all", "--not", "--remotes", "--tags") != ""
		return hasEdits || hasUnpushed || hasOtherRepositorysWork(inner)
	})
}
