package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// The rules below take slash-separated paths from the top of a working tree.

// isWithin reports whether a path is dir, or lies below it.
func isWithin(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

func isWithinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return isWithin(name, dir) })
}

// hasPart reports whether a path holds one of these runs of whole names.
func hasPart(name string, parts ...string) bool {
	name = "/" + name + "/"
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, "/"+part+"/") })
}

// upward lists a path and the folders above it, the top last.
func upward(name string) []string {
	names := []string{path.Clean(name)}
	for dir := names[0]; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		names = append(names, dir)
	}
	return names
}

// A pathSet holds files and whole folders.
type pathSet map[string]bool

func newPathSet(names []string) pathSet {
	set := make(pathSet, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// withFoldersAbove returns the paths, and each folder that holds one.
func withFoldersAbove(names []string) pathSet {
	set := pathSet{".": true}
	for _, name := range names {
		for ; !set[name]; name = path.Dir(name) {
			set[name] = true
		}
	}
	return set
}

func (s pathSet) covers(name string) bool {
	return slices.ContainsFunc(upward(name), func(dir string) bool { return s[dir] })
}

// isNeverCopied is true of the board and of the folders that hold worktrees.
func isNeverCopied(name string) bool {
	return hasPart(name, ".hfs", ".gsd-worktrees", ".claude/worktrees", ".jj")
}

// isNoise is true of what programs make again unasked, so that nobody misses it.
func isNoise(name string) bool {
	return path.Ext(name) == ".pyc" || hasPart(name,
		".DS_Store", "Thumbs.db", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".eslintcache",
		".turbo", ".parcel-cache", ".nyc_output", ".coverage", "node_modules/.cache", "node_modules/.vite", "node_modules/.vite-temp")
}

// isAgentSetting is true of what an agent program reads in a project.
func isAgentSetting(name string) bool {
	return hasPart(name,
		".claude", "CLAUDE.md", "CLAUDE.local.md", ".mcp.json", ".codex", ".agents", "AGENTS.md", "AGENTS.override.md",
		".gemini", "GEMINI.md", ".geminiignore", ".opencode", "opencode.json", "opencode.jsonc")
}

func isGoWork(name string) bool { return hasPart(name, "go.work", "go.work.sum") }

func isEnvFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasSuffix(base, ".env") || strings.HasPrefix(base, ".env") || strings.HasPrefix(base, ".dev.vars") || base == ".flaskenv"
}

// scriptOutput names the folders that the build script of a package.json makes.
var scriptOutput = []string{"dist", "build", "out", ".next", ".nuxt", ".output", ".svelte-kit"}

// otherOutput names the folders that other tools make again when they need them.
var otherOutput = []string{"target", "_build", ".build", "obj", "dist-newstyle", "zig-out", "coverage", "htmlcov", "storybook-static"}

// buildOutput reports whether an ignored path below top was made from the sources,
// so that a copy could pass a check in their place.
func buildOutput(top, name string) (output, byScript bool) {
	file := filepath.Join(top, name)
	folders := []string{path.Dir(name)} // the pattern may be "dist/*"
	switch {
	case path.Ext(name) == ".tsbuildinfo":
		return true, true // with it, tsc takes missing output to be there
	case holdsPackages(file), isEnvFile(name):
		return false, false // a folder of sources may be called "build" too
	case isFolder(file):
		folders = append(folders, name)
	}
	for _, folder := range folders {
		beside := func(file string) bool { return ospath.Exists(filepath.Join(top, path.Dir(folder), file)) }
		switch base := path.Base(folder); {
		case slices.Contains(scriptOutput, base):
			return true, true
		case folder == name && slices.Contains([]string{"lib", "esm", "cjs"}, base) && beside("package.json") && beside("src"):
			return true, true
		case slices.Contains(otherOutput, base), strings.HasPrefix(base, "cmake-build-"):
			output = true
		}
	}
	return output, false
}

// holdsPackages reports whether a package manager fills the folder with this file name.
func holdsPackages(dir string) bool {
	return filepath.Base(dir) == "node_modules" || isVenv(dir) ||
		ospath.Exists(filepath.Join(dir, "composer", "installed.json"))
}

func isVenv(dir string) bool { return ospath.Exists(filepath.Join(dir, "pyvenv.cfg")) }

func isTaggedCache(dir string) bool { return ospath.Exists(filepath.Join(dir, "CACHEDIR.TAG")) }

// mayNameItsPlace is true of the files in which installers and people write absolute
// paths: settings, the scripts of a venv or of pnpm, and the records of an editable install.
func mayNameItsPlace(name string) bool {
	base, ext := path.Base(name), path.Ext(name)
	switch path.Base(path.Dir(name)) {
	case "bin", ".bin", "Scripts", ".bundle":
		return true
	case "site-packages":
		return ext == ".pth" || ext == ".egg-link" || base[0] == '_' && ext == ".py"
	}
	if ext == ".json" || ext == ".jsonc" || ext == ".toml" {
		return isAgentSetting(name) || base == "direct_url.json"
	}
	return base == "pyvenv.cfg" || base == "go.work" || isEnvFile(name)
}
