package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// localConfig is the text of .git/config. It is parsed here because linking go-git's parser
// would make every hook start a tenth slower.
type localConfig string

// get returns the value of a "section.name", or "". If the file has quotes, comments or other
// syntax that could affect the value, sure is false and the caller must ask git.
func (c localConfig) get(key string) (value string, sure bool) {
	section, name, _ := strings.Cut(key, ".")
	inside := false
	for line := range strings.Lines(string(c)) {
		line = strings.TrimSpace(line)
		label, text, valued := strings.Cut(line, "=")
		switch {
		case strings.HasSuffix(line, `\`), strings.HasPrefix(line, "[") && strings.IndexByte(line, ']') != len(line)-1:
			return "", false
		case strings.HasPrefix(line, "["):
			inside = strings.EqualFold(line, "["+section+"]")
		case !inside || !strings.EqualFold(strings.TrimSpace(label), name):
		case !valued || strings.ContainsAny(text, "\"\\#;\t"):
			return "", false
		default:
			value = strings.TrimSpace(text)
		}
	}
	return value, c != "" && !strings.HasPrefix(string(c), "\uFEFF")
}

// localValue returns a key's value in the clone's own file, or "".
func (r *Repo) localValue(key string) string {
	if value, sure := r.local.get(key); sure {
		return value
	}
	return r.valueIn(filepath.Join(r.CommonDir, "config"), key)
}

// valueIn returns a key's value in one configuration file, or "".
func (r *Repo) valueIn(file, key string) string {
	value, sure := localConfig(readLine(file)).get(key)
	if !sure && ospath.Exists(file) {
		value, _ = r.run("config", "--file", file, key)
	}
	return value
}

// CloneConfig is a faster Config for a "section.name" that is only ever set in .git/config. It
// starts git only if an include, the environment or config.worktree might override that file.
func (r *Repo) CloneConfig(key string) string {
	value, sure := r.local.get(key)
	fromEnvironment := os.Getenv("GIT_CONFIG_PARAMETERS")+os.Getenv("GIT_CONFIG_COUNT") != ""
	includes := strings.Contains(strings.ToLower(string(r.local)), "[include")
	if !sure || fromEnvironment || includes || r.has("config.worktree") {
		return r.Config(key)
	}
	return value
}
