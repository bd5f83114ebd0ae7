package git

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	ownSection = "gsd-state"
	include    = "[include"
)

// PrefetchSettings starts to read what Settings will need, if anything.
func (r *Repo) PrefetchSettings() {
	if r.mayHaveSettings() {
		r.prefetchConfig()
	}
}

// Settings returns every value of gsd-state.NAME. Most clones set none, and
// where that is plain to see it starts no process.
func (r *Repo) Settings(name string) []string {
	if !r.mayHaveSettings() {
		return nil
	}
	return r.configAll(ownSection + "." + name)
}

// Setting returns the value of gsd-state.NAME, or "".
func (r *Repo) Setting(name string) string { return last(r.Settings(name)) }

func (r *Repo) mayHaveSettings() bool { return r.configMayHold("[" + ownSection) }

// configMayHold reports whether any of some words, in lower case, may be in
// the configuration. It says no only if it has read all of that.
func (r *Repo) configMayHold(words ...string) bool {
	if r.configText == "" {
		r.configText = r.readConfigText()
	}
	return slices.ContainsFunc(append(words, include), func(word string) bool { return strings.Contains(r.configText, word) })
}

// readConfigText joins the files in lower case. What it cannot read counts as an include.
func (r *Repo) readConfigText() string {
	files, known := r.configFiles()
	var all []byte
	for _, file := range files {
		text, err := os.ReadFile(file)
		all, known = append(all, text...), known && (err == nil || errors.Is(err, fs.ErrNotExist))
	}
	if !known {
		return include
	}
	return strings.ToLower(string(all))
}

// configFiles lists the files of git-config(1), if they are all that there is.
func (r *Repo) configFiles() (files []string, known bool) {
	if isConfiguredByEnvironment() || runtime.GOOS == "windows" {
		return nil, false
	}
	files = []string{filepath.Join(r.CommonDir, "config"), filepath.Join(r.Dir, "config.worktree")}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		files = append(files, absolute(r.Top, global))
	} else {
		home := os.Getenv("HOME")
		files = append(files, home+"/.gitconfig", cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config")+"/git/config")
	}
	// The system's file depends on how git was built. In a hook, where git's
	// own programs are tells a Linux distribution's build.
	switch programs := os.Getenv("GIT_EXEC_PATH"); {
	case os.Getenv("GIT_CONFIG_NOSYSTEM") == "1":
		return files, true
	case runtime.GOOS == "linux" && (programs == "/usr/lib/git-core" || programs == "/usr/libexec/git-core"):
		return append(files, absolute(r.Top, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))), true
	}
	return nil, false
}

func isConfiguredByEnvironment() bool {
	return os.Getenv("GIT_CONFIG_PARAMETERS")+os.Getenv("GIT_CONFIG_COUNT")+os.Getenv("GIT_CONFIG") != ""
}
