//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// killEach kills a command, with its git, at moments all over its length. Before each
// time it calls reset, and afterwards it deletes git's locks, as git tells a person to.
func killEach(t *testing.T, repo *testenv.Repo, args []string, times int, reset, check func()) {
	t.Helper()
	reset()
	began := time.Now()
	repo.Run(programName, args...)
	length := time.Since(began)
	for n := range times {
		reset()
		killAfter(t, repo.Command(programName, args...), length*time.Duration(n+1)/time.Duration(times), true)
		repo.Run("find", ".git", "-name", "*.lock", "-not", "-path", ".git/gsd-state/*", "-delete")
		check()
	}
}

// rejectable returns a project whose first plan has added files and changed one, beside edits of the user's.
func rejectable(t *testing.T) *testenv.Repo {
	t.Helper()
	repo := newRunProject(t, 2)
	repo.Run("sh", "-ec", `echo old | tee a mine z.dat; git add -A; git commit -qm Old
		gsd-state run --only 01-01 -- sh -c 'echo new | tee a z.dat added `+planPath("01-01", "SUMMARY")+`; git add -A; git commit -qm Work'
		git tag landed`)
	return repo
}

const userEdits = `git reset -q --hard landed; echo edited >>mine; echo 'My note' >>.planning/STATE.md`

// checkRejected gives the command again, after which it must be as if nothing had been killed.
func checkRejected(t *testing.T, repo *testenv.Repo) {
	t.Helper()
	if out, err := repo.Try(programName, "reject", "01-01", "-m", "No"); err != nil && !strings.Contains(out, "is open") {
		t.Fatalf("%v: %s", err, out)
	}
	got := repo.Run("sh", "-ec", `git log --format=%s landed..; git status --porcelain; cat a z.dat mine; git diff | grep '^[-+][^-+]'; find .git/gsd-state -name 'backup*' -o -name update.json`)
	if want := "revert: reject 01-01\n M .planning/STATE.md\n M mine\nold\nold\nold\nedited\n+My note\n+edited"; got != want {
		t.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestRejectKilledAtAnyMoment(t *testing.T) {
	t.Parallel()
	repo := rejectable(t)
	killEach(t, repo, []string{"reject", "01-01", "-m", "No"}, *kills/3, func() { repo.Run("sh", "-ec", userEdits) }, func() { checkRejected(t, repo) })
}

// A filter kills it when git has written all files but the last.
func TestRejectKilledHalfWay(t *testing.T) {
	t.Parallel()
	repo := rejectable(t)
	repo.Write(".git/info/attributes", "*.dat filter=kill\n")
	for _, next := range []string{"reject", "clean"} {
		repo.Run("sh", "-ec", userEdits)
		before := repo.Git("diff", "HEAD")
		repo.Git("config", "filter.kill.smudge", "kill -9 0")
		killInGroup(t, repo, "reject", "01-01", "-m", "No")
		repo.Git("config", "--unset", "filter.kill.smudge")
		if out, _ := repo.Try(programName, "status"); !strings.Contains(out, "was killed") || repo.Read("a") != "old\n" {
			t.Fatalf("it was not killed half way, or status does not say so:\n%s", out)
		}
		if out, err := repo.Try(programName, "clean"); err == nil || !strings.Contains(out, "index.lock") {
			t.Fatalf("git's lock was passed over: %s", out)
		}
		if err := os.Remove(filepath.Join(repo.Dir, ".git/index.lock")); err != nil {
			t.Fatal(err)
		}
		if next == "clean" {
			repo.Run(programName, "clean")
			if after := repo.Git("diff", "HEAD"); after != before {
				t.Fatalf("the user's edits were\n%s\nand are\n%s", before, after)
			}
		}
		checkRejected(t, repo)
	}
}

// killInGroup runs a command in a process group of its own, which something in it must kill.
func killInGroup(t *testing.T, repo *testenv.Repo, args ...string) {
	t.Helper()
	cmd := repo.Command(programName, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.Exited() {
		t.Fatalf("it was not killed: %s", out)
	}
}

func TestCleanKilledAtAnyMoment(t *testing.T) {
	t.Parallel()
	repo := newRunProject(t, 3)
	repo.Write("../agent", `case $GSD_TASK in
		01-01) echo committed >work; git add work; git commit -qm Work;;
		01-02) echo precious >draft;;
		01-03) echo stashed >idea; git stash -qu;;
		esac`)
	parent := filepath.Dir(repo.Dir)
	_, _ = repo.Try(programName, "run", "--max-attempts", "1", "--", "sh", filepath.Join(parent, "agent")) // it parks all three
	saved := t.TempDir()
	repo.Run("cp", "-a", parent+"/.", saved)
	restore := fmt.Sprintf(`rm -rf .git ../*.gsd-run-*; cp -a %[1]q/%[2]q/.git .; cp -a %[1]q/*.gsd-run-* ..`, saved, filepath.Base(repo.Dir))
	killEach(t, repo, []string{"clean"}, *kills/3, func() { repo.Run("sh", "-ec", restore) }, func() {
		repo.Run(programName, "clean")
		got := repo.Run("sh", "-ec", `git show gsd-run/main/01-01/work:work; cat ../*.gsd-run-01-02*/draft; grep -h '^+stashed' .git/gsd-state/runs/*/*.kept/commits.patch
			gsd-state clean --force >/dev/null; git branch; ! ls -d ../*.gsd-run-* 2>/dev/null`)
		if want := "committed\nprecious\n+stashed\n* main"; got != want {
			t.Fatalf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}
