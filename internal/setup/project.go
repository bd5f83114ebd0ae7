package setup

import (
	"os"
	"path"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// Find returns the nearest directory, from the one that was opened upwards,
// that has a .planning directory. If none has, it is the top of the working tree.
func Find(repo *git.Repo) Project {
	dir := repo.Prefix
	for ; dir != "."; dir = path.Dir(dir) {
		if _, err := os.Stat(repo.Path(path.Join(dir, ".planning"))); err == nil {
			break
		}
	}
	return Project{repo, repo.Path(dir)}
}
