package worktree

import (
	"os"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// lockPatience is for a git that is still at work, such as an editor's "git status".
const lockPatience = time.Second

// Unlock deletes the locks that a killed git has left on the index, HEAD or a
// branch. It leaves those that are younger than the end of its process.
func (t Tree) Unlock(branch string, ended time.Time) {
	locks, _ := read(t, func(repo *git.Repo) ([]string, error) { // the next git command reports it
		return []string{
			filepath.Join(repo.Dir, "index.lock"),
			filepath.Join(repo.Dir, "HEAD.lock"),
			filepath.Join(repo.Dir, "reftable", "tables.list.lock"),
			filepath.Join(repo.CommonDir, "reftable", "tables.list.lock"),
			filepath.Join(repo.CommonDir, filepath.FromSlash(heads+branch+".lock")),
		}, nil
	})
	deadline := time.Now().Add(lockPatience)
	for _, lock := range locks {
		for isOlder(lock, ended) && time.Now().Before(deadline) {
			time.Sleep(lockPatience / 50)
		}
		if isOlder(lock, ended) {
			_ = os.Remove(lock) // git has the words for one that stays
		}
	}
}

func isOlder(file string, than time.Time) bool {
	info, err := os.Lstat(file)
	return err == nil && !info.ModTime().After(than)
}
