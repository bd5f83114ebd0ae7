//go:build unix

package process

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(ctx context.Context, t *testing.T, dir, script string) Result {
	t.Helper()
	s, err := Supervise(filepath.Join(dir, "lock"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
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

func TestChildrenEndWhenWeAreKilled(t *testing.T) {
	if dir := os.Getenv("VICTIM_DIR"); dir != "" {
		shell(t.Context(), t, dir, "exec 9>alive; trap '' TERM; sleep 60 & echo >&9; wait")
		return
	}
	t.Parallel()
	dir := t.TempDir()
	victim, started := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$"), make(chan struct{})
	victim.Env = append(os.Environ(), "VICTIM_DIR="+dir)
	awaitEnd := watch(t, dir, func() {
		<-started
		_ = victim.Process.Kill()
	})
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	close(started)
	_ = victim.Wait()
	awaitEnd()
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
