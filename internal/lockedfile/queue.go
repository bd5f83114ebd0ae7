// Package lockedfile changes files safely among many processes: writers take
// turns in order of arrival, and a reader sees the old bytes or the new.
//
// The locks are the kernel's, so a process that dies holds nothing, and no
// file of this package ever needs deleting by hand.
package lockedfile

import (
	"cmp"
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

// ErrTimeout is wrapped by the error for a lock that did not come free in time.
var ErrTimeout = errors.New("timed out on the lock")

const (
	defaultTimeout = 30 * time.Second
	// longWait is how long a wait lasts before Queue.Waiting is called.
	longWait = 500 * time.Millisecond

	ticketPrefix   = "ticket-"
	ticketVariable = "GSD_STATE_LOCK"
)

// A Queue is the line of writers for one state file.
//
// flock alone lets a latecomer overtake, so each writer locks a numbered
// ticket file of its own and then waits for every earlier ticket to come free.
type Queue struct {
	// Dir holds one ticket file for each writer in the queue. It should be outside the working tree.
	Dir string
	// Timeout returns how long to wait for the lock, and is called only if the lock is busy. Nil means 30 seconds.
	Timeout func() time.Duration
	// Waiting, if set, is called once during a long wait, with the process that holds the
	// lock.
	Waiting func(holder string)
}

// A Lock is a writer's exclusive hold on a Queue, from Acquire to Release.
type Lock struct {
	dir    string
	ticket string
	file   *flock.Flock // nil if the lock is inherited from a parent process
}

// Acquire waits for the earlier writers, and takes the lock. A process started with Lock.Env in its environment
// shares that lock instead, so that a hook does not wait for the command that ran it.
func (q Queue) Acquire() (*Lock, error) {
	if err := MkdirAll(q.Dir); err != nil {
		return nil, fmt.Errorf("cannot make the lock directory: %w", err)
	}
	if ticket := os.Getenv(ticketVariable); ticket != "" && isHeld(filepath.Join(q.Dir, filepath.Base(ticket))) {
		return &Lock{dir: q.Dir, ticket: ticket}, nil
	}
	w := &wait{Queue: q}
	lock, earlier, err := w.takeTicket()
	if err != nil {
		return nil, err
	}
	// Wait first for the writer just ahead of us, so that each release wakes only one waiter.
	for _, path := range slices.Backward(earlier) {
		ahead := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if err := w.lock(ahead, ahead.TryRLock, ahead.RLock); err != nil && !errors.Is(err, fs.ErrNotExist) {
			lock.Release()
			return nil, err
		}
		_ = ahead.Unlock()
		_ = os.Remove(path) // the ticket file is still there only if its owner died
	}
	return lock, nil
}

// Release lets the next writer in. It does nothing to a lock inherited from a parent process.
func (l *Lock) Release() {
	if l.file != nil {
		_ = l.file.Unlock()
		_ = os.Remove(l.file.Path())
		l.file = nil
	}
}

// Env returns the NAME=VALUE entry that lets a child process share this lock.
func (l *Lock) Env() string { return ticketVariable + "=" + l.ticket }

// A wait is one attempt to take a Queue's lock. It locks several files in turn, under one deadline.
type wait struct {
	Queue
	limit    time.Duration
	deadline time.Time
	told     bool
}

// takeTicket joins the queue by creating and locking a numbered ticket file, and returns the paths of the earlier
// tickets. It locks the file "gate" meanwhile, so that no two processes take the same number.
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
		digits, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(earlier[len(earlier)-1]), ticketPrefix), "-")
		number, _ = strconv.Atoi(digits)
	} else {
		w.sweep()
	}
	// The pid and time make the name unique, so a waiter that deletes an old ticket file never deletes a new one.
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

// lock locks a file, or fails at the deadline. It calls tryLock first, and the blocking waitLock if the file is
// busy.
func (w *wait) lock(file *flock.Flock, tryLock func() (bool, error), waitLock func() error) error {
	acquired, err := tryLock()
	if err != nil {
		return err
	}
	if acquired {
		return nil
	}
	locked := make(chan error, 1)
	go func() { locked <- waitLock() }()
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
		if w.Waiting != nil && !w.told && time.Since(started) >= longWait {
			w.told = true
			w.Waiting(w.holder())
		}
		next = min(time.Until(w.deadline), longWait)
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
	description, _ := os.ReadFile(q.firstHeldTicket()) // the process may have just finished
	return cmp.Or(string(description), "another process")
}

// list returns the paths of the files in the queue's directory whose names have a prefix, sorted.
func (q Queue) list(prefix string) (paths []string, err error) {
	entries, err := os.ReadDir(q.Dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(q.Dir, entry.Name()))
		}
	}
	return paths, err
}

// sweep removes the temporary files of writers that were killed. The queue must be empty.
func (q Queue) sweep() {
	drafts, _ := q.list(draftPrefix) // on an error, a later call removes them
	for _, path := range drafts {
		_ = os.Remove(path)
	}
}

// isHeld reports whether a process has locked a ticket's file.
func isHeld(ticket string) bool {
	file := flock.New(ticket, flock.SetFlag(os.O_RDONLY))
	free, err := file.TryRLock()
	if err != nil {
		return false
	}
	_ = file.Unlock()
	return !free
}

// describeSelf returns a text such as "pid 12 (gsd-state hook post-commit)". It omits other arguments, which may
// be the user's own text.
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

// Busy reports whether a running process holds the lock or waits for it.
func (q Queue) Busy() bool { return q.firstHeldTicket() != "" }

// firstHeldTicket returns the ticket file of the first running process in the queue, or "".
func (q Queue) firstHeldTicket() string {
	tickets, _ := q.list(ticketPrefix) // a queue that nobody has joined has no directory
	if i := slices.IndexFunc(tickets, isHeld); i >= 0 {
		return tickets[i]
	}
	return ""
}
