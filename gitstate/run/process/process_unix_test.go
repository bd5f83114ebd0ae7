//go:build unix

package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func shell(ctx context.Context, t *testing.T, dir, script string) Result {
	t.Helper()
	return shellOf(ctx, t, supervise(t, dir), dir, script)
}

func supervise(t testing.TB, dir string) *Supervisor {
	t.Helper()
	s, err := Supervise(filepath.Join(dir, "lock"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func shellOf(ctx context.Context, t *testing.T, s *Supervisor, dir, script string) Result {
	t.Helper()
	result, err := s.Run(ctx, Command{Args: []string{"sh", "-c", script}, Dir: dir, Input: "asked", Log: filepath.Join(dir, "log")})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// watch makes the named pipe "alive" in dir. It calls ready once a process has
// written a line there, and the result waits until none holds it open.
func watch(t *testing.T, dir string, ready func()) (awaitEnd func()) {
	t.Helper()
	path := filepath.Join(dir, "alive")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	ended := inBackground(func() {
		pipe, _ := os.Open(path)
		_, _ = bufio.NewReader(pipe).ReadString('\n')
		ready()
		_, _ = io.Copy(io.Discard, pipe)
		_ = pipe.Close()
	})
	return func() {
		t.Helper()
		select {
		case <-ended:
		case <-time.After(30 * time.Second):
			t.Error("a process is still alive")
		}
	}
}

func TestChildrenEndWithTheProgram(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	awaitEnd := watch(t, dir, func() {})
	result := shell(t.Context(), t, dir, "exec 9>alive; sleep 60 & cat; echo ' and told' >&2; exit 3")
	if want := (Result{Status: "exit status 3", Tail: "asked and told\n"}); result != want {
		t.Errorf("got %+v, want %+v", result, want)
	}
	awaitEnd()
}

func TestAHangEndsWithAllItsChildren(t *testing.T) {
	t.Parallel()
	dir, enough := t.TempDir(), errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	awaitEnd := watch(t, dir, func() { cancel(enough) })
	child := "sh -c 'echo >&9; sleep 60'"
	if runtime.GOOS == "linux" {
		child = "setsid " + child
	}
	if result := shell(ctx, t, dir, "exec 9>alive; trap '' TERM; "+child+" & sleep 60"); !errors.Is(result.Cut, enough) {
		t.Errorf("got %+v", result)
	}
	awaitEnd()
}

// killedDuring runs this test again, where work goes on until a process has written to "alive".
// Then it kills that Supervisor.
func killedDuring(t *testing.T, work func(s *Supervisor, dir string)) (dir string, awaitEnd func()) {
	t.Helper()
	if dir := os.Getenv("VICTIM_DIR"); dir != "" {
		work(supervise(t, dir), dir)
		t.SkipNow()
	}
	t.Parallel()
	dir = t.TempDir()
	victim, ready := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$"), make(chan struct{})
	victim.Env = append(os.Environ(), "VICTIM_DIR="+dir)
	awaitEnd = watch(t, dir, func() { close(ready) })
	if err := startUntagged(victim); err != nil {
		t.Fatal(err)
	}
	<-ready
	_ = victim.Process.Kill()
	_ = victim.Wait()
	return dir, awaitEnd
}

func TestChildrenEndWhenWeAreKilled(t *testing.T) {
	_, awaitEnd := killedDuring(t, func(s *Supervisor, dir string) {
		shellOf(t.Context(), t, s, dir, "cat; exec 9>alive; trap '' TERM; sleep 60 & echo >&9; wait")
	})
	awaitEnd()
}

func TestTheNextSupervisorDoesTheWorkOfAKilledWatchdog(t *testing.T) {
	dir, awaitEnd := killedDuring(t, func(s *Supervisor, dir string) {
		_ = s.watchdog.cmd.Process.Kill()
		shellOf(t.Context(), t, s, dir, "exec 9>alive; "+daemon("")+"; wait")
	})
	supervise(t, dir)
	awaitEnd()
}

func TestABoundedCommandSurvivesUs(t *testing.T) {
	dir, _ := killedDuring(t, func(s *Supervisor, dir string) {
		_, _ = bounded(t.Context(), s, time.Minute, dir, "echo >alive; while kill -0 $PPID; do sleep 0.05; done; echo still here && cat >got")
	})
	supervise(t, dir)
	if got, _ := os.ReadFile(filepath.Join(dir, "got")); string(got) != "asked" {
		t.Errorf("it got %q", got)
	}
}

// TestMain lets scripts start a daemon, as setsid(1) does where there is one.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "daemon" {
		_, _ = syscall.Setsid()
		fmt.Println(os.Getpid())
		time.Sleep(time.Minute)
		return
	}
	m.Run()
}

// daemon is a command that starts a process in another session. That writes its id to file descriptor 9.
func daemon(wrapper string) string { return "{ " + wrapper + "'" + os.Args[0] + "' daemon >&9 & }" }

func TestOrphansInOtherSessionsEndWithTheProgram(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{"as it is": "", "without an environment": "env -i "} {
		t.Run(name, func(t *testing.T) {
			if before != "" && runtime.GOOS != "linux" {
				t.Skip("only Linux has a mark besides the variable")
			}
			dir := t.TempDir()
			awaitEnd := watch(t, dir, func() { _ = os.WriteFile(filepath.Join(dir, "ready"), nil, 0o600) })
			shell(t.Context(), t, dir, "exec 9>alive; ("+daemon(before)+"); until [ -e ready ]; do sleep 0.01; done")
			awaitEnd()
		})
	}
}

func TestOtherJobsAndRunsAreLeftAlone(t *testing.T) {
	t.Parallel()
	dir, copied := t.TempDir(), t.TempDir()
	s := supervise(t, dir)
	watch(t, dir, func() {
		defer func() { _ = os.WriteFile(filepath.Join(dir, "ready"), nil, 0o600) }()
		shellOf(t.Context(), t, s, copied, "sleep 60 & cp '"+dir+"/lock' lock")
		supervise(t, copied)
	})
	if result := shellOf(t.Context(), t, s, dir, "echo >alive; until [ -e ready ]; do sleep 0.01; done"); !result.OK {
		t.Errorf("got %+v", result)
	}
}

func TestOnlySharedDaemonsAreSpared(t *testing.T) {
	for line, want := range map[string]bool{
		"gpg-agent --homedir /home/pat/.gnupg --daemon": true, "/usr/lib/gnupg/keyboxd --daemon": true, "ssh: /home/pat/.ssh/c [mux]": true,
		"adb -L tcp:5037 fork-server server": true, "adb logcat": false, "sh -c gpg-agent --daemon; npm start": false, "tmux new -d": false,
	} {
		if sharedDaemon().MatchString(line) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

func TestAProgramLeadsItsOwnSession(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	awaitEnd := watch(t, dir, func() {
		defer cancel()
		content, _ := os.ReadFile(filepath.Join(dir, "pid"))
		pid, _ := strconv.Atoi(strings.TrimSpace(string(content)))
		if session, _ := unix.Getsid(pid); session != pid {
			t.Errorf("%d is in session %d", pid, session)
		}
	})
	if result := shell(ctx, t, dir, "echo $$ >pid; echo >alive; exec sleep 60"); result.Status != "signal: terminated" {
		t.Errorf("got %+v", result)
	}
	awaitEnd()
}

func bounded(ctx context.Context, s *Supervisor, limit time.Duration, dir, script string) (string, error) {
	var output strings.Builder
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Stdin, cmd.Stdout = dir, strings.NewReader("asked"), &output
	err := s.Bounded(ctx, limit)(cmd)
	return output.String(), err
}

func TestBoundedReturnsWhileADaemonHoldsTheOutput(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := supervise(t, dir)
	defer endTagged(ownerTag{supervisor: s.id})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	output, err := bounded(ended, s, time.Minute, dir, "sleep 600 & cat; exit 3")
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 || output != "asked" {
		t.Errorf("got %q, %v", output, err)
	}
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("it left %v", files)
	}
}

func TestBoundedEndsAHangingHookAndGitUnlocks(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	repo.Write("file", "text")
	repo.Git("add", "file")
	repo.Write("hooks/pre-commit", "#!/bin/sh\nexec 9>alive; echo >&9; sleep 60\n")
	_ = os.Chmod(filepath.Join(repo.Dir, "hooks/pre-commit"), 0o700)
	ctx, cancel := context.WithCancel(t.Context())
	awaitEnd := watch(t, repo.Dir, cancel)
	err := supervise(t, t.TempDir()).Bounded(ctx, time.Minute)(repo.Command("git", "-c", "core.hooksPath=hooks", "commit", "-am", "Work"))
	if !errors.Is(err, ErrDeadline) || !strings.HasPrefix(err.Error(), "git commit took too long") {
		t.Errorf("got %v", err)
	}
	awaitEnd()
	repo.Git("commit", "-m", "Work")
}

func TestBoundedHasALimit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if _, err := bounded(t.Context(), supervise(t, dir), time.Millisecond, dir, "exec sleep 60"); !errors.Is(err, ErrDeadline) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkTrue compares what Run and Bounded cost with a plain start.
func BenchmarkTrue(b *testing.B) {
	dir := b.TempDir()
	s := supervise(b, dir)
	through := func(run func(*exec.Cmd) error) func() error {
		return func() error {
			cmd := exec.Command("true")
			cmd.Stdout, cmd.Stderr = &strings.Builder{}, &strings.Builder{}
			return run(cmd)
		}
	}
	for name, run := range map[string]func() error{
		"plain": through((*exec.Cmd).Run), "Bounded": through(s.Bounded(b.Context(), time.Minute)),
		"Run": func() error {
			_, err := s.Run(b.Context(), Command{Args: []string{"true"}, Log: filepath.Join(dir, "log")})
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestALogKeepsBothEnds(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	result := shell(t.Context(), t, dir, "echo first; yes | head -c 20000000; echo last")
	content, _ := os.ReadFile(filepath.Join(dir, "log"))
	log := string(content)
	if len(log) > 2*logHalf+100 || !strings.HasPrefix(log, "first\n") || !strings.Contains(log, "18951435 bytes left out") || !strings.HasSuffix(log, result.Tail) {
		t.Errorf("the log has %d bytes", len(log))
	}
	if len(result.Tail) != tailSize || !strings.HasSuffix(result.Tail, "y\nlast\n") {
		t.Errorf("the tail has %d bytes", len(result.Tail))
	}
}
