package git

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// CloneConfig is Config for a "section.name" that belongs in the clone's own
// file. It starts git only if something else may have the last word.
func (r *Repo) CloneConfig(key string) string {
	overridden := os.Getenv("GIT_CONFIG_PARAMETERS")+os.Getenv("GIT_CONFIG_COUNT")+os.Getenv("GIT_CONFIG") != ""
	if overridden || exists(filepath.Join(r.Dir, "config.worktree")) {
		return r.Config(key)
	}
	text, err := os.ReadFile(filepath.Join(r.CommonDir, "config"))
	var local config.Config
	if err != nil || config.NewDecoder(bytes.NewReader(text)).Decode(&local) != nil || local.HasSection("include") || local.HasSection("includeIf") {
		return r.Config(key)
	}
	section, name, _ := strings.Cut(key, ".")
	return local.Section(section).Option(name)
}
