//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/testenv"
)

func hookedRepo(t *testing.T, settings string) *testenv.Repo {
	t.Helper()
	repo := testenv.NewRepo(t).WithPrograms()
	repo.Write(".gsd-state.yml", settings)
	repo.Run(programName, "init")
	repo.Git("add", "--all")
	repo.Git("commit", "-m", "Start")
	return repo
}

func stateQueue(repo *testenv.Repo) lockedfile.Queue {
	return lockedfile.Queue{Dir: filepath.Join(repo.Dir, ".git/gsd-state/locks/state")}
}

func waitUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// enqueue starts a command, and returns once the queue has that length.
func enqueue(t *testing.T, repo *testenv.Repo, cmd *exec.Cmd, length int) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	waitUntil(t, "the command has a ticket", func() bool {
		tickets, _ := filepath.Glob(filepath.Join(stateQueue(repo).Dir, "ticket-*"))
		return len(tickets) == length
	})
}

// checkRecorded checks that all is committed, and the tasks of the rows, oldest first.
func checkRecorded(t *testing.T, repo *testenv.Repo, want []string) {
	t.Helper()
	if dirt := repo.Git("status", "--porcelain"); dirt != "" {
		t.Fatalf("the tree is not clean:\n%s\n%s", dirt, repo.Git("diff", "HEAD"))
	}
	repo.Run(programName, "validate", "--strict")
	var rows []struct{ Task string }
	if err := json.Unmarshal([]byte(repo.Run(programName, "history", "--all", "--json")), &rows); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, row := range slices.Backward(rows) {
		id, _, _ := strings.Cut(row.Task, ":")
		got = append(got, id)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the rows are %v, want %v", got, want)
	}
}

func committedTasks(repo *testenv.Repo) []string {
	return regexp.MustCompile(`task-[-\d]+`).FindAllString(repo.Git("log", "--reverse", "--format=%s"), -1)
}

func TestRecordersAreServedInOrderOfArrival(t *testing.T) {
	t.Parallel()
	repo := hookedRepo(t, "")
	lock, err := stateQueue(repo).Acquire()
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Release()

	repo.Git("config", "gsd-state.lockTimeout", "100ms")
	out, err := repo.Try(programName, "record", "failure")
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != exitLockTimeout || !strings.Contains(out, fmt.Sprint("held by pid ", os.Getpid())) {
		t.Errorf("a recorder that timed out gave %v: %s", err, out)
	}
	repo.Git("config", "--unset", "gsd-state.lockTimeout")

	var tasks []string
	var recorders []*exec.Cmd
	for n := range crowd {
		tasks = append(tasks, fmt.Sprint("task-", n))
		recorders = append(recorders, repo.Command(programName, "record", "failure", "--task", tasks[n]))
		enqueue(t, repo, recorders[n], n+2)
	}
	lock.Release()
	for _, recorder := range recorders {
		if err := recorder.Wait(); err != nil {
			t.Error(err)
		}
	}
	checkRecorded(t, repo, tasks)
}

