//go:build agents && linux

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const madeUpKey = "made-up-key"

// A program is one agent, as npm installed it for these tests.
type program struct {
	name string
	// file is below node_modules. The install scripts, which would link it, are not run.
	file string
	// configure points it at a model, and turns off its updates, its statistics
	// and as many of its own retries as it allows.
	configure func(*lab)
}

func (p program) reportsCost() bool { return p.name == "claude" || p.name == "opencode" }

// idle is longer than the program takes to start on a busy machine.
func (p program) idle() string {
	if p.name == "gemini" || p.name == "opencode" {
		return "50s"
	}
	return "15s"
}

var programs = []program{
	{"claude", "@anthropic-ai/claude-code-linux-ARCH/claude", func(l *lab) {
		l.Env = append(l.Env, "ANTHROPIC_BASE_URL="+l.model.url, "ANTHROPIC_API_KEY="+madeUpKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=1")
	}},
	{"codex", "@openai/codex/bin/codex.js", func(l *lab) {
		l.Env = append(l.Env, "SCRIPTED_KEY="+madeUpKey)
		l.home.Write(".codex/config.toml", fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1
`, l.model.url))
	}},
	{"gemini", "@google/gemini-cli/bundle/gemini.js", func(l *lab) {
		l.Env = append(l.Env, "GOOGLE_GEMINI_BASE_URL="+l.model.url, "GEMINI_API_KEY="+madeUpKey)
		l.home.Write(".gemini/trustedFolders.json", `{`+quoted(l.Dir)+`: "TRUST_FOLDER"}`)
		l.home.Write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}},
			"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1}}`)
	}},
	{"opencode", "opencode-linux-ARCH/bin/opencode", func(l *lab) {
		for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"} {
			l.Env = append(l.Env, "OPENCODE_DISABLE_"+feature+"=1")
		}
		l.home.Write(".config/opencode/opencode.json", fmt.Sprintf(`{"model": "anthropic/claude-sonnet-4-5",
			"provider": {"anthropic": {"options": {"baseURL": "%s/v1", "apiKey": %q}}}}`, l.model.url, madeUpKey))
	}},
}

// A lab is a project with a task list, one agent program, and its model.
type lab struct {
	*testenv.Repo
	root, program string
	home          *testenv.Repo
	model         *model
}

func newLab(t *testing.T, p program, script func(turn) move, tasks ...string) *lab {
	root, err := os.MkdirTemp(room, "lab") //nolint:usetesting // the test's name would get into the transcripts
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	home, bin := filepath.Join(root, "home"), filepath.Join(root, "bin")
	env, err := testenv.GitEnv(home)
	must(t, err)
	must(t, os.Mkdir(bin, 0o777))
	must(t, os.Symlink(filepath.Join(room, "node"), filepath.Join(bin, "node")))

	repo := &testenv.Repo{TB: t, Dir: filepath.Join(root, "project"), Env: append(env, "TZ=UTC", "PATH="+bin+":"+sources+"/bin:/usr/bin:/bin")}
	l := &lab{repo, root, p.name, repo.At(home), startModel(t, script)}
	l.Write("TODO.md", "- [ ] "+strings.Join(tasks, "\n- [ ] ")+"\n")
	l.Write("Makefile", "test:\n\t@test ! -e broken\n")
	l.sh("git init -q && gsd-state init --tasks TODO.md && git add -A && git commit -qm 'Adopt gsd-state'")
	l.install(p)
	return l
}

// install puts the tests' copy of a program on the lab's PATH.
func (l *lab) install(p program) {
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	file := filepath.Join(sources, "interop/agents/node_modules", strings.Replace(p.file, "ARCH", arch, 1))
	_, err := os.Stat(file) // or else PATH might lead to a copy of the machine's
	must(l.TB, err)
	must(l.TB, os.Symlink(file, filepath.Join(l.root, "bin", p.name)))
	p.configure(l)
}

func (l *lab) sh(command string) string {
	l.TB.Helper()
	return l.Run("/bin/sh", "-c", command)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
