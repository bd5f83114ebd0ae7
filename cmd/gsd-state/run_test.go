package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

var mixes = flag.Int("mixes", 1, "how many seeds TestRunSurvivesAMix tries: even ones with three jobs, odd ones with one")

// newRunProject commits one phase with this many plans, which depend on none.
func newRunProject(tb testing.TB, plans int) *testenv.Repo {
	tb.Helper()
	repo := testenv.NewRepo(tb).WithPrograms()
	repo.Write(".planning/ROADMAP.md", "# Roadmap\n\n### Phase 1: One\n")
	for n := range plans {
		repo.Write(planPath(fmt.Sprintf("01-%02d", n+1), "PLAN"), "Plan\n")
	}
	repo.Run("sh", "-ec", "gsd-state init; git add -A; git commit -qm Start")
	return repo
}

func TestRunSurvivesAMix(t *testing.T) {
	for seed := range uint64(*mixes) {
		jobs := []string{"3", "1"}[seed%2]
		t.Run(fmt.Sprintf("seed %d, jobs %s", seed, jobs), func(t *testing.T) {
			t.Parallel()
			testMix(t, rand.New(rand.NewPCG(seed, 14)), jobs)
		})
	}
}

// testMix has agents misbehave over a whole project while runs are killed. Plan
// 01-01 never succeeds, 01-06 depends on it, and phase 2 is yet to be planned.
func testMix(t *testing.T, random *rand.Rand, jobs string) {
	repo := newRunProject(t, 6)
	repo.Write(planPath("01-06", "PLAN"), "---\ndepends_on: [01-01]\n---\n")
	repo.Write(".planning/ROADMAP.md", "# Roadmap\n\n### Phase 1: One\n\n### Phase 2: Part\n\n**Depends on**: Nothing\n")
	repo.Git("commit", "-qam", "Add more")
	repo.Write("mine.txt", "the user's")
	good := []string{"01-02", "01-03", "01-04", "01-05", "02-01"}
	slips := []string{"break", "progress", "boast", "give-up", "crash", "limit", "break-kill", "succeed-kill"}
	var moves strings.Builder
	moves.WriteString("01-01=" + strings.Repeat("give-up,boast,", 50))
	for _, id := range good {
		fmt.Fprintf(&moves, " %s=%s,%s", id, slips[random.IntN(len(slips))], slips[random.IntN(len(slips))])
	}
	repo.Env = append(repo.Env, "MOVES="+moves.String())

	var printed strings.Builder
	for kills, status := 4, -1; status != 1; kills-- {
		run := repo.Command("gsd-state", "run", "--jobs", jobs, "--pause", "0", "--check", agentCheck, "--", agentScript())
		run.Stdout, run.Stderr = &printed, &printed
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		if kills > 0 {
			time.AfterFunc(time.Duration(random.IntN(700))*time.Millisecond, func() { _ = run.Process.Kill() })
		}
		_ = run.Wait()
		if status = run.ProcessState.ExitCode(); status != 1 && status != -1 || strings.Contains(printed.String(), "by an error") {
			t.Fatalf("the run exited with %d:\n%s", status, &printed)
		}
	}
	defer func() {
		if t.Failed() {
			t.Logf("%s\n%s\n%s", moves.String(), &printed, repo.Run("gsd-state", "history", "--all"))
		}
	}()
	checkMixHistory(t, repo, good)
	checkMixLeftovers(t, repo)
}

func decodeOutput[T any](t *testing.T, repo *testenv.Repo, args ...string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(repo.Run("gsd-state", args...)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func checkMixHistory(t *testing.T, repo *testenv.Repo, good []string) {
	t.Helper()
	rows := decodeOutput[[]status.Row](t, repo, "history", "--all", "--json")
	calls := repo.Run("sh", "-c", `cat "$HOME/calls"`)
	for _, id := range good {
		var outcomes []string
		for _, row := range rows {
			if strings.HasPrefix(row.Task, id) {
				outcomes = append(outcomes, row.Outcome)
			}
		}
		if strings.Count(strings.Join(outcomes, " "), "SUCCESS") != 1 || outcomes[0] != "SUCCESS" {
			t.Errorf("%s has the outcomes %v, newest first", id, outcomes)
		}
		if repo.Read(planPath(id, "SUMMARY")) == "" || repo.Read("src/"+id+".state") != "good\n" {
			t.Errorf("%s is not complete and good", id)
		}
		if n := strings.Count(repo.Git("log", "--format=%s"), "feat: succeed at "+id); n > 1 {
			t.Errorf("%s was done %d times", id, n)
		}
	}
	if strings.Contains(calls, "01-06 ") {
		t.Error("01-06 was started, though it depends on a parked plan")
	}
	recorded := strings.Fields(repo.Git("log", "--format=%(trailers:key=GSD-Run,valueonly)"))
	if slices.Sort(recorded); len(slices.Compact(slices.Clone(recorded))) != len(recorded) {
		t.Errorf("an attempt was recorded twice: %v", recorded)
	}
	runs := decodeOutput[struct{ Runs []runlog.Run }](t, repo, "report", "--json").Runs
	if left := runs[len(runs)-1].Left; len(left) != 1 || left[0].Task != "01-01" || left[0].Kind != runlog.Parked {
		t.Errorf("the last run left %+v", left)
	}
}

func checkMixLeftovers(t *testing.T, repo *testenv.Repo) {
	t.Helper()
	if dirt := repo.Git("status", "--porcelain"); dirt != "?? mine.txt" {
		t.Errorf("the status is:\n%s", dirt)
	}
	if trees := repo.Git("worktree", "list"); strings.Contains(trees, "\n") {
		t.Errorf("worktrees are left:\n%s", trees)
	}
	if claims := decodeOutput[status.Status](t, repo, "status", "--json").Claims; len(claims) > 0 {
		t.Errorf("claims are left: %v", claims)
	}
	repo.Run("gsd-state", "validate", "--strict")
}
