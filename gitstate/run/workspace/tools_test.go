//go:build interop && unix

package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
)

// needs skips a test without its program. .ci/run installs them all.
func needs(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
}

// workspaceWithSetup makes a workspace, and runs the setup that it finds.
func (p place) workspaceWithSetup() (*workspace.Workspace, place) {
	p.t.Helper()
	w, agent := p.newWorkspace()
	ig := p.ignored(workspace.CopyOptions{})
	found := w.FindSetup(ig, ".")
	if len(found.Steps) == 0 {
		p.t.Fatal("no setup was found")
	}
	_, err := w.Copy(ig, found)
	must(p.t, err)
	for _, step := range found.Steps {
		agent.at(step.Dir).sh(exports(w) + step.Command)
	}
	must(p.t, w.ExcludeNewFiles())
	return w, agent
}

func TestNPMWorkspacesAndHusky(t *testing.T) {
	programs, err := filepath.Abs("../../../interop/node_modules/.bin")
	must(t, err)
	prependPath(t, programs)
	for _, setting := range []string{"offline=true", "audit=false", "update_notifier=false", "loglevel=silent"} {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv("npm_config_"+name, value)
	}
	user := newClone(t, ignoring("node_modules dist")+`mkdir lib
		echo '{"workspaces": ["lib"], "scripts": {"prepare": "husky", "build": "mkdir -p lib/dist; cp lib/source.js lib/dist/index.js"}}' >package.json
		echo '{"name": "lib", "version": "1.0.0", "main": "dist"}' >lib/package.json; echo 'module.exports = "old"' >lib/source.js
		npm install; npm run build; put node_modules/undeclared/index.js
		echo 'module.exports = "committed"' >lib/source.js; save app; echo 'echo hook in "${PWD##*/}"' >.husky/pre-commit; save hook`)
	user.staysAsItIs()
	const commit, hooked = "git status --short; git commit -q --allow-empty -m x;", "hook in my project.gsd-run-step\n"

	w, agent := user.workspaceWithSetup()
	agent.expect(commit+`test ! -e node_modules/undeclared; node -p 'require("lib")'`, hooked+"committed")
	must(t, w.Remove())

	_, agent = user.workspaceWithCopies()
	agent.expect(commit+`fails node -p 'require("lib")'; npm run build; node -p 'require("lib")'`, hooked+"committed")
}

func TestEditableInstallImportsFromTheWorkspace(t *testing.T) {
	// These are the two records that setuptools writes, for a src layout and for others.
	const pathFile = `echo "$PWD/src" >"$site/app.pth"`
	const finder = `echo 'import __editable___app_finder' >"$site/app.pth"; cat >"$site/__editable___app_finder.py" <<END
import importlib.util, sys
MAPPING = {'app': '$PWD/src/app.py'}
class Finder:
    def find_spec(name, *rest):
        return importlib.util.spec_from_file_location(name, MAPPING[name]) if name in MAPPING else None
sys.meta_path.append(Finder)
END`
	for name, c := range map[string]struct {
		venv, record string
		options      workspace.CopyOptions
	}{
		"copied":           {venv: ".venv", record: pathFile},
		"not copied":       {venv: ".venv", record: pathFile, options: workspace.CopyOptions{OnlyIncluded: true}},
		"outside":          {venv: "../venv", record: pathFile},
		"outside, by name": {venv: "../venv", record: finder},
	} {
		t.Run(name, func(t *testing.T) {
			user := newClone(t, "mkdir src; echo 'print(\"users\")' >src/app.py;"+ignoring(".venv")+"python3 -m venv --without-pip "+c.venv+
				"\nsite=$(echo "+c.venv+`/lib/*/site-packages); mkdir ~/own; echo 'print("own")' >~/own/sitecustomize.py;`+c.record)
			prependPath(t, user.at(c.venv+"/bin").top)
			t.Setenv("PYTHONPATH", user.at("../../home/own").top)
			user.expect("python -Bc 'import app'", "own\nusers")
			w, agent := user.newWorkspace()
			_, err := w.Copy(user.ignored(c.options), workspace.Setup{})
			must(t, err)
			agent.expect(exports(w)+`echo 'print("agents")' >src/app.py; python -Bc 'import app'; rm -r src; fails python -c 'import app'`, "own\nagents\nown")
		})
	}
}

func TestUVInstallsEachMember(t *testing.T) {
	needs(t, "uv")
	t.Setenv("UV_OFFLINE", "1")
	user := newClone(t, ignoring("__pycache__")+"uv init -q --bare --name root; uv init -q --package app; uv sync -q --all-packages; save app")
	t.Setenv("VIRTUAL_ENV", user.at(".venv").top)
	prependPath(t, user.at(".venv/bin").top)
	user.staysAsItIs()
	for _, newWorkspace := range []func() (*workspace.Workspace, place){user.workspaceWithSetup, user.workspaceWithCopies} {
		w, agent := newWorkspace()
		agent.expect(exports(w)+`git status --short; echo 'def main(): print("agents")' >app/src/app/__init__.py; app; uv run -q app`, "agents\nagents")
		must(t, w.Remove())
	}
}

func TestMiseAndDirenvTrustAsInTheCheckout(t *testing.T) {
	const miseFile, direnvFile = `printf '[env]\nSEEN = "yes"\n' >mise.toml; save mise;`, "echo 'export SEEN=yes' >.envrc;"
	for name, c := range map[string]struct{ program, script, trust string }{
		"mise": {"mise", miseFile, "mise trust -q"},
		"mise, by a list": {"mise", miseFile + `printf '[env]\nABOVE = "{{cwd}}"\n' >../mise.toml`,
			`mkdir -p ~/.config/mise; printf '[settings]\ntrusted_config_paths = ["%s"]\n' "${PWD%/*}" >~/.config/mise/config.toml`},
		"direnv":          {"direnv", direnvFile + "save direnv", "direnv allow"},
		"direnv, ignored": {"direnv", ignoring(".envrc") + direnvFile + `echo "export AT='$PWD'" >>.envrc`, "direnv allow"},
	} {
		t.Run(name, func(t *testing.T) {
			needs(t, c.program)
			for _, variable := range []string{"CI", "XDG_DATA_HOME", "XDG_STATE_HOME"} { // in CI, mise trusts all
				t.Setenv(variable, "")
				must(t, os.Unsetenv(variable))
			}
			t.Setenv("MISE_OFFLINE", "1")
			load := map[string]string{"mise": "mise exec -- printenv SEEN", "direnv": "direnv exec . printenv SEEN"}[c.program]
			user := newClone(t, c.script)
			user.shareHome()
			w, agent := user.workspaceWithCopies()
			agent.sh(exports(w) + "fails " + load)
			user.sh(c.trust)
			agent.expect(exports(w)+load+" 2>/dev/null", "yes")
		})
	}
}