func TestIdenticalRecordsAllStay(t *testing.T) {
	t.Parallel()
	repo := hookedRepo(t, "")
	repo.Env = append(repo.Env, "GIT_AUTHOR_DATE=2026-01-19T12:00:00Z")
	var recorders sync.WaitGroup
	for range 8 {
		recorders.Go(func() {
			if out, err := repo.Try(programName, "record", "retry"); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	recorders.Wait()
	checkRecorded(t, repo, slices.Repeat([]string{"01-01"}, 8))
}

// Git refuses some of the commits that race each other, so each is tried again
// until it is made. Each must then be on the branch, and have its row.
func TestPlainCommitsThatRaceLoseNoRow(t *testing.T) {
	t.Parallel()
	repo := hookedRepo(t, "")
	commit := func(task string) {
		deadline := time.Now().Add(time.Minute)
		for {
			out, err := repo.Try("git", "commit", "--allow-empty", "-m", task, "-m", "GSD-Outcome: RETRY")
			if err == nil {
				return
			}
			if time.Now().After(deadline) {
				t.Errorf("git keeps refusing %s: %s", task, out)
				return
			}
			time.Sleep(rand.N(20 * time.Millisecond))
		}
	}
	var tasks []string
	var committers sync.WaitGroup
	for agent := range 4 {
		var own []string
		for n := range 4 {
			own = append(own, fmt.Sprintf("task-%d-%d", agent, n))
		}
		tasks = append(tasks, own...)
		committers.Go(func() {
			for _, task := range own {
				commit(task)
			}
		})
	}
	committers.Wait()
	repo.Git("commit", "--allow-empty", "-m", "Catch up")
	committed := committedTasks(repo)
	// Plain commits share .git/COMMIT_EDITMSG, so git may give one another's message.
	if len(committed) != len(tasks) {
		t.Fatalf("the branch has %v, want as many as %v", committed, tasks)
	}
	checkRecorded(t, repo, committed)
}

func TestWrappersQueueBehindASlowHook(t *testing.T) {
	t.Parallel()
	repo := hookedRepo(t, "")
	hook := filepath.Join(repo.Dir, ".git/hooks/commit-msg")
	if err := os.WriteFile(hook, []byte("#!/bin/sh\nfor _ in $(seq 1200); do [ -e ../go ] || sleep 0.05; done\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	tasks := []string{"first", "second", "third"}
	var wrappers []*exec.Cmd
	for _, task := range tasks {
		repo.Write(task, task)
		repo.Git("add", task)
	}
	for n, task := range tasks {
		said, err := os.Create(filepath.Join(repo.Dir, "..", task))
		if err != nil {
			t.Fatal(err)
		}
		wrappers = append(wrappers, repo.Command(programName, "commit", "--outcome", "retry", "--task", task, "-m", task, "--", task))
		wrappers[n].Stderr = said
		enqueue(t, repo, wrappers[n], n+1)
		_ = said.Close()
	}
	holder := fmt.Sprintf("waiting for pid %d (gsd-state commit)", wrappers[0].Process.Pid)
	for _, task := range tasks[1:] {
		waitUntil(t, task+" says "+holder, func() bool { return strings.Contains(repo.Read("../"+task), holder) })
	}
	repo.Write("../go", "")
	for n, wrapper := range wrappers {
		if err := wrapper.Wait(); err != nil {
			t.Errorf("%v: %s", err, repo.Read("../"+tasks[n]))
		}
	}
	checkRecorded(t, repo, tasks)
}

var kills = flag.Int("kills", 30, "how many processes each test of kill -9 kills")

func TestFoldKilledAtAnyMoment(t *testing.T) {
	testKills(t, func(repo *testenv.Repo, task string, delay time.Duration) bool {
		unhooked := repo.At(repo.Dir)
		unhooked.Env = append(unhooked.Env, "GSD_STATE=0")
		unhooked.Git("commit", "--allow-empty", "--only", "-m", task, "-m", "GSD-Outcome: FAILURE")
		killed := killAfter(t, repo.Command(programName, "hook", "post-commit"), delay, true)
		if subject := repo.Git("log", "-1", "--format=%s"); subject != task {
			t.Fatalf("HEAD is %q, want %q", subject, task)
		}
		return killed
	})
}

// Its "git commit" is spared, since a killed one leaves index.lock, with or without us.
func TestRecorderKilledAtAnyMoment(t *testing.T) {
	testKills(t, func(repo *testenv.Repo, task string, delay time.Duration) bool {
		return killAfter(t, repo.Command(programName, "record", "failure", "--task", task), delay, false)
	})
}

// testKills checks that the file is valid after each run, and that after a few
// one commit gives every commit its row. The small window makes half the folds
// write the archive too.
func testKills(t *testing.T, run func(repo *testenv.Repo, task string, delay time.Duration) (killed bool)) {
	t.Parallel()
	repo := hookedRepo(t, "window: 2\ncap: 3\n")
	random := rand.New(rand.NewPCG(1, 1))
	// The span settles around the length of a run, however fast the machine is.
	span := 20 * time.Millisecond
	killed, finished := 0, 0
	for n := 0; n < *kills || killed == 0 || finished == 0; n++ {
		repo.Env = append(repo.Env, fmt.Sprintf("GIT_AUTHOR_DATE=@%d +0000", 1_800_000_000+n))
		task := fmt.Sprint("task-", n)
		if run(repo, task, span/4+time.Duration(random.Int64N(int64(span)))) {
			killed++
			span += span / 16
		} else {
			finished++
			span -= span / 4
			if !slices.Contains(committedTasks(repo), task) {
				t.Fatalf("%s ended well, and is not on the branch", task)
			}
		}
		repo.Run(programName, "validate", ".planning/STATE.md")
		if n%3 == 2 {
			repo.Git("commit", "--allow-empty", "--only", "-m", "Heal")
			checkRecorded(t, repo, committedTasks(repo))
		}
	}
	repo.Git("fsck", "--strict")
}

// killAfter kills a command, or its whole process group, and reports whether it
// was still running. It returns when the processes that were spared have ended.
func killAfter(t *testing.T, cmd *exec.Cmd, delay time.Duration, group bool) (killed bool) {
	t.Helper()
	ended, inherited, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.SysProcAttr, cmd.ExtraFiles = &syscall.SysProcAttr{Setpgid: true}, []*os.File{inherited}
	if err := errors.Join(cmd.Start(), inherited.Close()); err != nil {
		t.Fatal(err)
	}
	time.Sleep(delay)
	if group {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	} else {
		_ = cmd.Process.Kill()
	}
	err = cmd.Wait()
	killed = !cmd.ProcessState.Exited()
	if err != nil && !killed {
		t.Fatalf("%v failed by itself: %v", cmd.Args, err)
	}
	_, _ = io.Copy(io.Discard, ended)
	_ = ended.Close()
	return killed
}
