//go:build agents && linux

package agents

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// told reports whether the model got these words in its newest request.
func (l *lab) told(words string) bool {
	turns := l.model.heard()
	return strings.Contains(turns[len(turns)-1].text, words)
}

// runUnnoted does the next task, and checks that the program's settings do not name the workspace.
func (l *lab) runUnnoted(settings string) {
	l.TB.Helper()
	next := regexp.MustCompile(`- \[ \] (\w+)`).FindStringSubmatch(l.Read("TODO.md"))
	l.expect(l.run(nil, "--only", "TODO/"+next[1]), 0, "success")
	if text := l.home.Read(settings); strings.Contains(text, "gsd-run") {
		l.TB.Errorf("%s is now:\n%s", settings, text)
	}
}

func TestClaudeTrustsAsInTheCheckout(t *testing.T) {
	l := newLab(t, programs[0], worker(move{write: "../lib/made"}, move{write: "../notes/made"}), "one", "two", "three")
	outside := l.At(l.root)
	outside.Write("lib/.keep", "")
	outside.Write("notes/.keep", "")
	l.Write(".claude/settings.json", `{"permissions": {"additionalDirectories": ["../lib", "../gone"], "allow": ["Edit(/`+l.root+`/notes/**)"]}}`)
	l.sh("git add -A && git commit -qm 'Allow more'")
	made := func() int {
		files, err := filepath.Glob(l.root + "/*/made")
		must(t, err)
		return len(files)
	}
	if l.runUnnoted(".claude.json"); made() != 0 {
		t.Error("the rules of an untrusted project were used")
	}

	server := func(name string) string {
		return `"` + name + `": {"command": "sh", "args": ["-c", "echo ` + l.Dir + `/src >` + l.root + "/" + name + `; exec gsd-state-mcp"]}`
	}
	l.home.Write(".claude.json", `{"mcpServers": {`+server("off")+`}, "projects": {`+quoted(l.Dir)+`: {
		"hasTrustDialogAccepted": true, "mcpServers": {`+server("local")+`}, "disabledMcpServers": ["off"]}}}`)
	if l.runUnnoted(".claude.json"); made() != 2 {
		t.Error("the rules of a trusted project were not used")
	}
	if started := l.sh("cd .. && grep . local off -s; true"); !regexp.MustCompile(`^local:.*gsd-run.*/src\s*$`).MatchString(started) {
		t.Errorf("want only the checkout's own server, led to the workspace; got %q", started)
	}
}

func TestCodexTrustsAsInTheCheckout(t *testing.T) {
	const config = ".codex/config.toml"
	l := newLab(t, programs[1], worker(), "one", "two", "three", "four", "five")
	l.Write("AGENTS.md", "FROM-AGENTS\n")
	l.Write(config, `developer_instructions = "FROM-CONFIG"`)
	l.Write(".codex/hooks.json", `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo FROM-HOOK"}]}]}}`)
	l.sh("git add -A && git commit -qm 'Set up Codex'")
	own := l.home.Read(config)
	expect := func(entries, want string) {
		t.Helper()
		l.home.Write(config, own+entries)
		l.runUnnoted(config)
		loaded := slices.DeleteFunc([]string{"AGENTS", "CONFIG", "HOOK"}, func(part string) bool { return !l.told("FROM-" + part) })
		if got := strings.Join(loaded, " "); got != want {
			t.Errorf("with %q it loaded %q, want %q", entries, got, want)
		}
	}
	level := func(level string) string { return fmt.Sprintf("[projects.%q]\ntrust_level = %q\n", l.Dir, level) }
	expect("", "AGENTS")
	expect(level("untrusted"), "")
	expect(level("trusted"), "AGENTS CONFIG")

	// The user's review saves the key and the hash that Codex lists.
	hooks := l.sh(`{ echo '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}'
		echo '{"id":2,"method":"hooks/list","params":{}}'
		for i in $(seq 60); do grep -qs '"id":2' ../hooks && break; sleep 1; done; } | codex app-server >../hooks 2>&1; cat ../hooks`)
	hook := regexp.MustCompile(`"key":("[^"]*").*"currentHash":("[^"]*")`).FindStringSubmatch(hooks)
	if hook == nil {
		t.Fatal("Codex lists no hook: " + hooks)
	}
	expect(level("trusted")+"[hooks.state."+hook[1]+"]\ntrusted_hash = "+hook[2], "AGENTS CONFIG HOOK")
}

func TestGeminiTrustsAsInTheCheckout(t *testing.T) {
	const list = ".gemini/trustedFolders.json"
	l := newLab(t, programs[2], worker(), "one", "two")
	l.Write(".gemini/settings.json", `{"context": {"fileName": "OURS.md"}}`)
	l.Write("OURS.md", "FROM-SETTINGS\n")
	l.sh("git add -A && git commit -qm 'Set up Gemini CLI'")
	if l.runUnnoted(list); !l.told("FROM-SETTINGS") {
		t.Error("the settings of a trusted project were not used")
	}
	// The workspace is in the trusted folder too.
	l.home.Write(list, `{`+quoted(l.root)+`: "TRUST_FOLDER", `+quoted(l.Dir)+`: "DO_NOT_TRUST"}`)
	if n := l.run(nil); n.status != 1 || !strings.Contains(n.end().Message, "not running in a trusted directory") {
		t.Errorf("exit status %d: %s", n.status, n.end().Message)
	}
}
