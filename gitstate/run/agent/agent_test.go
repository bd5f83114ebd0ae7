package agent

import (
	"slices"
	"strings"
	"testing"
)

func named(t testing.TB, name string, more ...string) Program {
	t.Helper()
	if name == "typed" {
		return Typed([]string{"./agent.sh"})
	}
	p, err := Named(name, more)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCommands(t *testing.T) {
	worktree := Job{Writable: []string{"/p/.git", "/p/.git/worktrees/a"}}
	for _, c := range []struct {
		name, more string
		job        Job
		has, lacks string
	}{
		{"claude", "", worktree, "--permission-mode acceptEdits", "--add-dir"},
		{"claude", "--permission-mode=auto", Job{}, "--verbose --permission-mode=auto", "acceptEdits"},
		{"claude", "", Job{BudgetUSD: 1 - 0.7}, "--max-budget-usd 0.3 ", "--add-dir"},
		{"claude", "--max-budget-usd 2", Job{BudgetUSD: 5}, "--max-budget-usd 2", "5"},
		{"claude", "", Job{Top: "/p"}, "--add-dir /p -", "budget"},
		{"codex", "-m mini", worktree, "--add-dir /p/.git --add-dir /p/.git/worktrees/a -m mini -", "danger"},
		{"codex", "", Job{Top: "/p", Writable: []string{"/p/.git", "/p/.git"}}, "--add-dir /p --add-dir /p/.git -", ".git --add-dir"},
		{"codex", "-s read-only", Job{}, "-s read-only", "workspace-write"},
		{"gemini", "", Job{Top: "/p"}, "--include-directories /p --yolo", "trust"},
		{"gemini", "--approval-mode auto_edit", Job{}, "auto_edit", "yolo"},
		{"opencode", "--log-level INFO", Job{}, "--format json", "ERROR"},
	} {
		line := strings.Join(named(t, c.name, strings.Fields(c.more)...).Command(c.job).Args, " ")
		if !strings.HasPrefix(line, c.name+" ") || !strings.Contains(line, c.has) || strings.Contains(line, c.lacks) {
			t.Errorf("%s: want %q and no %q", line, c.has, c.lacks)
		}
	}
	if args := []string{"bin/my.exe", "-x"}; Typed(args).Name() != "my.exe" || !slices.Equal(Typed(args).Command(worktree).Args, args) {
		t.Error("a typed program is not run as typed")
	}
	if _, err := Named("Claude Code", nil); err == nil || !strings.Contains(err.Error(), Names) {
		t.Errorf("an unknown name gives %v", err)
	}
}

func TestOpencodeKeepsTheUsersSettings(t *testing.T) {
	t.Setenv("OPENCODE_CONFIG_CONTENT", `{"model": "mine"}`)
	if env := named(t, "opencode").Command(Job{}).Env; env != nil {
		t.Errorf("they are replaced by %q", env)
	}
}
