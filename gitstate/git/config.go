package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// PrefetchSettings starts "git config --list" in the background, so that the answer is ready
// when a setting is first needed. Only git knows all the files and includes that make up the
// configuration.
func (r *Repo) PrefetchSettings() {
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

// configAll returns every value of a configuration key, as first read.
func (r *Repo) configAll(key string) []string {
	r.PrefetchSettings()
	return r.config()[strings.ToLower(key)]
}

// Config returns the value of a configuration key, or "".
func (r *Repo) Config(key string) string { return last(r.configAll(key)) }

// Settings returns every value of gsd-state.NAME.
func (r *Repo) Settings(name string) []string { return r.configAll("gsd-state." + name) }

// Setting returns the value of gsd-state.NAME, or "".
func (r *Repo) Setting(name string) string { return last(r.Settings(name)) }

// IsOff reports whether a key is set to one of git's words for false.
func (r *Repo) IsOff(key string) bool {
	if len(r.configAll(key)) == 0 {
		return false
	}
	value, _ := r.run("config", "--type=bool", key)
	return value == "false"
}

// SetConfig sets a key in the clone's own file, and reports whether that changed it.
func (r *Repo) SetConfig(key, value string) (changed bool, err error) {
	if old, err := r.run("config", "--local", "--get-all", key); err == nil { // it fails if the key is not set
		if old == value {
			return false, nil
		}
	}
	return true, r.editConfig("--replace-all", "--", key, value)
}

// RemoveConfigSection removes a section from the clone's own file, and reports
// whether there was one.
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
	r.config, r.local = nil, "" // what we have read is about to be out of date
	_, err := r.run(append([]string{"config", "--local"}, args...)...)
	return err
}

func last(values []string) string {
	if len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// PrivateDir returns .git/gsd-state, the directory for gsd-state's own files. All worktrees of
// the clone share it.
func (r *Repo) PrivateDir() string { return filepath.Join(r.CommonDir, "gsd-state") }

// Queue returns the clone's lock with that name. Waiting for it ends after
// gsd-state.lockTimeout, or after fallback if that is not set.
func (r *Repo) Queue(name string, fallback time.Duration) lockedfile.Queue {
	return lockedfile.Queue{
		Dir: filepath.Join(r.PrivateDir(), "locks", name),
		Timeout: func() time.Duration {
			text := r.Setting("lockTimeout")
			if text == "" {
				return fallback
			}
			if _, err := strconv.ParseFloat(text, 64); err == nil {
				text += "s"
			}
			timeout, ok := parseTimeout(text)
			if !ok {
				fmt.Fprintf(os.Stderr, "gsd-state: warning: gsd-state.lockTimeout is %q, so %s is used; set it to a time such as 30s or 2m\n", text, fallback)
				return fallback
			}
			return timeout
		},
	}
}

func parseTimeout(text string) (timeout time.Duration, ok bool) {
	timeout, err := time.ParseDuration(text)
	if err != nil {
		return 0, false
	}
	return timeout, timeout >= 0
}
