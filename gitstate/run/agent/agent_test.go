package agent

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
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
		{"gemini", "", Job{Top: "/p"}, "--include-directories /p --approval-mode=yolo", "trust"},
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
	t.Setenv("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", "1000")
	if env := named(t, "opencode").Command(Job{}).Env; env != nil {
		t.Errorf("they are replaced by %q", env)
	}
}

func TestClaudeMayUseTheAttemptsTime(t *testing.T) {
	t.Setenv("CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", "")
	t.Setenv("BASH_MAX_TIMEOUT_MS", "")
	t.Setenv("BASH_DEFAULT_TIMEOUT_MS", "1000")
	want := []string{"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS=3600000", "BASH_MAX_TIMEOUT_MS=3600000"}
	if env := named(t, "claude").Command(Job{Timeout: time.Hour}).Env; !slices.Equal(env, want) {
		t.Errorf("got %q, want %q", env, want)
	}
}

func TestClaudesAccountErrors(t *testing.T) {
	for _, kind := range []string{"oauth_org_not_allowed", "account_on_hold", "verification_required", "cloud_credential_error"} {
		event := `{"type":"assistant","error":"` + kind + `","message":{"content":[{"type":"text","text":"No."}]}}`
		if report, _ := read(t, "claude", event, true); report.Trouble.Cause != Account {
			t.Errorf("%s gives %+v", kind, report.Trouble)
		}
	}
}

// These are opencode's events. A step costs a dollar.
const (
	start  = `{"type":"step_start","sessionID":"ses_1"}` + "\n"
	task   = `{"type":"tool_use","part":{"tool":"task"}}` + "\n"
	finish = `{"type":"step_finish","part":{"cost":1}}` + "\n"
)

func subagentsCostTwo(...string) ([]byte, error) { return []byte(`[{"cost": 2, "tokens": 50}]`), nil }

func TestOpencodeIsEndedOnceItHasSpentItsBudget(t *testing.T) {
	for _, c := range []struct {
		about, output       string
		budget              float64
		asks, hasEnded, cut bool
	}{
		{about: "no budget", output: start + finish + start},
		{about: "some is left", output: start + finish + start, budget: 1.5},
		{about: "its last request", output: start + finish, budget: 1},
		{about: "one more request", output: start + finish + start + task + finish + start, budget: 1, cut: true},
		{about: "a subagent within it", output: start, budget: 2.5, asks: true},
		{about: "a subagent past it", output: start + finish + start, budget: 2.5, asks: true, cut: true},
		{about: "ended for another reason", output: start, budget: 1, asks: true, hasEnded: true},
	} {
		r, cuts := Read(named(t, "opencode"), Job{BudgetUSD: c.budget}, io.Discard), 0
		r.OnOverspent = func() { cuts++ }
		for line := range strings.Lines(c.output) {
			fmt.Fprint(r, line)
		}
		if c.hasEnded {
			_ = r.Close()
		}
		if c.asks { // twice, which must not add up
			_, _ = r.CountSubagents(subagentsCostTwo), r.CountSubagents(subagentsCostTwo)
		}
		if cause := r.Report(false, nil).Trouble.Cause; cuts > 1 || cuts == 1 != c.cut || cause == Budget != c.cut {
			t.Errorf("%s: it was ended %d times, with the cause %q", c.about, cuts, cause)
		}
	}
}

func TestOpencodeIsAskedForItsSubagentsCost(t *testing.T) {
	for output, want := range map[string]float64{
		start + finish:         1,
		start + task + finish:  3,
		start + finish + start: 3, // it was cut off
		strings.Replace(start, "ses_1", "'", 1) + task + finish: 1,
	} {
		r := Read(named(t, "opencode"), Job{}, io.Discard)
		fmt.Fprint(r, output)
		err := r.CountSubagents(subagentsCostTwo)
		if cost := r.Report(false, nil).Usage.Cost(); err != nil || cost != want {
			t.Errorf("%scosts %v (%v), want %v", output, cost, err, want)
		}
	}
}
