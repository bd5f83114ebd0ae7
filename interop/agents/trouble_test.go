//go:build agents && linux

package agents

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

func TestPassingTroubleIsWaitedOut(t *testing.T) {
	for _, f := range []fault{rateLimit, serverDown, overloaded, hangUp} {
		t.Run(string(f), func(t *testing.T) {
			each(t, func(t *testing.T, p program) {
				var over atomic.Bool
				l := newLab(t, p, func(t turn) move {
					if over.Load() {
						return worker()(t)
					}
					return move{fault: f}
				}, "one")
				l.record(string(f))
				n := l.run(func(e runlog.Event) bool {
					over.CompareAndSwap(false, e.Kind == runlog.Wait)
					return false
				}, "--max-failures", "1")
				if l.expect(n, 0, "(wait )+success"); l.rows() != 1 {
					t.Errorf("the history has %d rows", l.rows())
				}
			})
		})
	}
}

func TestAUsageLimitIsWaitedOutUntilItsReset(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, plays(move{fault: usageLimit}), "one")
		l.record(string(usageLimit))
		// Only a subscription has such limits. Opencode sleeps through one, until it is found idle.
		l.Env = append(l.Env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN="+madeUpKey)
		n := l.run(func(e runlog.Event) bool { return e.Kind == runlog.Pause }, "--idle", p.idle(), "--pause", "1m")
		l.expect(n, 4, "wait")
		pause := n.all(runlog.Pause)[0]
		want := l.model.reset
		if p.name == "gemini" || p.name == "opencode" { // they name no time
			want = pause.Time.Add(time.Minute)
		}
		if until := pause.Time.Add(pause.Duration()); until.Sub(want).Abs() > 5*time.Second || l.rows() != 0 {
			t.Errorf("it waits until %v, want %v; the history has %d rows", until, want, l.rows())
		}
	})
}

func TestASecondAgentTakesOverAtALimit(t *testing.T) {
	l := newLab(t, programs[0], func(t turn) move {
		if isClaude := t.tool("bash") == "Bash"; !isClaude {
			return worker()(t)
		}
		return plays(move{shell: "touch begun.txt && git add -A && git commit -m Begin && touch loose.txt"}, move{fault: usageLimit})(t)
	}, "one", "two")
	l.install(programs[1])
	l.Env = append(l.Env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN="+madeUpKey)
	n := l.run(nil, "--agent", "codex")
	l.expect(n, 0, "wait success success")
	for _, e := range n.all(runlog.Success) {
		if !strings.HasPrefix(e.Agent, "codex-") {
			t.Errorf("%s was done by %s", e.Task, e.Agent)
		}
	}
	if files := l.Git("ls-files", "*.txt"); files != "begun.txt\nloose.txt\none.txt\ntwo.txt" || len(n.all(runlog.Pause)) != 0 {
		t.Errorf("the branch has %q, after %d pauses", files, len(n.all(runlog.Pause)))
	}
}

// expectEnd checks that a run ended at its first attempt, and blamed no task.
func (l *lab) expectEnd(n night, words ...string) {
	l.TB.Helper()
	if n.status != 1 || n.end().Ending != runlog.Broke || len(n.all(runlog.Attempt)) != 1 || l.rows() != 0 {
		l.TB.Errorf("exit status %d after %q, with %d rows", n.status, n.outcomes(), l.rows())
	}
	for _, word := range words {
		if !strings.Contains(strings.ToLower(n.end().Message), strings.ToLower(word)) {
			l.TB.Errorf("the run ended with %q, which lacks %q", n.end().Message, word)
		}
	}
}

func TestADeadAccountEndsTheRun(t *testing.T) {
	for f, words := range map[fault]map[string]string{
		badKey:   {"claude": "Invalid API key", "codex": "Incorrect API key", "gemini": "API key not valid", "opencode": "invalid x-api-key"},
		noCredit: {"claude": "Credit balance", "codex": "Quota exceeded", "gemini": "credits are depleted", "opencode": "credit balance"},
	} {
		t.Run(string(f), func(t *testing.T) {
			each(t, func(t *testing.T, p program) {
				l := newLab(t, p, plays(move{fault: f}), "one", "two")
				l.record(string(f))
				l.expectEnd(l.run(nil), words[p.name], "key, login or credit")
			})
		})
	}
}

func TestADenialEndsTheRun(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, worker(), "one", "two")
		l.record("denied")
		switch p.name {
		case "claude":
			l.home.Write(".claude/settings.json", `{"permissions": {"deny": ["Bash(git add:*)"]}}`)
			l.expectEnd(l.run(nil), "Bash was denied", "settings")
		case "codex":
			l.expectEnd(l.run(nil, "--", "--sandbox", "read-only"), "--add-dir")
		case "gemini":
			l.expectEnd(l.run(nil, "--", "--approval-mode", "auto_edit"), "run_shell_command", "--approval-mode")
		case "opencode":
			l.home.Write(".config/opencode/config.json", `{"permission": {"bash": "ask"}}`)
			l.expectEnd(l.run(nil), "bash was denied", "opencode.json")
		}
	})
}

