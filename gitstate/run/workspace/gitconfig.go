package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
)

// noPush stops every push, wherever it goes and whatever other files say of URLs.
// Only `git push` reads the first setting, and only it and `git send-pack` the
// second. They give up on a value that they do not know, and print the first.
const noPush = `[push]
	recurseSubmodules = "a workspace of gsd-state cannot push. Commit your work, and the run lands it"
	gpgSign = a workspace of gsd-state cannot push
`

// A configEntry is a setting as git lists it, with section and name in lower case.
type configEntry struct {
	key, value string
	// bare is set for a name with no equals sign, which means true.
	bare bool
}

type gitConfig []configEntry

// parts splits the key. The subsection may hold dots.
func (e configEntry) parts() (section, subsection, name string) {
	section, rest, _ := strings.Cut(e.key, ".")
	dot := strings.LastIndexByte(rest, '.')
	return section, rest[:max(dot, 0)], rest[dot+1:]
}

// all returns the entries of a key.
func (c gitConfig) all(key string) gitConfig {
	return slices.DeleteFunc(slices.Clone(c), func(e configEntry) bool { return e.key != key })
}

// get returns the value that holds for a key, or "".
func (c gitConfig) get(key string) string {
	for _, e := range slices.Backward(c) {
		if e.key == key {
			return e.value
		}
	}
	return ""
}

// String returns the text of a configuration file.
func (c gitConfig) String() string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var text strings.Builder
	lastHeader := ""
	for _, e := range c {
		section, subsection, name := e.parts()
		header := "[" + section + "]\n"
		if e.key != section+"."+name {
			header = fmt.Sprintf("[%s \"%s\"]\n", section, quote(subsection))
		}
		if header != lastHeader {
			text.WriteString(header)
			lastHeader = header
		}
		switch {
		case e.bare:
			fmt.Fprintf(&text, "\t%s\n", name)
		case strings.ContainsAny(e.value, " \t\r\n\"\\#;"):
			fmt.Fprintf(&text, "\t%s = \"%s\"\n", name, quote(e.value))
		default: // hooks read plain words without starting git
			fmt.Fprintf(&text, "\t%s = %s\n", name, e.value)
		}
	}
	return text.String()
}

// listConfig returns the settings from the files of the machine and the user,
// and those from the repository's. Includes are followed.
func listConfig(c git.Client, env ...string) (global, local gitConfig, err error) {
	out, err := c.Call(git.Call{Env: env}, "config", "--list", "--show-scope", "-z")
	if err != nil {
		return nil, nil, err
	}
	for pair := range slices.Chunk(git.Records(out), 2) {
		key, value, valued := strings.Cut(pair[len(pair)-1], "\n")
		entry := configEntry{key, value, !valued}
		switch pair[0] {
		case "command": // a workspace gets these from the environment too
		case "local", "worktree":
			local = append(local, entry)
		default:
			global = append(global, entry)
		}
	}
	return global, local, nil
}

func (l *lender) readConfig() error {
	global, local, err := listConfig(l.Client)
	if err != nil {
		return err
	}
	l.config, l.ownConfig = slices.Concat(global, local), local
	if !slices.ContainsFunc(global, func(e configEntry) bool { return strings.HasPrefix(e.key, "includeif.") }) {
		return nil
	}
	// Outside any repository no condition holds.
	everywhere, _, err := listConfig(l.Client, "GIT_DIR="+os.DevNull)
	if err != nil {
		return err
	}
	l.ownConfig = append(conditional(global, everywhere), local...)
	return nil
}

// conditional returns all entries of the keys whose values here are not those
// that they have everywhere.
func conditional(here, everywhere gitConfig) (differing gitConfig) {
	for _, e := range here {
		if slices.Equal(here.all(e.key), everywhere.all(e.key)) {
			continue
		}
		// These lists would have their items twice. An empty value starts them anew.
		section, _, name := e.parts()
		isList := section == "credential" && name == "helper" || section == "http" && name == "extraheader"
		if isList && len(differing.all(e.key)) == 0 {
			differing = append(differing, configEntry{key: e.key})
		}
		differing = append(differing, e)
	}
	return differing
}

// configFor returns the configuration file of a clone that borrows from l.
func (l *lender) configFor(c clone) string {
	var config gitConfig
	set := func(key, value string) { config = append(config, configEntry{key: key, value: value}) }
	for _, e := range l.ownConfig {
		if section, _, name := e.parts(); section == "remote" && name == "url" && isRelativePath(e.value) {
			e.value = filepath.Join(l.Top, e.value)
		}
		if isInherited(e) {
			config = append(config, e)
		}
	}
	version := "0"
	if l.objectFormat != "sha1" {
		version = "1"
		set("extensions.objectformat", l.objectFormat)
	}
	if remote := l.config.get("extensions.partialclone"); remote != "" {
		set("remote."+remote+".promisor", "true")
	}
	set("core.repositoryformatversion", version)
	set("core.bare", "false")
	if c.isSubmodule() {
		set("core.worktree", relativePath(c.dir, c.Top))
	}
	if l.config.get("core.hookspath") != "" {
		set("core.hookspath", cmp.Or(l.hooks.inTree, filepath.Join(c.dir, l.hooks.inGitDir)))
	}
	// The user's global file may say otherwise for each of these.
	set("core.logallrefupdates", "true")
	set("core.fsmonitor", "false")
	set("gc.auto", "0")
	set("maintenance.auto", "false")
	if l.config.get("lfs.storage") != "" {
		set("lfs.storage", "lfs")
	}
	return config.String() + noPush
}

// isInherited reports whether a workspace gets a setting. It gets none that says
// how the user's clone is stored, or where to write outside the workspace.
func isInherited(e configEntry) bool {
	switch section, _, name := e.parts(); section {
	case "include", "includeif", "extensions", "gc", "maintenance", "push":
		return false
	case "core":
		return !slices.Contains([]string{"repositoryformatversion", "bare", "worktree", "hookspath", "fsmonitor", "logallrefupdates", "sharedrepository"}, name)
	case "remote", "url":
		return !slices.Contains([]string{"pushurl", "push", "mirror", "pushinsteadof"}, name)
	}
	return e.key != "lfs.storage"
}

// isRelativePath reports whether a remote's URL is one.
func isRelativePath(url string) bool {
	return url != "" && !filepath.IsAbs(url) && !strings.Contains(url, ":") && !strings.HasPrefix(url, "~")
}

// hooksOff returns the options that turn off by name the hooks that the
// configuration sets. The first git that had them knows no other way.
func (c gitConfig) hooksOff() (options []string) {
	for _, e := range c {
		if section, hook, name := e.parts(); section == "hook" && name == "event" && !strings.Contains(hook, "=") {
			options = append(options, "-c", "hook."+hook+".enabled=false")
		}
	}
	return options
}
