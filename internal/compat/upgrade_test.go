package compat

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/migrate"
)

// The branches of the first task in the stories of killed runs.
const (
	step    = "gsd-run/main/TODO_one-351b40/"
	private = "gsd-run/main/TODO_one-351b40.private/"
)

func (c clone) home() string { return filepath.Join(c.Dir, ".git/gsd-state/runs") }

func (c clone) sh(script string) string {
	c.TB.Helper()
	return c.Run("sh", "-ec", script)
}

// tryUpgrade calls after with the arguments of each git command, and stops at its error.
func (c clone) tryUpgrade(after func(args []string) error) (claims []migrate.Claim, notes string, err error) {
	var cut error
	client := git.Client{Top: c.Dir, Exec: func(cmd *exec.Cmd) error {
		if cut != nil {
			return cut
		}
		cmd.Env = append(cmd.Env, c.Env...)
		err := cmd.Run()
		if after != nil {
			cut = after(cmd.Args)
		}
		return errors.Join(err, cut)
	}}
	var killed time.Time
	if info, err := os.Stat(filepath.Join(c.home(), "processes")); err == nil {
		killed = info.ModTime()
	}
	claims, err = migrate.Run(client, c.home(), killed, func(note string) { notes += note + "\n" })
	return claims, notes, err
}

func (c clone) upgrade() (notes string) {
	c.TB.Helper()
	if !migrate.Pending(c.home()) {
		c.TB.Fatal("no attempt is pending")
	}
	_, notes, err := c.tryUpgrade(nil)
	check(c.TB, err)
	if migrate.Pending(c.home()) {
		c.TB.Error("an attempt is still pending")
	}
	return notes
}

// checkout describes HEAD, the index and the files, but for gsd-state's own.
func (c clone) checkout() string {
	return c.sh(`git status --porcelain --branch --ignored -- . ':!.hfs'; git log -1 --format=%s; git diff --cached; git diff; cat key.pem .env 2>&1 || true`)
}

func (c clone) branches() string {
	return strings.ReplaceAll(c.Git("for-each-ref", "--format=%(refname:short)", "refs/heads/gsd-run"), "\n", " ")
}

func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

// nothingPrivate looks at all that a later run lands or shows to an agent.
func nothingPrivate(t *testing.T, c clone) {
	t.Helper()
	if shared := c.Git("log", "-p", "main", "--branches="+step+"*"); strings.Contains(shared, "+my ") {
		t.Errorf("a commit has the user's files:\n%s", shared)
	}
}

// hasUsersFiles is for the story killed-agent.
func hasUsersFiles(t *testing.T, c clone) {
	t.Helper()
	same(t, "status", c.Git("status", "--porcelain", "--branch"), "## main\nMM both.txt\n D gone.txt\nM  staged.txt\n M unstaged.txt\n?? key.pem")
	same(t, "index", c.Git("show", ":both.txt", ":staged.txt"), "my staged edit\nmy staged edit")
	same(t, "files", c.sh("cat both.txt unstaged.txt key.pem .env"), "my unstaged edit\nmy unstaged edit\nmy private key\nmy password")
	nothingPrivate(t, c)
}

func TestUpgradeReturnsTheCheckout(t *testing.T) {
	eachRelease(t, "killed-agent", func(t *testing.T, r recording) {
		c := r.open(t)
		contains(t, c.upgrade(), "back on main", "are back: .env", "no copy of local.cfg")
		hasUsersFiles(t, c)
		same(t, "branches", c.branches(), step+"uncommitted-1 "+step+"work")
		same(t, "work", c.Git("log", "--format=%s", "main.."+step+"work"), "Half")
		same(t, "uncommitted", c.Git("diff", "--name-only", step+"work", step+"uncommitted-1"), "code.txt\nrest.txt")
		same(t, "settings", c.sh("cat local.cfg .git/gsd-state/runs/kept/*/local.cfg"), "the setting of the agent\nmy setting")
	})
}

