//go:build unix

package workspace_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
)

func prependPath(t *testing.T, dir string) {
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// withInstallers puts programs of their names on PATH, which is all that FindSetup asks of them.
func withInstallers(t *testing.T) {
	dir := t.TempDir()
	for name := range strings.FieldsSeq("npm pnpm yarn bun uv poetry bundle composer") {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nfalse\n"), 0o777))
	}
	prependPath(t, dir)
}

const withBuildScript = `echo '{"workspaces": ["*"], "scripts": {"build": "tsc"}}' >package.json; put package-lock.json;`

func TestFindSetup(t *testing.T) {
	withInstallers(t)
	for name, c := range map[string]struct{ tree, loose, here, steps, copied string }{
		"no lock file":  {tree: "put package.json pyproject.toml", loose: "node_modules/f", copied: "node_modules/f"},
		"no manifest":   {tree: "put package-lock.json"},
		"npm":           {tree: "put package.json package-lock.json", loose: "node_modules/f .env", steps: ".: npm ci", copied: ".env"},
		"yarn 1":        {tree: "put package.json yarn.lock", steps: ".: yarn install --frozen-lockfile"},
		"later yarn":    {tree: `put package.json; printf '#\n__metadata:\n' >yarn.lock`, steps: ".: yarn install --immutable"},
		"bun":           {tree: "put package.json bun.lock", steps: ".: bun install --frozen-lockfile"},
		"the named one": {tree: `put yarn.lock package-lock.json; printf '\357\273\277{"packageManager": "npm@10"}' >package.json`, steps: ".: npm ci"},
		"several": {
			tree: "put pyproject.toml uv.lock Gemfile Gemfile.lock package.json package-lock.json", loose: ".venv/f vendor/bundle/f",
			steps:  ".: npm ci; .: uv sync --locked --all-packages --all-extras; .: BUNDLE_FROZEN=true bundle install",
			copied: "vendor/bundle/f"},
		"composer": {tree: "put composer.json composer.lock", loose: "vendor/f", steps: ".: composer install --no-interaction"},
		"the nearest": {
			tree: "put package.json yarn.lock web/package.json web/package-lock.json web/app/package.json", here: "web/app",
			loose: "node_modules/f web/node_modules/f", steps: "web: npm ci", copied: "node_modules/f"},
		"none below": {tree: "put web/package.json web/package-lock.json"},
		"members": {
			tree:  "put package.json pnpm-lock.yaml pnpm-workspace.yaml member/package.json other/package.json other/yarn.lock",
			loose: "member/node_modules/f other/node_modules/f", steps: ".: pnpm install --frozen-lockfile", copied: "other/node_modules/f"},
		"no output to build": {tree: withBuildScript, steps: ".: npm ci"},
		"one build for all":  {tree: withBuildScript + "mkdir x y; cp package.json x; cp package.json y", loose: "x/dist/f y/dist/f", steps: ".: npm ci; .: npm run build"},
		"included output": {
			tree: withBuildScript + "echo dist/settings >.worktreeinclude", loose: "dist/f dist/settings",
			steps: ".: npm ci; .: npm run build", copied: "dist/settings"},
		"a tracked link": {tree: withBuildScript + "mkdir ~/shared; ln -s ~/shared node_modules", loose: "dist/f"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			user := newClone(t, c.tree+"\nsave tree;"+ignoring("node_modules .venv vendor dist .env")+"put "+c.loose)
			w, agent := user.newWorkspace()
			ig := user.ignored(workspace.CopyOptions{})
			found := w.FindSetup(ig, cmp.Or(c.here, "."))
			var steps []string
			for _, step := range found.Steps {
				steps = append(steps, step.Dir+": "+step.Command)
			}
			_, err := w.Copy(ig, found)
			expectNames(t, []string{strings.Join(steps, "; ")}, err, c.steps)
			agent.expect(untrackedFiles, c.copied)
		})
	}
}

func TestMissingInstallerIsNoSetup(t *testing.T) {
	if _, err := exec.LookPath("composer"); err == nil {
		t.Skip("composer is installed")
	}
	user := newClone(t, "put composer.json composer.lock; save lock")
	w, _ := user.newWorkspace()
	if found := w.FindSetup(user.ignored(workspace.CopyOptions{}), "."); len(found.Steps) > 0 {
		t.Error("found", found.Steps)
	}
}

func TestCopiesReplaceWhatAFailedSetupLeft(t *testing.T) {
	user := newClone(t, withBuildScript+"put composer.json composer.lock vendor/tracked;"+ignoring("node_modules dist .env")+"put node_modules/mine dist/mine .env")
	withInstallers(t)
	w, agent := user.newWorkspace()
	ig := user.ignored(workspace.CopyOptions{})
	_, err := w.Copy(ig, w.FindSetup(ig, "."))
	must(t, err)
	agent.sh("put node_modules/half dist/half")
	phrases, err := ig.Lacking(w)
	expectNames(t, phrases, err, "what you installed beyond the lock file in node_modules")
	_, err = w.Copy(ig, workspace.Setup{})
	must(t, err)
	agent.expect("git status --short;"+untrackedFiles, ".env node_modules/mine")
}
