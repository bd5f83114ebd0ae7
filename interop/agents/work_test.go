//go:build agents && linux

package agents

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

const manual = "../../docs/agents.md"

// each runs a test for each program, one after another: they are heavy.
func each(t *testing.T, test func(*testing.T, program)) {
	for _, p := range programs {
		t.Run(p.name, func(t *testing.T) { test(t, p) })
	}
}

func TestSuccess(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, worker(), "one", "two")
		l.record("success")
		n := l.run(nil, "--check", "make test")
		l.expect(n, 0, "success success")
		if files := l.Git("ls-files", "*.txt"); files != "one.txt\ntwo.txt" || l.rows() != 2 || l.Git("status", "--porcelain") != "" {
			t.Errorf("the branch has %q and %d rows, or the tree is not clean", files, l.rows())
		}
		for _, e := range n.all(runlog.Success) {
			if e.Tokens < 3*1250 || e.Session == "" || e.Cost() > 0 != p.reportsCost() {
				t.Errorf("%s took %q in the session %q", e.Task, e.Spent(), e.Session)
			}
			if log := l.log(e); !strings.Contains(log, "gsd-state commit") || !strings.Contains(log, "\nIt is done.") || strings.Contains(log, `{"type"`) {
				t.Errorf("the log is not in words:\n%s", log)
			}
		}
		if landing := l.Git("log", "-1", "--format=%B"); strings.Contains(landing, "GSD-Cost: ") != p.reportsCost() {
			t.Errorf("the landing says:\n%s", landing)
		}
	})
}

func TestJobs(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, worker(), "[P] T001 one", "[P] T002 two")
		if p.name == "opencode" { // two first starts would race to make its database
			l.sh("opencode db 'select 1'")
		}
		n := l.run(nil, "--jobs", "2", "--check", "make test")
		l.expect(n, 0, "success success")
		if agents := n.all(runlog.Success); agents[0].Agent == agents[1].Agent || len(strings.Fields(l.Git("ls-files", "*.txt"))) != 2 {
			t.Errorf("the agents did not work side by side, or the branch has only %q", l.Git("ls-files"))
		}
	})
}

// TestEachWayToFinish runs the prompt's commands, and the board's, under each
// program's sandbox or rules. The board is the checkout's, outside the workspace.
func TestEachWayToFinish(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, func(t turn) move {
			commands := map[string]string{
				"done": "gsd-state work add Polish && gsd-state work claim Polish && " +
					t.finish() + " --trailer 'GSD-No-Change: it was there' --trailer 'GSD-Note: I looked twice'",
				"unclear": t.command("gsd-state ask --task"),
				"hard":    t.command("gsd-state record failure --task"),
			}
			return plays(move{shell: commands[taskInPrompt.FindStringSubmatch(t.text)[2]]}, move{say: "That is all."})(t)
		}, "[P] done", "[P] unclear", "[P] hard")
		n := l.run(nil, "--worktree", "--max-failures", "1")
		l.expect(n, 1, "success asked failure")
		if asked, failure := n.all(runlog.Asked)[0].Message, n.all(runlog.Failure)[0].Message; !strings.Contains(asked, "the question") || !strings.Contains(failure, "the reason") {
			t.Errorf("it asked %q, and failed with %q", asked, failure)
		}
		if log := l.Git("log"); !strings.Contains(log, "it was there") || !strings.Contains(log, "I looked twice") {
			t.Errorf("the branch lacks the agent's remarks:\n%s", log)
		}
		if board := l.sh("gsd-state work list"); !strings.Contains(board, "Polish") {
			t.Errorf("the checkout's board is:\n%s", board)
		}
	})
}

func TestAStartBelowTheTop(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, worker(move{write: "../top.txt"}), "one")
		l.Write("src/.keep", "")
		l.sh("git add -A && git commit -qm 'Add src'")
		l.Dir = filepath.Join(l.Dir, "src")
		l.expect(l.run(nil), 0, "success")
		if files := l.Git("ls-files", "--full-name", ":/*.txt"); files != "src/one.txt\ntop.txt" {
			t.Errorf("the branch has %q", files)
		}
	})
}

