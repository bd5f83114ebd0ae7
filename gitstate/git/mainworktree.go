package git

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// MainWorktree returns the top of the clone's main working tree. It returns ""
// where CommonDir does not lead to one: in a bare repository, and after
// --separate-git-dir. All worktrees of a clone get the same answer.
func (r *Repo) MainWorktree() string {
	if r.CommonDir == filepath.Join(r.Top, ".git") {
		return r.Top
	}
	var bare, tree string
	for _, name := range []string{"config", "config.worktree"} {
		text, err := os.ReadFile(filepath.Join(r.CommonDir, name))
		var file config.Config
		if err == nil && config.NewDecoder(bytes.NewReader(text)).Decode(&file) == nil {
			core := file.Section("core")
			bare, tree = cmp.Or(core.Option("bare"), bare), cmp.Or(core.Option("worktree"), tree)
		}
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
