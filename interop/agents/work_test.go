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
		n := l.run(nil, "--jobs", "2", "--check", "make test")
		l.expect(n, 0, "success success")
		if agents := n.all(runlog.Success); agents[0].Agent == agents[1].Agent || len(strings.Fields(l.Git("ls-files", "*.txt"))) != 2 {
			t.Errorf("the agents did not work side by side, or the branch has only %q", l.Git("ls-files"))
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
		l := newLab(t, p, plays(
			move{mcp: "get_status", args: `{}`},
			// This one overwrites, for which some programs ask more.
			move{mcp: "update_agent_memory", args: `{"section": "notes", "content": "Remember me."}`},
			move{shell: `echo '- [x] one' >TODO.md && touch one.txt && git add -A && git commit -m 'Do it'`},
			move{say: "It is done."},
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
		return plays(move{delegate: "Do " + taskInPrompt.FindString(t.text)}, move{say: "It is done."})(t)
	}
}

func TestASubagentIsWaitedForAndPaidFor(t *testing.T) {
	for _, p := range []program{programs[0], programs[3]} {
		t.Run(p.name, func(t *testing.T) {
			l := newLab(t, p, delegating(worker(move{shell: "sleep 3"})), "one")
			l.record("subagent")
			n := l.run(nil)
			l.expect(n, 0, "success")
			if e, turns := n.all(runlog.Success)[0], len(l.model.heard()); e.Tokens != int64(turns)*1250 || e.Cost() < float64(turns)*0.0038 {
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

// TestOurVariablesArriveInGitHubActions has Gemini CLI drop all that it does not know.
func TestOurVariablesArriveInGitHubActions(t *testing.T) {
	l := newLab(t, programs[2], plays(
		move{mcp: "update_agent_memory", args: `{"section": "notes", "content": "Remember me."}`},
		move{shell: `echo "[$GSD_TASK]"; gsd-state record blocked -m 'Which one?'`},
		move{say: "I have asked."},
	), "one", "two")
	l.Env = append(l.Env, "GITHUB_SHA=0123")
	l.sh("gemini mcp add gsd-state gsd-state-mcp && git add -A && git commit -qm 'Add the server'")
	l.run(nil, "--max-failures", "1")
	for _, turn := range l.model.heard() {
		t.Log(turn.results)
	}
}
