package git

import (
	"os"
	"path/filepath"
	"strings"
)

// localConfig is the text of the clone's own configuration file. It is not for
// go-git's decoder, whose packages add a tenth to the start-up of every hook.
type localConfig string

func (r *Repo) readLocalConfig() (localConfig, bool) {
	text, err := os.ReadFile(filepath.Join(r.CommonDir, "config"))
	return localConfig(text), err == nil
}

// get returns the value of a "section.name", or "". It is sure only of lines
// such as git writes for plain words; others are for git to read.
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
	return value, !strings.HasPrefix(string(c), "\uFEFF")
}

// valueIn returns a key's value in one configuration file, or "".
func (r *Repo) valueIn(file, key string) string {
	text, _ := os.ReadFile(file)
	value, sure := localConfig(text).get(key)
	if !sure {
		value, _ = r.Run("config", "--file", file, key)
	}
	return value
}

// CloneConfig is Config for a "section.name" that belongs in the clone's own
// file. It starts git only if something else may have the last word.
func (r *Repo) CloneConfig(key string) string {
	local, ok := r.readLocalConfig()
	value, sure := local.get(key)
	if !ok || !sure || isConfiguredByEnvironment() || r.has("config.worktree") || strings.Contains(strings.ToLower(string(local)), include) {
		return r.Config(key)
	}
	return value
}