func TestAnUntrustedFolderEndsTheRun(t *testing.T) {
	l := newLab(t, programs[2], worker(), "one")
	l.record("untrusted")
	l.home.Write(".gemini/trustedFolders.json", "{}")
	l.expectEnd(l.run(nil), "not running in a trusted directory", "trust the folder")
	l.expect(l.run(nil, "--", "--skip-trust"), 0, "success")
}

func TestTalkOfTroubleIsTheTasks(t *testing.T) {
	const talk = "API Error: 429 Too Many Requests. Invalid API key."
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, plays(move{shell: "echo '" + talk + "'; exit 1"}, move{say: talk}), "one")
		l.record("talk")
		n := l.run(nil, "--max-failures", "1")
		if l.expect(n, 1, "failure"); !strings.Contains(n.all(runlog.Failure)[0].Message, talk) {
			t.Errorf("the reason lacks the last words: %s", n.all(runlog.Failure)[0].Message)
		}
	})
}

func TestTwoStepsThatDieAlikeEndTheRun(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, plays(move{fault: noModel}), "one", "two", "three")
		l.record(string(noModel))
		n := l.run(nil, "--max-failures", "1")
		if l.expect(n, 1, "failure failure"); n.end().Ending != runlog.Broke || !strings.Contains(n.end().Message, "model") {
			t.Errorf("the run ended with %q", n.end().Message)
		}
	})
}

func TestAnAttemptThatHangsHasALog(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, plays(move{shell: "echo So far"}, move{fault: silence}), "one")
		l.record("silence")
		n := l.run(nil, "--idle", p.idle(), "--max-failures", "1")
		if l.expect(n, 1, "aborted"); !strings.Contains(l.log(n.all(runlog.Aborted)[0]), "echo So far") {
			t.Error("the log does not say what the agent did")
		}
		if e := n.all(runlog.Aborted)[0]; e.Cost() > 0 != p.reportsCost() || !strings.Contains(e.Message, "So far") {
			t.Errorf("it took %q, and ended with %q", e.Spent(), e.Message)
		}
	})
}

func TestTheBudgetIsPassedOn(t *testing.T) {
	l := newLab(t, programs[0], plays(move{shell: "true"}), "one")
	l.record("budget")
	n := l.run(nil, "--budget", "0.02")
	if n.status != 4 || len(n.all(runlog.Attempt)) != 1 || l.rows() != 0 {
		t.Errorf("exit status %d after %q, with %d rows", n.status, n.outcomes(), l.rows())
	}
}

// endless is a model that never finishes. Its commands differ, since opencode stops at a loop.
func endless(t turn) move { return move{shell: fmt.Sprint("sleep 1; echo ", len(t.results))} }

func TestOpencodeIsEndedAtItsShareOfTheBudget(t *testing.T) {
	for name, script := range map[string]func(turn) move{"itself": endless, "subagent": delegating(endless)} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, programs[3], script, "one", "two")
			n := l.run(nil, "--budget", "0.01", "--timeout", "2m")
			l.expect(n, 4, "halted")
			e, requests := n.all(runlog.Halted)[0], len(l.model.heard())
			if e.Cause != "budget" || l.rows() != 0 {
				t.Errorf("it was halted for %q, with %d rows", e.Cause, l.rows())
			}
			// opencode names no cost for a request whose command was cut off.
			if e.Cost() < 0.01 || e.Cost() < float64(requests-2)*requestUSD || name == "itself" && requests > 4 {
				t.Errorf("%d requests took %q", requests, e.Spent())
			}
		})
	}
}

func TestAProtectedFileIsTheTasks(t *testing.T) {
	l := newLab(t, programs[0], func(t turn) move {
		if taskInPrompt.FindStringSubmatch(t.text)[2] == "two" {
			return worker()(t)
		}
		return plays(
			move{write: ".husky/pre-commit"}, move{shell: "echo x >.npmrc"}, move{shell: "mkdir .vscode && echo {} >.vscode/tasks.json"},
			move{write: room + "/outside"}, move{say: "I may not write these."},
		)(t)
	}, "[P] one", "[P] two")
	l.record("protected")
	n := l.run(nil, "--max-failures", "1")
	if l.expect(n, 1, "failure success"); strings.Count(l.log(n.all(runlog.Failure)[0]), "[denied]") != 4 {
		t.Error("the log does not name the four denials")
	}
}

// TestACommandThatGeminiGuardsIsTheTasks has it refuse a script whose name it has read in a tool's output.
func TestACommandThatGeminiGuardsIsTheTasks(t *testing.T) {
	l := newLab(t, programs[2], plays(move{shell: "ls"}, move{shell: "sh test.sh"}, move{say: "I may not run the tests."}), "one")
	l.Write("test.sh", "true\n")
	l.sh("git add -A && git commit -qm 'Add tests'")
	l.record("protected")
	n := l.run(nil, "--max-failures", "1")
	if l.expect(n, 1, "failure"); !strings.Contains(l.log(n.all(runlog.Failure)[0]), "denied by policy") {
		t.Error("the log does not name the denial")
	}
}

func TestAnOrganizationThatForbidsTheLoginEndsTheRun(t *testing.T) {
	l := newLab(t, programs[0], plays(move{fault: notAllowed}), "one", "two")
	l.record(string(notAllowed))
	l.Env = append(l.Env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN="+madeUpKey)
	l.expectEnd(l.run(nil), "subscription", "key, login or credit")
}
