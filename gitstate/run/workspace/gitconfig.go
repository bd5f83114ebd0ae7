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

// noPush is git configuration that makes every push fail, to any remote or URL. Both values are invalid, and git
// reads them only when it pushes. "git push" dies on the first and prints it, which tells the agent what to do.
// The second stops "git send-pack".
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

// parts splits a key such as "remote.origin.url". The subsection may be "", or hold dots.
func (e configEntry) parts() (section, subsection, name string) {
	section, rest, _ := strings.Cut(e.key, ".")
	dot := strings.LastIndexByte(rest, '.')
	return section, rest[:max(dot, 0)], rest[dot+1:]
}

// all returns the entries of a key.
func (c gitConfig) all(key string) gitConfig {
	return slices.DeleteFunc(slices.Clone(c), func(e configEntry) bool { return e.key != key })
}

// get returns the last value of a key, or "".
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
		default: // gsd-state's hooks can read an unquoted value without starting git
			fmt.Fprintf(&text, "\t%s = %s\n", name, e.value)
		}
	}
	return text.String()
}

// listConfig returns the system and global settings, and apart from them the
// repository's own. Included files are read too.
func listConfig(c git.Client, env ...string) (global, local gitConfig, err error) {
	out, err := c.Call(git.Call{Env: env}, "config", "--list", "--show-scope", "-z")
	if err != nil {
		return nil, nil, err
	}
	for pair := range slices.Chunk(git.Records(out), 2) {
		key, value, valued := strings.Cut(pair[len(pair)-1], "\n")
		entry := configEntry{key, value, !valued}
		switch pair[0] {
		case "command": // settings from the environment, which a workspace's git inherits anyway
		case "local", "worktree":
			local = append(local, entry)
		default:
			global = append(global, entry)
		}
	}
	return global, local, nil
}

// readConfig returns all of a repository's git settings, and the part that is its own: its local settings, and any
// that an includeIf adds for it.
func readConfig(c git.Client) (all, own gitConfig, err error) {
	global, local, err := listConfig(c)
	if err != nil {
		return nil, nil, err
	}
	// Read the global settings again outside any repository, where no includeIf applies, to compare.
	everywhere, _, err := listConfig(c, "GIT_DIR="+os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	return slices.Concat(global, local), append(conditionalEntries(global, everywhere), local...), nil
}

// conditionalEntries returns the global settings that an includeIf has changed for one
// repository. For a key with several values, it returns all of them.
func conditionalEntries(here, everywhere gitConfig) (differing gitConfig) {
	for _, e := range here {
		if slices.Equal(here.all(e.key), everywhere.all(e.key)) {
			continue
		}
		// Git adds a repository's values of these keys to the global ones, so each would be there twice. An empty
		// value first clears the global ones.
		section, _, name := e.parts()
		isList := section == "credential" && name == "helper" || section == "http" && name == "extraheader"
		if isList && len(differing.all(e.key)) == 0 {
			differing = append(differing, configEntry{key: e.key})
		}
		differing = append(differing, e)
	}
	return differing
}

func (c clone) configText() string {
	user := c.user
	var config gitConfig
	set := func(key, value string) { config = append(config, configEntry{key: key, value: value}) }
	for _, e := range user.ownConfig {
		if section, _, name := e.parts(); section == "remote" && name == "url" && isRelativePath(e.value) {
			e.value = filepath.Join(user.Top, e.value)
		}
		if isInherited(e) {
			config = append(config, e)
		}
	}
	version := "0"
	if user.objectFormat != "sha1" {
		version = "1"
		set("extensions.objectformat", user.objectFormat)
	}
	if remote := user.config.get("extensions.partialclone"); remote != "" {
		set("remote."+remote+".promisor", "true")
	}
	set("core.repositoryformatversion", version)
	set("core.bare", "false")
	if c.isSubmodule() {
		set("core.worktree", relativePath(c.dir, c.Top))
	}
	if user.config.get("core.hookspath") != "" {
		set("core.hookspath", cmp.Or(user.hooks.inTree, filepath.Join(c.dir, user.hooks.inGitDir)))
	}
	// A workspace needs reflogs and no background git processes, whatever the user's global git config says.
	set("core.logallrefupdates", "true")
	set("core.fsmonitor", "false")
	set("gc.auto", "0")
	set("maintenance.auto", "false")
	if user.config.get("lfs.storage") != "" {
		set("lfs.storage", "lfs")
	}
	return config.String() + noPush
}

// isInherited reports whether a workspace gets one of the user's settings. It gets none that
// says how the user's clone is stored, or that would make git write outside the workspace.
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

// isRelativePath reports whether a remote's URL is a path such as "../hub".
func isRelativePath(url string) bool {
	return url != "" && !filepath.IsAbs(url) && !strings.Contains(url, ":") && !strings.HasPrefix(url, "~")
}

// hooksOff returns "-c" options that disable each hook that git's config defines with hook.NAME.event. The first
// release of git with such hooks can disable them only by name.
func (c gitConfig) hooksOff() (options []string) {
	for _, e := range c {
		if section, hook, name := e.parts(); section == "hook" && name == "event" && !strings.Contains(hook, "=") {
			options = append(options, "-c", "hook."+hook+".enabled=false")
		}
	}
	return options
}