func TestUpgradeFindsTheWorkWhereverTheAgentLeftIt(t *testing.T) {
	const more = "echo more >more.txt; git add more.txt; git commit -qnm More"
	for name, test := range map[string]struct{ agent, work, kept string }{
		"on a branch of its own": {agent: "git switch -qc feature;" + more, work: "More\nHalf"},
		"detached":               {agent: "git switch -q --detach;" + more, work: "More\nHalf"},
		"left behind":            {agent: "git switch -q --detach;" + more + "; git switch -q -", work: "Half", kept: "+more"},
		"merged into main":       {agent: "git switch -q main; git merge -q --no-verify -;" + more, work: "More\nHalf"},
		"on main":                {agent: "git switch -q main;" + more, work: "More", kept: "+the first half"},
		"without main":           {agent: "git branch -qD main", work: "Half"},
		"without our branches":   {agent: "git switch -qc feature; git branch -qD " + step + "work " + step + "your-edits-1", work: "Half"},
		"on an unborn branch":    {agent: "git checkout -q --orphan new", work: "Half"},
		"with a lock":            {agent: "touch .git/index.lock", work: "Half"},
		"staged and changed":     {agent: "echo draft >new.txt; git add new.txt; echo other >new.txt", work: "Half", kept: "+draft"},
		"over an ignored key":    {agent: "echo key.pem >>.gitignore; echo forged >key.pem", work: "Half", kept: "+forged"},
		"with a folder for a file": {
			agent: "rm unstaged.txt; mkdir unstaged.txt key.pem; echo inside | tee unstaged.txt/a >key.pem/b", work: "Half", kept: "+inside",
		},
		"in a stopped rebase": {
			agent: "git commit -qnam Code; git switch -qc other main; echo clash >code.txt; git commit -qnam Clash; git switch -q -; ! git rebase -q other",
			work:  "Code\nHalf",
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachRelease(t, "killed-agent", func(t *testing.T, r recording) {
				c := r.open(t)
				base := c.Git("rev-parse", "main")
				c.sh("git config core.hooksPath /nowhere;" + test.agent)
				c.age()
				c.upgrade()
				hasUsersFiles(t, c)
				same(t, "main", c.Git("rev-parse", "main"), base)
				same(t, "work", c.Git("log", "--format=%s", "main.."+step+"work"), test.work)
				contains(t, c.Git("log", "-p", "--branches"), "+the second half", test.kept)
				c.sh("! git status | grep rebas")
			})
		})
	}
}

func TestUpgradeLeavesWhatTheUserHasDoneSince(t *testing.T) {
	const work = "echo hotfix >fix.txt; git add fix.txt; git commit -qm Fix; echo later >>fix.txt; echo new >.env"
	for name, user := range map[string]string{
		"back on main":        "git switch -q main;" + work,
		"on a new branch":     "git switch -qc mine main;" + work,
		"detached":            "git switch -q --detach main;" + work,
		"after a power cut":   "rm .git/gsd-state/runs/processes; git switch -qc mine main;" + work,
		"only switched there": "git switch -q main; echo new >.env",
	} {
		t.Run(name, func(t *testing.T) {
			eachRelease(t, "killed-agent", func(t *testing.T, r recording) {
				c := r.open(t)
				c.sh(user)
				before := c.checkout()
				contains(t, c.upgrade(), "stays as it is", private+"your-edits-1")
				same(t, "checkout", c.checkout(), before)
				same(t, "work", c.Git("log", "--format=%s", "main.."+step+"work"), "Half")
				contains(t, c.Git("log", "-p", private+"your-edits-1"), "my staged edit", "my unstaged edit", "my private key")
				nothingPrivate(t, c)
			})
		})
	}
}

