package git

import (
	"cmp"
	"path/filepath"
	"strings"
)

// MainWorktree returns the top of the clone's main working tree, whichever worktree this is.
// It returns "" in a bare repository, and after --separate-git-dir, where the git directory
// does not say.
func (r *Repo) MainWorktree() string {
	if r.CommonDir == filepath.Join(r.Top, ".git") {
		return r.Top
	}
	var bare, tree string
	for _, name := range []string{"config", "config.worktree"} {
		file := filepath.Join(r.CommonDir, name)
		bare, tree = cmp.Or(r.valueIn(file, "core.bare"), bare), cmp.Or(r.valueIn(file, "core.worktree"), tree)
	}
	switch {
	case strings.EqualFold(bare, "true"):
		return ""
	case tree != "":
		return absolute(r.CommonDir, tree)
	case filepath.Base(r.CommonDir) == ".git":
		return filepath.Dir(r.CommonDir)
	}
	return ""
}
