package compat

import (
	"strings"
	"testing"
)

// finish is an agent that completes whatever it is given, with all that it finds.
const finish = `rm -f broken; echo done >"${GSD_TASK##*/}.done"; git add -A; gsd-state commit --outcome success --task "$GSD_TASK" -qm Finish`

func (c clone) run(flags ...string) {
	c.TB.Helper()
	c.Run("gsd-state", append(append([]string{"run", "--pause=1ms"}, flags...), "--", "sh", "-c", finish)...)
}

func TestARunsLogsAndBranchesOpen(t *testing.T) {
	eachRelease(t, "lists", func(t *testing.T, r recording) {
		c := r.open(t)
		contains(t, c.Run("gsd-state", "report"), "001-kiln/T002", "test ! -e broken")
		c.run("--jobs=2", "--check=test ! -e broken")
		contains(t, c.Git("show", "main:notes.txt"), "half a thought")
		contains(t, c.Git("log", "--all", "-p"), "a bent hinge")
	})
}

func TestAKilledAttemptIsChecked(t *testing.T) {
	eachRelease(t, "killed", func(t *testing.T, r recording) {
		c := r.open(t)
		c.run("--check=test -e one.txt")
		if done := c.Git("ls-tree", "--name-only", "main"); strings.Contains(done, "one.done") || !strings.Contains(done, "two.done") {
			t.Errorf("only the second task was left to do, and the branch has:\n%s", done)
		}

		// The tick that the release put on the branch must not pass for checked.
		c = r.open(t)
		out, err := c.Try("gsd-state", "run", "--pause=1ms", "--max-failures=1", "--check=test ! -e one.txt", "--", "sh", "-c", finish)
		if err == nil {
			t.Errorf("the run ended well though its check fails:\n%s", out)
		}
		contains(t, c.Git("log", "--all", "-p"), "the first work")
	})
}

func TestAKilledWorktreeKeepsItsWork(t *testing.T) {
	eachRelease(t, "killed-jobs", func(t *testing.T, r recording) {
		c := r.open(t)
		c.run("--jobs=2")
		contains(t, c.Git("show", "main:half.txt", "main:rest.txt"), "the first half", "the second half")
		if worktrees := c.Git("worktree", "list"); strings.Contains(worktrees, ".gsd-worktrees") {
			t.Errorf("a worktree is left:\n%s", worktrees)
		}
	})
}
