package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// This file tells kinds of files apart. A name is a slash-separated path from the top of a working tree.

// hasPart reports whether one of the parts occurs in a path as whole elements.
// "a/b/c" has the part "b/c", and "a/bb/c" has not.
func hasPart(name string, parts ...string) bool {
	name = "/" + name + "/"
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, "/"+part+"/") })
}

// isNeverCopied reports whether a path is in the work board (.hfs), a folder of worktrees, or Jujutsu's .jj.
func isNeverCopied(name string) bool {
	return hasPart(name, ".hfs", ".gsd-worktrees", ".claude/worktrees", ".jj")
}

// isJunk is true of files that programs make again by themselves, so that nobody misses them.
func isJunk(name string) bool {
	return path.Ext(name) == ".pyc" || hasPart(name,
		".DS_Store", "Thumbs.db", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".eslintcache",
		".turbo", ".parcel-cache", ".nyc_output", ".coverage", "node_modules/.cache", "node_modules/.vite", "node_modules/.vite-temp")
}

// isAgentSetting is true of the settings and instructions that agent programs read in a project.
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

// scriptOutputFolders are made by the build script of a package.json.
var scriptOutputFolders = []string{"dist", "build", "out", ".next", ".nuxt", ".output", ".svelte-kit"}

// otherOutputFolders hold the output of tools, such as Cargo, that rebuild it whenever it is needed.
var otherOutputFolders = []string{"target", "_build", ".build", "obj", "dist-newstyle", "zig-out", "coverage", "htmlcov", "storybook-static"}

// isBuildOutput reports whether an ignored path below top was built from the sources, and
// whether by the script of a package.json. With a copy of old output, broken sources could pass a check.
func isBuildOutput(top, name string) (isOutput, byScript bool) {
	file := filepath.Join(top, name)
	folders := []string{path.Dir(name)} // with a pattern such as "dist/*", git lists the files in the folder
	switch {
	case path.Ext(name) == ".tsbuildinfo":
		return true, true // given a copy of this file, tsc would take its output as built already
	case holdsPackages(file), isEnvFile(name):
		return false, false // packages and .env files are never output, even in a folder called "build"
	case isFolder(file):
		folders = append(folders, name)
	}
	for _, folder := range folders {
		beside := func(file string) bool { return ospath.Exists(filepath.Join(top, path.Dir(folder), file)) }
		switch base := path.Base(folder); {
		case slices.Contains(scriptOutputFolders, base):
			return true, true
		case folder == name && slices.Contains([]string{"lib", "esm", "cjs"}, base) && beside("package.json") && beside("src"):
			return true, true
		case slices.Contains(otherOutputFolders, base), strings.HasPrefix(base, "cmake-build-"):
			isOutput = true
		}
	}
	return isOutput, false
}

// holdsPackages reports whether a folder is node_modules, a virtualenv or composer's vendor.
func holdsPackages(dir string) bool {
	return filepath.Base(dir) == "node_modules" || isVenv(dir) ||
		ospath.Exists(filepath.Join(dir, "composer", "installed.json"))
}

func isVenv(dir string) bool { return ospath.Exists(filepath.Join(dir, "pyvenv.cfg")) }

func isTaggedCache(dir string) bool { return ospath.Exists(filepath.Join(dir, "CACHEDIR.TAG")) }

// mayHoldAbsolutePaths is true of the files in which installers and people write the checkout's
// path: settings, the scripts of a virtualenv or of pnpm, and the records of an editable install.
func mayHoldAbsolutePaths(name string) bool {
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