func TestUpgradeTellsTheUsersWorkOnTheStepsBranch(t *testing.T) {
	eachRelease(t, "killed-agent", func(t *testing.T, r recording) {
		c := r.open(t)
		c.sh("echo experiment >try.txt; git add try.txt; git commit -qm Try; echo 'my diary' >diary.txt")
		c.upgrade()
		same(t, "diary", c.Read("diary.txt"), "my diary\n")
		same(t, "branches", c.branches(), step+"rescued-1 "+step+"uncommitted-1")
		check(t, os.Remove(filepath.Join(c.Dir, "diary.txt")))
		hasUsersFiles(t, c)
	})
}

func TestUpgradeLeavesAMoveFromAnotherWorktree(t *testing.T) {
	eachRelease(t, "killed-agent", func(t *testing.T, r recording) {
		c := r.open(t)
		other := filepath.Join(t.TempDir(), "other")
		c.Git("worktree", "add", other, "main")
		c.At(other).Run("sh", "-ec", "echo hotfix >fix.txt; git add fix.txt; git commit -qm Fix; git switch -q --detach")
		c.age()
		contains(t, c.upgrade(), "main has moved")
		hasUsersFiles(t, c)
		same(t, "the fix", c.Read("fix.txt"), "hotfix\n")
	})
}

func TestUpgradeHidesWorkThatHasTheUsersFiles(t *testing.T) {
	eachRelease(t, "killed-sweep", func(t *testing.T, r recording) {
		c := r.open(t)
		contains(t, c.upgrade(), "is now "+private+"work-1")
		same(t, "status", c.Git("status", "--porcelain", "--branch"), "## main\n M unstaged.txt\n?? key.pem")
		same(t, "files", c.sh("cat unstaged.txt key.pem .env"), "my unstaged edit\nmy private key\nmy password")
		nothingPrivate(t, c)
		contains(t, c.Git("log", "-p", "--branches="+step+"*"), "+the first half", "+the second half")
		same(t, "the agent's edit", c.Git("show", private+"uncommitted-1:unstaged.txt"), "my unstaged edit\nthe second half")
	})
}

func TestUpgradeRestoresUntrackedPlans(t *testing.T) {
	eachRelease(t, "killed-plans", func(t *testing.T, r recording) {
		c := r.open(t)
		contains(t, c.upgrade(), "set aside")
		same(t, "plans", c.sh("cat TODO.md; ls .planning"), "- [ ] one\n- [ ] two\nSTATE.md")
		contains(t, c.sh("cd .git/gsd-state/runs/kept/*.plans; cat TODO.md .planning/NOTES.md"), "- [x] one", "a note of the agent")

		c = r.open(t)
		c.sh("echo '- [ ] three' >>TODO.md")
		contains(t, c.upgrade(), "TODO.md has changed since")
		contains(t, c.Read("TODO.md"), "three")

		c = r.open(t)
		c.Git("prune", "--expire=now")
		contains(t, c.upgrade(), "git has pruned")
	})
}

func TestUpgradeAfterAKilledCheck(t *testing.T) {
	eachRelease(t, "killed-check", func(t *testing.T, r recording) {
		c := r.open(t)
		c.upgrade()
		same(t, "status", c.Git("status", "--porcelain", "--branch"), "## main\n M unstaged.txt\n?? key.pem")
		same(t, "branches", c.branches(), step+"work")
		contains(t, c.Git("show", step+"work"), "+the first work")
		nothingPrivate(t, c)
	})
}

func TestUpgradeAfterAKilledLanding(t *testing.T) {
	eachRelease(t, "killed-landing", func(t *testing.T, r recording) {
		c := r.open(t)
		c.upgrade()
		same(t, "status", c.Git("status", "--porcelain", "--branch"), "## main\n M unstaged.txt\n?? key.pem")
		same(t, "branches", c.branches(), "")
		same(t, "the work", c.Read("one.txt"), "the first work\n")
	})
}

