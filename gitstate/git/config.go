package git

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// PrefetchConfig starts "git config --list" in the background, so that the answer is ready
// when a setting is first needed. Only git knows all the files and includes that make up the
// configuration.
func (r *Repo) PrefetchConfig() {
	if r.config != nil {
		return
	}
	client := r.Client()
	r.config = sync.OnceValue(func() map[string][]string {
		out, _ := client.Run("config", "--list", "-z") // a broken configuration stops the next git command, with git's own message
		values := map[string][]string{}
		for entry := range strings.SplitSeq(out, "\x00") {
			key, value, valued := strings.Cut(entry, "\n")
			if !valued {
				value = "true"
			}
			key = strings.ToLower(key)
			values[key] = append(values[key], value)
		}
		return values
	})
	go r.config()
}

// ConfigAll returns every value of a configuration key. The configuration is read once and cached.
func (r *Repo) ConfigAll(key string) []string {
	r.PrefetchConfig()
	return r.config()[strings.ToLower(key)]
}

// Config returns the value of a configuration key, or "". Of several values the last counts.
func (r *Repo) Config(key string) string {
	values := r.ConfigAll(key)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// IsOff reports whether a key is set to one of git's words for false.
func (r *Repo) IsOff(key string) bool {
	if len(r.ConfigAll(key)) == 0 {
		return false
	}
	value, _ := r.run("config", "--type=bool", key) // it fails for a value that is neither true nor false
	return value == "false"
}

// SetConfig sets a key in .git/config, and reports whether the value changed.
func (r *Repo) SetConfig(key, value string) (changed bool, err error) {
	if old, err := r.run("config", "--local", "--get-all", key); err == nil { // it fails if the key is not set
		if old == value {
			return false, nil
		}
	}
	return true, r.editConfig("--replace-all", "--", key, value)
}

// RemoveConfigSection removes a section from .git/config, and reports whether it was there.
func (r *Repo) RemoveConfigSection(section string) (changed bool, err error) {
	keys, err := r.run("config", "--local", "--name-only", "--list")
	if err != nil {
		return false, err
	}
	if !strings.Contains("\n"+keys, "\n"+section+".") {
		return false, nil
	}
	return true, r.editConfig("--remove-section", section)
}

func (r *Repo) editConfig(args ...string) error {
	// Drop the cached configuration, which this edit makes stale.
	r.config = nil
	r.local = ""
	_, err := r.run(append([]string{"config", "--local"}, args...)...)
	return err
}

// localConfig is the text of a configuration file. It is parsed here because linking go-git's
// parser would make every hook start a tenth slower.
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

// valueIn returns a key's value in one configuration file of the clone, such as "config", or "".
func (r *Repo) valueIn(name, key string) string {
	file := filepath.Join(r.CommonDir, name)
	value, sure := localConfig(readLine(file)).get(key)
	if !sure && ospath.Exists(file) {
		value, _ = r.run("config", "--file", file, key) // it fails if the key is not set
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

// HooksDir returns the directory from which git runs this worktree's hooks.
func (r *Repo) HooksDir() (string, error) {
	dir, err := r.run("rev-parse", "--git-path", "hooks")
	return absolute(r.Top, dir), err
}

// HasConfigHooks reports whether this version of git supports hooks that are set with hook.NAME.command.
func (r *Repo) HasConfigHooks() bool {
	// Define a dummy hook with -c. Listing it fails in a git that lacks the feature.
	_, err := r.run("-c", "hook.gsd-state-probe.command=true", "-c", "hook.gsd-state-probe.event=pre-commit", "hook", "list", "pre-commit")
	return err == nil
}
