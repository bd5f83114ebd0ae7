package compat

import (
	"strings"
	"testing"
)

// finish is an agent that completes whatever it is given, with all that it finds.
const finish = `cat >>"$(cat .git/gsd-state-workspace)/.git/prompts"; rm -f broken; echo done >"${GSD_TASK##*/}.done"; git add -A; gsd-state commit --outcome success --task "$GSD_TASK" -qm Finish`

func (c clone) run(flags ...string) {
	c.TB.Helper()
	c.Run("gsd-state", append(append([]string{"run", "--pause=1ms"}, flags...), "--", "sh", "-c", finish)...)
}

func TestARunsLogsAndBranchesOpen(t *testing.T) {
	eachRelease(t, "lists", func(t *testing.T, r recording) {
		c := r.open(t)
		contains(t, c.Run("gsd-state", "report"), "001-kiln/T002", "test ! -e broken")
		c.run("--jobs=2", "--check=test ! -e broken", "--only=001-kiln", "--only=TODO/run-the-tests")
		contains(t, c.Read(".git/prompts"), "gsd-run/main/TODO_run-the-tests-5a6af1/uncommitted-1")
		contains(t, c.Git("log", "--branches", "-p"), "+half a thought", "+001-kiln/T002")
	})
}

// Release 33d6558 committed to the user's branch before it checked.
func TestAKilledAttemptIsChecked(t *testing.T) {
	t.Parallel()
	r := recording("testdata/33d6558/killed")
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
}

func TestARunThatWasKilledBeforeItsFirstAgent(t *testing.T) {
	t.Parallel()
	c := recording("testdata/f2690a2/killed").open(t)
	c.run("--check=true")
	contains(t, c.Git("ls-tree", "--name-only", "main"), "one.done", "two.done")
}

func TestAKilledWorktreeKeepsItsWork(t *testing.T) {
	eachRelease(t, "killed-jobs", func(t *testing.T, r recording) {
		c := r.open(t)
		c.run("--jobs=2")
		contains(t, c.Git("show", "main:half.txt"), "the first half")
		contains(t, c.Git("log", "--branches", "-p"), "the second half")
		if worktrees := c.Git("worktree", "list"); strings.Contains(worktrees, ".gsd-worktrees") {
			t.Errorf("a worktree is left:\n%s", worktrees)
		}
	})
}

func TestARunGoesOnFromALentCheckout(t *testing.T) {
	for _, story := range []string{"killed-agent", "killed-sweep", "killed-plans", "killed-check", "killed-landing", "killed-worktree"} {
		t.Run(story, func(t *testing.T) {
			eachRelease(t, story, func(t *testing.T, r recording) {
				c := r.open(t)
				out, _ := c.Try("gsd-state", "status")
				contains(t, out, "earlier gsd-state")
				c.run("--check=true")
				same(t, "the branch", c.Git("branch", "--show-current"), "main")
				nothingPrivate(t, c)
				files := c.Git("ls-tree", "--name-only", "main")
				contains(t, files, "two.done")
				switch story {
				case "killed-check", "killed-landing":
					contains(t, files, "one.txt")
					if strings.Contains(files, "one.done") {
						t.Error("an agent was started for complete work")
					}
				case "killed-agent":
					hasUsersFiles(t, c)
					fallthrough
				case "killed-plans", "killed-worktree":
					contains(t, files, "half.txt", "one.done")
				}
			})
		})
	}
}

func TestARunLeavesWhatTheUserDidAfterTheKill(t *testing.T) {
	eachRelease(t, "killed-agent", func(t *testing.T, r recording) {
		c := r.open(t)
		c.sh("git switch -q main; echo hotfix >fix.txt; git add fix.txt; git commit -qm Fix; echo later >>fix.txt")
		c.run("--check=true")
		contains(t, c.Git("log", "--format=%s", "main"), "Fix")
		same(t, "the edit", c.Read("fix.txt"), "hotfix\nlater\n")
	})
}
