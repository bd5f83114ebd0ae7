package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

// scriptedAgent knows only what its briefing says. At each call it does the
// next of the words in $MOVES, and it ends a loop that outlasts them.
const scriptedAgent = `#!/bin/sh
briefing=$(tee -a "$HOME/briefings")
echo >>"$HOME/calls"
move=$(echo "$MOVES " | cut -d ' ' -f $(wc -l <"$HOME/calls"))
summary=$(echo "$briefing" | sed -n 's/^Read: .*, \(.*\)PLAN.md$/\1SUMMARY.md/p')
commit() { git add -A && git commit -qm "$move"; }
case $move in
succeed) git checkout -q HEAD -- .planning/STATE.md; rm -f broken; echo Done >"$summary"; commit ;;
plan) mkdir .planning/phases/02-part; echo Plan >.planning/phases/02-part/02-01-PLAN.md; commit ;;
fail) gsd-state record failure -m 'tests time out' ;;
crash) echo half >half-done; kill -9 $$ ;;
dawdle) echo "$briefing" >>notes; commit ;;
offend) echo Done >"$summary"; touch broken; commit; exit 0 ;;
damage) echo Done >"$summary"; echo '<!-- NEXT_START -->' >>.planning/STATE.md; commit; exit 0 ;;
*) kill $PPID ;;
esac
`

// A night is the loop of the manual at work on two phases, one of them unplanned.
type night struct {
	*testenv.Repo
	home string
}

func newNight(t *testing.T) night {
	t.Helper()
	t.Parallel()
	repo := testenv.NewRepo(t)
	n := night{repo, repo.Run("sh", "-c", "echo $HOME")}
	n.Env = append(n.Env, "PATH="+strings.Join([]string{n.home, testenv.BinDir(t), os.Getenv("PATH")}, string(os.PathListSeparator)))
	for file, script := range map[string]string{
		filepath.Join(n.home, "claude"):               scriptedAgent,
		filepath.Join(n.home, "loop.sh"):              testenv.Example(t, "../../docs/start.md", "The loop"),
		filepath.Join(n.Dir, ".git/hooks/commit-msg"): "#!/bin/sh\n! git ls-files --error-unmatch broken 2>/dev/null\n",
	} {
		if err := os.WriteFile(file, []byte(script), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	n.Write(".planning/ROADMAP.md", "# Roadmap\n\n### Phase 1: One\n\n### Phase 2: Two\n")
	n.Write(planPath("01-01", "PLAN"), "Plan\n")
	n.Write(planPath("01-02", "PLAN"), "Plan\n")
	n.Run("sh", "-ec", "gsd-state init; git add -A; git commit -qm Start")
	return n
}

// run has the agent make exactly these moves, and returns each task as
// "id state failures/attempts".
func (n night) run(moves string, wantStatus int) string {
	n.TB.Helper()
	n.At(n.home).Write("calls", "")
	loop := n.Command("sh", filepath.Join(n.home, "loop.sh"))
	loop.Env = append(loop.Env, "MOVES="+moves)
	out, _ := loop.CombinedOutput()
	if status, calls := loop.ProcessState.ExitCode(), len(n.At(n.home).Read("calls")); status != wantStatus || calls != len(strings.Fields(moves)) {
		n.TB.Fatalf("the loop exited with %d after %d calls, want %d after %q:\n%s", status, calls, wantStatus, moves, out)
	}
	var morning report.Report
	if err := json.Unmarshal([]byte(n.Run("gsd-state", "report", "--json")), &morning); err != nil {
		n.TB.Fatal(err)
	}
	var tasks []string
	for _, task := range morning.Tasks {
		tasks = append(tasks, fmt.Sprintf("%s %s %d/%d", task.ID, task.State, task.Failures, task.Attempts))
	}
	return strings.Join(tasks, ", ")
}

func TestLoopRunsAProjectToItsEnd(t *testing.T) {
	n := newNight(t)
	got := n.run("fail crash succeed offend damage succeed plan succeed", 0)
	if want := "01-01 complete 2/3, 01-02 complete 2/3, 02-01 complete 0/1"; got != want {
		t.Errorf("the report has %q, want %q", got, want)
	}
	for _, told := range []string{"01-01: tests time out", "the agent exited with 137", "half-done", "Complete but not committed: 01-02"} {
		if briefings := n.At(n.home).Read("briefings"); !strings.Contains(briefings, told) {
			t.Errorf("no agent was told %q:\n%s", told, briefings)
		}
	}
	n.Run("gsd-state", "validate", "--strict")
	if dirt := n.Git("status", "--porcelain"); dirt != "" {
		t.Errorf("the tree is not clean:\n%s", dirt)
	}
}

func TestLoopStopsWhenStuckAndStartsAgain(t *testing.T) {
	n := newNight(t)
	if got, want := n.run("dawdle dawdle dawdle", 1), "01-01 open 3/3"; got != want {
		t.Errorf("the report has %q, want %q", got, want)
	}
	n.Run("gsd-state", "record", "skipped", "-m", "fixed the fixture")
	if got, want := n.run("succeed succeed crash fail crash", 1), "01-01 complete 3/4, 01-02 complete 0/1, "; !strings.HasPrefix(got, want) || !strings.HasSuffix(got, " open 3/3") {
		t.Errorf("the report has %q, want %q and three failures at planning", got, want)
	}
}
