// Package lockedfile changes files safely among many processes: writers take
// turns in order of arrival, and a reader sees the old bytes or the new.
//
// The locks are the kernel's, so a process that dies holds nothing, and no
// file of this package ever needs deleting by hand.
package lockedfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// ErrTimeout is wrapped by the error of a wait that ran out.
var ErrTimeout = errors.New("timed out on the lock")

const (
	defaultTimeout = 30 * time.Second
	// patience is how long a wait lasts before it is worth mentioning.
	patience = 500 * time.Millisecond

	ticketPrefix = "ticket-"
	heldVariable = "GSD_STATE_LOCK"
)

// A Queue is the line of writers for one state file.
//
// flock alone lets a latecomer overtake, so each writer locks a numbered
// ticket file of its own and then waits for every earlier ticket to come free.
type Queue struct {
	// Dir holds the tickets. It belongs outside the working tree.
	Dir string
	// Timeout says how long to wait, and is asked only if there is a wait.
	// Nil means 30 seconds.
	Timeout func() time.Duration
	// Waiting, if set, is called once during a long wait, with the process that holds the
	// lock.
	Waiting func(holder string)
}

// A Lock is a turn in a Queue.
type Lock struct {
	dir    string
	ticket string
	file   *flock.Flock // nil if the turn is a parent process's
}

// Acquire waits for its turn. A process started with the Env of a held Lock
// shares that turn, so that a hook does not wait for the command that ran it.
func (q Queue) Acquire() (*Lock, error) {
	if err := MkdirAll(q.Dir); err != nil {
		return nil, fmt.Errorf("cannot make the lock directory: %w", err)
	}
	if ticket := os.Getenv(heldVariable); ticket != "" && isHeld(filepath.Join(q.Dir, filepath.Base(ticket))) {
		return &Lock{dir: q.Dir, ticket: ticket}, nil
	}
	w := &wait{Queue: q}
	lock, earlier, err := w.takeTicket()
	if err != nil {
		return nil, err
	}
	// Wait for the nearest ticket first, so that each release wakes only one waiter.
	for _, name := range slices.Backward(earlier) {
		path := filepath.Join(q.Dir, name)
		ahead := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if err := w.lock(ahead, ahead.TryRLock, ahead.RLock); err != nil && !errors.Is(err, fs.ErrNotExist) {
			lock.Release()
			return nil, err
		}
		_ = ahead.Unlock()
		_ = os.Remove(path) // still there only if its owner died
	}
	return lock, nil
}

// Release ends the turn.
func (l *Lock) Release() {
	if l.file != nil {
		_ = l.file.Unlock()
		_ = os.Remove(l.file.Path())
		l.file = nil
	}
}

// Env returns the environment entry that shares the turn with a child process.
func (l *Lock) Env() string { return heldVariable + "=" + l.ticket }

// A wait is one call of Acquire, whose steps share a deadline.
type wait struct {
	Queue
	limit    time.Duration
	deadline time.Time
	told     bool
}

// takeTicket joins the queue and returns the tickets ahead.
func (w *wait) takeTicket() (*Lock, []string, error) {
	gate := flock.New(filepath.Join(w.Dir, "gate"), flock.SetPermissions(0o666))
	_ = createWith(gate.Path(), "") // it usually exists already
	if err := w.lock(gate, gate.TryLock, gate.Lock); err != nil {
		return nil, nil, err
	}
	defer func() { _ = gate.Unlock() }()

	earlier, err := w.list(ticketPrefix)
	if err != nil {
		return nil, nil, err
	}
	number := 0
	if len(earlier) > 0 {
		digits, _, _ := strings.Cut(strings.TrimPrefix(earlier[len(earlier)-1], ticketPrefix), "-")
		number, _ = strconv.Atoi(digits)
	} else {
		w.sweep()
	}
	// No name is used twice, so deleting a free ticket never hits a new one.
	name := fmt.Sprintf("%s%012d-%d-%d", ticketPrefix, number+1, os.Getpid(), time.Now().UnixNano())
	lock := &Lock{dir: w.Dir, ticket: name, file: flock.New(filepath.Join(w.Dir, name))}
	if err = createWith(lock.file.Path(), describeSelf()); err == nil {
		err = lock.file.Lock()
	}
	if err != nil {
		lock.Release()
		return nil, nil, fmt.Errorf("cannot take the lock: %w", err)
	}
	return lock, earlier, nil
}

// lock takes a file lock before the deadline.
func (w *wait) lock(file *flock.Flock, try func() (bool, error), block func() error) error {
	acquired, err := try()
	if err != nil {
		return err
	}
	if acquired {
		return nil
	}
	locked := make(chan error, 1)
	go func() { locked <- block() }()
	// Looking up the timeout may start git, so it is put off until a short wait has passed.
	next := 50 * time.Millisecond
	for started := time.Now(); ; {
		select {
		case err := <-locked:
			return err
		case <-time.After(next):
		}
		if w.deadline.IsZero() {
			w.limit = w.timeout()
			w.deadline = started.Add(w.limit)
		}
		if !time.Now().Before(w.deadline) {
			// A blocked flock call cannot be cancelled, so release the lock whenever it is
			// granted.
			go func() { <-locked; _ = file.Unlock() }()
			return fmt.Errorf("%w after %s: it is held by %s; let that finish, or raise gsd-state.lockTimeout in git config",
				ErrTimeout, w.limit, w.holder())
		}
		if w.Waiting != nil && !w.told && time.Since(started) >= patience {
			w.told = true
			w.Waiting(w.holder())
		}
		next = min(time.Until(w.deadline), patience)
	}
}

func (q Queue) timeout() time.Duration {
	if q.Timeout == nil {
		return defaultTimeout
	}
	return q.Timeout()
}

// holder describes the process at the head of the queue.
func (q Queue) holder() string {
	tickets, _ := q.list(ticketPrefix)
	for _, name := range tickets {
		path := filepath.Join(q.Dir, name)
		if !isHeld(path) {
			continue
		}
		if text, err := os.ReadFile(path); err == nil && len(text) > 0 {
			return string(text)
		}
		return name
	}
	return "another process"
}

// list returns the names in the queue's directory that have a prefix, sorted.
func (q Queue) list(prefix string) ([]string, error) {
	entries, err := os.ReadDir(q.Dir)
	var names []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// sweep removes the temporary files of writers that were killed. The queue must be empty.
func (q Queue) sweep() {
	drafts, _ := q.list(draftPrefix)
	for _, name := range drafts {
		_ = os.Remove(filepath.Join(q.Dir, name))
	}
}

func isHeld(ticket string) bool {
	file := flock.New(ticket, flock.SetFlag(os.O_RDONLY))
	free, err := file.TryRLock()
	_ = file.Unlock()
	return err == nil && !free
}

// describeSelf names this process by its program and command, and leaves out
// the arguments, which are users' text.
func describeSelf() string {
	words := []string{filepath.Base(os.Args[0])}
	for _, arg := range os.Args[1:min(3, len(os.Args))] {
		if strings.HasPrefix(arg, "-") || strings.Trim(arg, "abcdefghijklmnopqrstuvwxyz-") != "" {
			break
		}
		words = append(words, arg)
	}
	return fmt.Sprintf("pid %d (%s)", os.Getpid(), strings.Join(words, " "))
}
