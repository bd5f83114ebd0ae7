package lockedfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const holderVariable = "LOCKEDFILE_TEST_QUEUE"

// TestMain is also the other process of startHolder.
func TestMain(m *testing.M) {
	if dir := os.Getenv(holderVariable); dir != "" {
		_, err := Queue{Dir: dir}.Acquire()
		fmt.Println(err)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

// startHolder returns a process that has its turn, and a way to kill it.
func startHolder(t *testing.T, q Queue, env ...string) (pid int, kill func()) {
	t.Helper()
	cmd := exec.Command(os.Args[0])
	cmd.Env = slices.Concat(os.Environ(), env, []string{holderVariable + "=" + q.Dir})
	_, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	check(t, errors.Join(inErr, outErr, cmd.Start()))
	kill = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	t.Cleanup(kill)
	if said, _ := bufio.NewReader(out).ReadString('\n'); said != "<nil>\n" {
		t.Fatalf("the holder said %q", said)
	}
	return cmd.Process.Pid, kill
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func acquire(t *testing.T, q Queue) *Lock {
	t.Helper()
	lock, err := q.Acquire()
	check(t, err)
	t.Cleanup(lock.Release)
	return lock
}

func impatient(q Queue) Queue {
	q.Timeout = func() time.Duration { return 20 * time.Millisecond }
	return q
}

func awaitTickets(t *testing.T, q Queue, count int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if tickets, _ := q.list(ticketPrefix); len(tickets) == count {
			return
		}
	}
	t.Fatalf("the queue never had %d tickets", count)
}

func TestWritersAreServedInOrderOfArrival(t *testing.T) {
	t.Parallel()
	q, path := Queue{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "file")
	first := acquire(t, q)
	var writers sync.WaitGroup
	var want []byte
	for n := range byte(32) {
		want = append(want, n)
		writers.Go(func() {
			if err := q.Transform(path, 100, func(old []byte) ([]byte, error) { return append(old, n), nil }); err != nil {
				t.Error(err)
			}
		})
		awaitTickets(t, q, int(n)+2)
	}
	first.Release()
	writers.Wait()
	if got, _ := Read(path, 100); !slices.Equal(got, want) {
		t.Errorf("the order was %v", got)
	}
	awaitTickets(t, q, 0)
}

func TestTimeoutNamesTheHolderAndLetsNobodyPast(t *testing.T) {
	t.Parallel()
	q := Queue{Dir: t.TempDir()}
	pid, kill := startHolder(t, q)
	quitter := make(chan error)
	go func() {
		_, err := Queue{Dir: q.Dir, Timeout: func() time.Duration { return 300 * time.Millisecond }}.Acquire()
		quitter <- err
	}()
	time.Sleep(50 * time.Millisecond)

	// The next in line must go on waiting when the one before it gives up.
	told, served := make(chan string, 1), make(chan error, 1)
	q.Waiting = func(holder string) { told <- holder }
	go func() {
		lock, err := q.Acquire()
		if served <- err; err == nil {
			lock.Release()
		}
	}()
	holder := fmt.Sprintf("pid %d ", pid)
	if err := <-quitter; !errors.Is(err, ErrTimeout) || !strings.Contains(err.Error(), holder) {
		t.Errorf("the wait ended with %v", err)
	}
	select {
	case err := <-served:
		t.Fatalf("a waiter got past the holder: %v", err)
	case said := <-told:
		if !strings.HasPrefix(said, holder) {
			t.Errorf("the wait is said to be for %s", said)
		}
	}
	kill()
	check(t, <-served)
	awaitTickets(t, q, 0)
}

func TestDeadHolderLeavesNothingToDelete(t *testing.T) {
	t.Parallel()
	q := Queue{Dir: t.TempDir()}
	_, kill := startHolder(t, q)
	check(t, os.WriteFile(filepath.Join(q.Dir, draftPrefix+"1"), []byte("half a file"), 0o666))
	if !q.Busy() {
		t.Error("a held queue is not busy")
	}
	if kill(); q.Busy() {
		t.Error("a dead holder keeps the queue busy")
	}
	acquire(t, q).Release()
	acquire(t, q).Release()
	if left, _ := q.list(""); !slices.Equal(left, []string{filepath.Join(q.Dir, "gate")}) {
		t.Errorf("the directory holds %v", left)
	}
}

func TestChildSharesATurnOnlyWhileItLasts(t *testing.T) {
	t.Parallel()
	q := Queue{Dir: t.TempDir()}
	lock := acquire(t, q)
	startHolder(t, q, lock.Env())
	if lock.Release(); q.Busy() {
		t.Error("the child took a turn of its own")
	}
	startHolder(t, q, lock.Env())
	if _, err := impatient(q).Acquire(); !errors.Is(err, ErrTimeout) {
		t.Errorf("a child with a spent turn holds no lock: %v", err)
	}
}