// TestSetup follows the manual, and sees that the model gets the instructions,
// one briefing, and the answers of our tools.
func TestSetup(t *testing.T) {
	each(t, func(t *testing.T, p program) {
		l := newLab(t, p, worker(
			// Gemini CLI refuses each flag that it has read in such an answer.
			move{mcp: "get_status", args: `{}`},
			// This one overwrites, for which some programs ask more.
			move{mcp: "update_agent_memory", args: `{"section": "notes", "content": "Remember me."}`},
		), "one")
		l.sh(testenv.Example(t, manual, "Setting up agents"))
		l.sh("git add -A && git commit -qm 'Set up the agents'")
		l.expect(l.run(nil), 0, "success")
		turns := l.model.heard()
		if told := turns[0].text; strings.Count(told, "keeps `.planning/STATE.md` true") != 1 || strings.Count(told, "Position: 0/1") != 1 {
			t.Errorf("want the instructions and the briefing once each:\n%s", told)
		}
		if results := turns[len(turns)-1].results; !strings.Contains(results[0], "Do task TODO/one") || !strings.Contains(strings.ReplaceAll(results[1], `\`, ""), `"success":true`) {
			t.Errorf("our tools returned %q", results[:2])
		}
	})
}

func TestAForkedSessionIsBriefed(t *testing.T) {
	l := newLab(t, programs[0], plays(move{say: "Yes."}), "one", "two")
	l.sh("gsd-state setup claude && claude -p Hello && gsd-state record success -m 'by hand' && claude -p --continue --fork-session Again")
	if turns := l.model.heard(); !slices.ContainsFunc(turns[1:], func(t turn) bool { return strings.Contains(t.text, "Position: 1/2") }) {
		t.Error("the fork was not told of the new position")
	}
}

// delegating is a model that leaves the whole task to a subagent.
func delegating(subagent func(turn) move) func(turn) move {
	return func(t turn) move {
		if !strings.Contains(t.text, "Position: ") {
			return subagent(t)
		}
		return plays(move{delegate: "Do it, and run: " + t.finish() + "\n"}, move{say: "It is done."})(t)
	}
}

func TestASubagentIsWaitedForAndPaidFor(t *testing.T) {
	for _, p := range []program{programs[0], programs[3]} {
		t.Run(p.name, func(t *testing.T) {
			l := newLab(t, p, delegating(worker(move{shell: "sleep 3"})), "one")
			l.record("subagent")
			n := l.run(nil)
			l.expect(n, 0, "success")
			if e, turns := n.all(runlog.Success)[0], len(l.model.heard()); e.Tokens != int64(turns)*1250 || e.Cost()+1e-6 < float64(turns)*requestUSD {
				t.Errorf("%d requests took %q", turns, e.Spent())
			}
		})
	}
}

// TestALongCommandIsNotCutOff takes over two minutes, which is the programs' own limit.
func TestALongCommandIsNotCutOff(t *testing.T) {
	for _, p := range []program{programs[0], programs[3]} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t, p, worker(move{shell: "touch long.txt && sleep 125 && echo $((6 * 7))nd"}), "one")
			l.expect(l.run(nil), 0, "success")
			if result := l.model.heard()[1].results[0]; !strings.Contains(result, "42nd") {
				t.Errorf("the command returned %s", result)
			}
		})
	}
}

// TestWeNameTheRightTimeLimits sets each to a second, as a user may, to see it cut work off.
func TestWeNameTheRightTimeLimits(t *testing.T) {
	slow := plays(move{shell: "sleep 20 && echo $((6 * 7))nd"}, move{say: "It is over."})
	for _, c := range []struct {
		variable string
		p        program
		script   func(turn) move
	}{
		{"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", programs[0], delegating(slow)},
		{"BASH_DEFAULT_TIMEOUT_MS", programs[0], slow},
		{"OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", programs[3], slow},
	} {
		t.Run(c.variable, func(t *testing.T) {
			l := newLab(t, c.p, c.script, "one")
			l.Env = append(l.Env, c.variable+"=1000")
			l.expect(l.run(nil, "--max-failures", "1"), 1, "failure")
			turns := l.model.heard()
			isWhole := func(t turn) bool { return strings.Contains(strings.Join(t.results, ""), "42nd") }
			if len(turns) < 2 || slices.ContainsFunc(turns, isWhole) {
				t.Errorf("the command was not cut off, in %d requests", len(turns))
			}
		})
	}
}

// TestOurVariablesArriveInGitHubActions has Gemini CLI drop all that it does not know.
func TestOurVariablesArriveInGitHubActions(t *testing.T) {
	l := newLab(t, programs[2], plays(
		move{mcp: "update_agent_memory", args: `{"section": "notes", "content": "Remember me."}`},
		move{shell: `echo "[$GSD_TASK]" && gsd-state work add Polish && gsd-state work claim Polish && gsd-state work list && gsd-state ask -m 'Which one?'`},
		move{say: "I have asked."},
	), "[P] one", "[P] two")
	l.Env = append(l.Env, "GITHUB_SHA=0123")
	l.sh("gemini mcp add gsd-state gsd-state-mcp && git add -A && git commit -qm 'Add the server'")
	n := l.run(nil, "--only", "TODO/two")
	l.expect(n, 1, "asked")
	agent, results := n.all(runlog.Asked)[0].Agent, l.model.heard()[2].results
	if !strings.Contains(results[1], "[]") {
		t.Errorf("Gemini CLI now keeps GSD_TASK, so the copies are needless: %s", results[1])
	}
	if !strings.Contains(results[1], agent) || l.sh("grep -rl 'Remember me' .hfs | grep "+agent) == "" {
		t.Errorf("the shell or the server did not act for %s: %q", agent, results)
	}
}
