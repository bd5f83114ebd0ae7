package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A desk is a home, a checkout and its workspace. Its texts call the folder that
// holds them ROOT.
type desk struct {
	t    *testing.T
	root string
	job  Job
}

func newDesk(t *testing.T, files ...string) desk {
	root := realPath(t.TempDir())
	for _, name := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(name, filepath.Join(root, "home"))
	}
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"} {
		t.Setenv(name, "")
	}
	workspace := filepath.Join(root, "app.run")
	d := desk{t, root, Job{Checkout: filepath.Join(root, "app"), Workspace: workspace, Dir: workspace}}
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(files[i+1], "ROOT", filepath.ToSlash(root))), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

// expect checks a command line, followed by its file.
func (d desk) expect(p Program, has, lacks string) {
	d.t.Helper()
	c := p.Command(d.job)
	got := strings.ReplaceAll(filepath.ToSlash(strings.Join(c.Args, " ")+"\n"+c.File.Content), filepath.ToSlash(d.root), "ROOT")
	if !strings.Contains(got, has) || strings.Contains(got, lacks) {
		d.t.Errorf("%s\nwant %q and no %q", got, has, lacks)
	}
}

func TestClaudesTrustIsPassedOn(t *testing.T) {
	const (
		settings = `{"permissions": {"allow": ["Bash(ls)", "WebSearch"], "additionalDirectories": ["../lib"]}}`
		grants   = "--allowedTools=WebSearch --add-dir=../lib"
		trusted  = `"ROOT/app": {"hasTrustDialogAccepted": true}`
		server   = `"ROOT/app": {"mcpServers": {"db": {"env": {"KEY": "secret"}}}}`
	)
	for _, c := range []struct{ name, projects, more, has, lacks string }{
		{"trusted", trusted, "", grants, "Bash(ls)"},
		{"refused", `"ROOT/app": {"hasTrustDialogAccepted": false}`, "", "", "WebSearch"},
		{"only the parent", `"ROOT": {"hasTrustDialogAccepted": true}`, "", "", "WebSearch"},
		{"a broken file", trusted + ",", "", "", "WebSearch"},
		{"without project settings", trusted, "--setting-sources user,local --model project", "", "WebSearch"},
		{"with project settings", trusted, "--setting-sources=project", grants, "mcp-config"},
		{"a server", server, "", "\n" + `{"mcpServers":{"db":{"env":{"KEY":"secret"}}}}`, "WebSearch"},
		{"only the user's servers", server, "--strict-mcp-config", "", "secret"},
		{"a disabled server", `"ROOT/app": {"disabledMcpServers": ["db"]}`, "", `{"deniedMcpServers":[{"serverName":"db"}]}`, "mcp-config"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t, "home/.claude.json", `{"projects": {`+c.projects+`}}`, "app/.claude/settings.json", settings,
				"app.run/.claude/settings.json", `{"permissions": {"allow": ["WebSearch", "Write"]}}`)
			d.expect(named(t, "claude", strings.Fields(c.more)...), c.has, c.lacks)
		})
	}
}

func TestOnlyTheCheckoutsPathIsRedirected(t *testing.T) {
	job := Job{Checkout: "/p/app", Workspace: "/p/app.$1"}
	got := job.redirect([]byte(`["/p/app", "--in=/p/app/src", "/p/apple", "/old/p/app"]`))
	if want := `["/p/app.$1", "--in=/p/app.$1/src", "/p/apple", "/old/p/app"]`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCodexsTrustIsPassedOn(t *testing.T) {
	for _, c := range []struct{ name, config, has, lacks string }{
		{"trusted", "\uFEFF[projects.'ROOT/app']\r\ntrust_level = 'trusted'", "{'ROOT/app.run' = {trust_level = 'trusted'}}", "hooks"},
		{"refused", "projects.'ROOT/app'.trust_level = 'untrusted'", "{'ROOT/app.run' = {trust_level = 'untrusted'}}", "hooks"},
		{"a folder in it", "projects.'ROOT/app/src'.trust_level = 'trusted'", "'ROOT/app.run/src' =", "run' ="},
		{"a neighbour", "projects.'ROOT/apple'.trust_level = 'trusted'", "", "projects"},
		{"the main worktree", "projects.'ROOT/main'.trust_level = 'trusted'", "'ROOT/app.run' =", "main"},
		{"a broken file", "projects.'ROOT/app'.trust_level = trusted", "", "'trusted'"},
		{"a hook", "[hooks.state.'ROOT/app/.codex/hooks.json:stop:0:0']\ntrusted_hash = 'h'\nenabled = false",
			"'ROOT/app.run/.codex/hooks.json:stop:0:0' = {enabled = false, trusted_hash = 'h'}", "projects"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t, "home/.codex/config.toml", c.config, "app/.git", "gitdir: ../main/.git/worktrees/app\n")
			d.expect(named(t, "codex"), c.has, c.lacks)
			d.expect(named(t, "codex", "--ignore-user-config"), "", "ROOT")
		})
	}
}

func TestGeminisTrustIsPassedOn(t *testing.T) {
	for rules, want := range map[string]string{
		`{}`:                             "DO_NOT_TRUST",
		`{"ROOT/app": "TRUST_FOLDER"}`:   "TRUST_FOLDER",
		`{"ROOT/ap": "TRUST_FOLDER"}`:    "DO_NOT_TRUST",
		`{"ROOT/other": "TRUST_PARENT"}`: "TRUST_FOLDER",
		`{"ROOT": "TRUST_FOLDER", "ROOT/app": "DO_NOT_TRUST"}`: "DO_NOT_TRUST",
		"// mine\n{\"ROOT//app\": /* yes */ \"TRUST_FOLDER\"}": "TRUST_FOLDER",
		`{"ROOT/app": "TRUST_FOLDER",`:                         "",
	} {
		d := newDesk(t, "home/.gemini/trustedFolders.json", rules, "app/file", "")
		var got map[string]string
		_ = json.Unmarshal([]byte(named(t, "gemini").Command(d.job).File.Content), &got)
		if got[d.job.Workspace] != want || len(got) > 1 {
			t.Errorf("%s gives %q, want %q", rules, got, want)
		}
	}
}
