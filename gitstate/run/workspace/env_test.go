//go:build unix

package workspace_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// exports starts a script with the workspace's environment.
func exports(w *workspace.Workspace) string {
	var script strings.Builder
	for _, entry := range w.Env() {
		script.WriteString("export " + shell.Quoted(entry) + "\n")
	}
	return script.String()
}

func TestEnvironmentLeadsIntoTheWorkspace(t *testing.T) {
	user := newClone(t, "put bin/deleted; "+ignoring("target tools dev.db")+`put target/debug/app tools/bin/lint dev.db; ln -s "$PWD" ../alias`)
	w, agent := user.newWorkspace()
	agent.sh("rm -r bin")
	expand := strings.NewReplacer("{user}", user.top, "{work}", agent.top, "{alias}", user.at("../alias").top, "{path}", os.Getenv("PATH")).Replace
	for _, c := range []struct{ name, value, want string }{
		{"ROOT", "{user}", "{work}"},
		{"SLASH", "{user}/", "{work}/"},
		{"LIST", "/usr/lib:{user}/lib::{alias}/new", "/usr/lib:{work}/lib::{work}/new"},
		{"DATABASE_URL", "sqlite:///{user}/dev.db?mode=rw", "sqlite:///{work}/dev.db?mode=rw"},
		{"CARGO_TARGET_DIR", "{user}/target", "{work}/target"},
		{"CFLAGS", "-I{user} -L{user}/lib --root={user}", "-I{work} -L{work}/lib --root={work}"},
		{"PATH", "{user}/bin:{user}/target/debug:{user}/tools/bin:{path}", "{work}/bin:{work}/target/debug:{work}/tools/bin:{user}/tools/bin:{path}"},
		{"OTHERS", "{user}2:{user}.old/f:{user} copy:/mnt{user}", "{user}2:{user}.old/f:{user} copy:/mnt{user}"},
		{"CODEX_HOME", "{user}/.codex", "{user}/.codex"},
		{"UV_PROJECT_ENVIRONMENT", "/opt/env", ".venv"},
	} {
		t.Setenv(c.name, expand(c.value))
		agent.expect(exports(w)+"printenv "+c.name, expand(c.want))
	}
}

func TestGoWorkNamesTheWorkspace(t *testing.T) {
	const modules = `echo 'module app' >go.mod; save module; mkdir ../lib; echo 'module lib' >../lib/go.mod;`
	for name, c := range map[string]struct{ script, variable string }{
		"untracked":       {script: "go work init . ../lib"},
		"absolute":        {script: ignoring("go.work") + `go work init "$PWD" ../lib`},
		"far from lib":    {script: "go work init . ../lib; git config gsd-state.workspaces ~/far"},
		"above":           {script: "cd ..; go work init './my project' lib"},
		"named by GOWORK": {script: "cd ../lib; go work init . '../my project'", variable: "../lib/go.work"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOWORK", "")
			user := newClone(t, "go telemetry off;"+modules+c.script)
			if c.variable != "" {
				t.Setenv("GOWORK", user.at(c.variable).top)
			}
			w, agent := user.workspaceWithCopies()
			agent.expect(exports(w)+"git status --short; go list -m -f '{{.Dir}}' | LC_ALL=C sort", user.at("../lib").top+"\n"+agent.top)
		})
	}
}

func TestPipInstallsNothingInTheUsersVenv(t *testing.T) {
	// This pip installs where the real one does: in the environment of the Python that its first lines name.
	const pip = `#!/bin/sh
'''exec' "$PWD/.venv/bin/python" "\$0" "\$@"
' '''
import sys, sysconfig
open(sysconfig.get_path("purelib") + "/" + sys.argv[2] + ".py", "w").write("print('%s')" % sys.argv[3])`
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	user := newClone(t, ignoring(".venv")+"python3 -m venv --without-pip .venv; cat >.venv/bin/pip <<END\n"+pip+"\nEND\nchmod +x .venv/bin/pip")
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	t.Setenv("VIRTUAL_ENV", user.at(".venv").top)
	prependPath(t, user.at(".venv/bin").top)
	user.sh("pip install tool users; pip install library users")
	w, agent := user.newWorkspace()
	user.staysAsItIs()
	_, err := w.Copy(user.ignored(workspace.CopyOptions{OnlyIncluded: true}), workspace.Setup{})
	must(t, err)
	agent.sh(exports(w) + "pip install library agents; python \"$(command -v pip)\" install new agents")
	agent.expect(exports(w)+"python -c 'import tool, library, new';"+untrackedFiles, "users\nagents\nagents")
}