func TestUpgradeNamesUncheckedCommits(t *testing.T) {
	t.Parallel()
	c := recording("testdata/33d6558/killed").open(t)
	before := c.checkout()
	contains(t, c.upgrade(), "unchecked: "+c.Git("rev-parse", "--short", "main"))
	same(t, "checkout", c.checkout(), before)
}

func TestUpgradeRemovesAWorktree(t *testing.T) {
	for _, story := range []string{"killed-jobs", "killed-worktree"} {
		t.Run(story, func(t *testing.T) {
			eachRelease(t, story, func(t *testing.T, r recording) {
				c := r.open(t)
				claims, _, err := c.tryUpgrade(nil)
				check(t, err)
				if len(claims) != 1 || claims[0].Task != "TODO/one" || !strings.HasPrefix(claims[0].Agent, "night") {
					t.Errorf("claims: %v", claims)
				}
				same(t, "work", c.Git("show", step+"work:half.txt", step+"uncommitted-1:rest.txt"), "the first half\nthe second half")
				c.sh("test ! -e .gsd-worktrees; test ! -e .git/worktrees")
				nothingPrivate(t, c)
			})
		})
	}
}

func TestUpgradeKeepsAWorktreeWithTheOnlyCopy(t *testing.T) {
	for name, agent := range map[string]string{
		"an untracked repository": "git init -q lib; echo only >lib/copy",
		"a linked repository":     "git init -q lib; echo only >lib/copy; git -C lib add .; git -C lib commit -qm Lib; git add lib",
		"no worktree any more":    "rm .git; mkdir lib; echo only >lib/copy",
	} {
		t.Run(name, func(t *testing.T) {
			eachRelease(t, "killed-worktree", func(t *testing.T, r recording) {
				c := r.open(t)
				c.sh("cd .gsd-worktrees/TODO*;" + agent)
				contains(t, c.upgrade(), "is kept")
				same(t, "the copy", c.sh("cat .gsd-worktrees/*/lib/copy"), "only")
			})
		})
	}
}

// Each upgrade is cut off after one more of the commands that change something.
func TestUpgradeCanBeKilled(t *testing.T) {
	changes := func(arg string) bool {
		return slices.Contains([]string{"update-ref", "-m", "--move", "remove"}, arg)
	}
	result := func(c clone) string {
		return c.checkout() + c.Git("for-each-ref", "--format=%(refname) %(tree)") + c.sh("ls -A; git worktree list | wc -l")
	}
	for _, story := range []string{"killed-agent", "killed-sweep", "killed-worktree"} {
		t.Run(story, func(t *testing.T) {
			eachRelease(t, story, func(t *testing.T, r recording) {
				whole, total := r.open(t), 0
				_, _, err := whole.tryUpgrade(func(args []string) error {
					if slices.ContainsFunc(args, changes) {
						total++
					}
					return nil
				})
				check(t, err)
				for cutAt := 1; cutAt <= total; cutAt++ {
					c, count := r.open(t), 0
					_, _, _ = c.tryUpgrade(func(args []string) error {
						if slices.ContainsFunc(args, changes) {
							count++
						}
						if count == cutAt {
							return errors.New("killed")
						}
						return nil
					})
					c.sh("touch .git/gsd-state/runs/processes") // as this kill does
					_, _, err = c.tryUpgrade(nil)
					check(t, err)
					same(t, "after a kill", result(c), result(whole))
				}
			})
		})
	}
}

func TestUpgradeRefusesAFileThatItCannotRead(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", `{"ID":`, "null", `{"Version":3,"ID":"1"}`} {
		c := newClone(t, "")
		c.Write(".git/gsd-state/runs/attempts/1.json", content)
		_, _, err := c.tryUpgrade(nil)
		if err == nil {
			t.Fatalf("%q was accepted", content)
		}
		contains(t, err.Error(), "cannot read", "1.json", "delete the file")
	}
}
