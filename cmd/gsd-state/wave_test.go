package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// initWaves makes the active session one of so many tasks, T-0 and up.
func initWaves(repo *testenv.Repo, tasks, perWave int) {
	var dispatch strings.Builder
	for task := range tasks {
		if task%perWave == 0 {
			fmt.Fprintf(&dispatch, "\n## Wave %d\n\n| Task ID | Priority | Description |\n|---|---|---|\n", task/perWave+1)
		}
		fmt.Fprintf(&dispatch, "| T-%d | HIGH | Add a table of the risks to section %[1]d, with their sources |\n", task)
	}
	repo.Write("session/dispatch.md", dispatch.String())
	repo.Run(programName, "wave", "init", "--from", "session/dispatch.md")
}

func allAtOnce(t *testing.T, repo *testenv.Repo, args func(agent int) []string) (succeeded int) {
	t.Helper()
	errs := make([]error, crowd)
	var agents sync.WaitGroup
	for agent := range crowd {
		cmd := repo.Command(programName, args(agent)...)
		cmd.Stdin = strings.NewReader(fmt.Sprintln("new", agent))
		agents.Go(func() { errs[agent] = cmd.Run() })
	}
	agents.Wait()
	for _, err := range errs {
		if err == nil {
			succeeded++
		}
	}
	return succeeded
}

func TestSimultaneousWaveSteps(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t).WithPrograms()
	initWaves(repo, crowd, crowd)
	if n := allAtOnce(t, repo, func(agent int) []string {
		return []string{"wave", "run", fmt.Sprint("T-", agent), "--", "git", "version"}
	}); n != crowd {
		t.Errorf("%d of %d runs succeeded", n, crowd)
	}
	if n := allAtOnce(t, repo, func(int) []string { return []string{"wave", "verify", "T-0"} }); n != 1 {
		t.Errorf("one task was verified %d times", n)
	}
	repo.Run(programName, "wave", "validate")
	if status := repo.Run(programName, "wave", "status"); !strings.Contains(status, fmt.Sprintf("%d/%[1]d tasks complete, 1 verified", crowd)) {
		t.Errorf("steps were lost:\n%s", status)
	}
}

func TestSimultaneousSectionPuts(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t).WithPrograms()
	var before, after []byte
	for agent := range crowd {
		before, after = fmt.Appendf(before, "## Part %d\nold\n", agent), fmt.Appendf(after, "## Part %d\nnew %[1]d\n", agent)
	}
	repo.Write("memo.md", string(before))
	allAtOnce(t, repo, func(agent int) []string { return []string{"section", "put", "memo.md", fmt.Sprint("Part ", agent)} })
	if got := repo.Read("memo.md"); got != string(after) {
		t.Errorf("edits were lost:\n%s", got)
	}
}
