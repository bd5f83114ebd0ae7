package process

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// orphanTimeout is how long to wait for a killed run's git commands to finish. Without a limit, a daemon that
	// a git hook has started could hold the lock file for good.
	orphanTimeout = 5 * time.Second
	// untaggedTimeout replaces orphanTimeout after a killed run of an old gsd-state, whose processes cannot be found.
	untaggedTimeout = 10 * time.Second
)

// A Supervisor starts processes, and ends them. It is safe for concurrent use.
type Supervisor struct {
	// lock is a file that stays locked while the run, its watchdog shell or one of its git commands is alive. It
	// holds the random text from which id is derived.
	lock *os.File
	id   uint64
	// started counts the commands that were started, to give each its own ownerTag.
	started  atomic.Uint64
	watchdog *watchdog
	// Orphaned is when the programs of a killed Supervisor were ended, or zero if that is not known.
	Orphaned time.Time
}

// An ownerTag says which command of which Supervisor a process descends from. Children
// inherit the tag, so it finds even daemons that have left their session and lost their parent.
type ownerTag struct {
	supervisor uint64
	// command counts from 1. In a search, 0 matches all commands of the Supervisor.
	command uint64
}

// variable returns the tag as an environment entry. Each Supervisor has its own
// variable, so a run that an agent starts adds a tag and does not replace the outer one.
func (tag ownerTag) variable() string {
	name := fmt.Sprintf("GSD_PROCESS_%X=", tag.supervisor)
	if tag.command == 0 {
		return name
	}
	return fmt.Sprintf("%s%d.", name, tag.command)
}

func (tag ownerTag) isIn(environ []byte) bool { return bytes.Contains(environ, []byte(tag.variable())) }

// Supervise returns a new Supervisor with its lock file at path, which only one may use at a time. If the file's
// last Supervisor was killed, Supervise first ends the processes that it left.
func Supervise(path string) (*Supervisor, error) {
	s := &Supervisor{Orphaned: endOrphans(path)}
	if err := s.createLock(path); err != nil {
		return nil, fmt.Errorf("cannot keep track of processes: %w", err)
	}
	var err error
	if s.watchdog, err = startWatchdog(s.lock); err != nil {
		_ = s.lock.Close()
		return nil, fmt.Errorf("cannot start the watchdog: %w", err)
	}
	return s, nil
}

func endOrphans(path string) (orphaned time.Time) {
	old, err := os.Open(path)
	if err != nil {
		return time.Time{}
	}
	defer func() { _ = old.Close() }()
	content, _ := io.ReadAll(old)
	seed := strings.TrimSpace(string(content))
	timeout := orphanTimeout
	if seed == "" {
		timeout = untaggedTimeout
	}
	poll(timeout, func() bool { return tryLock(old) })
	// The watchdog appends a line break when it ends a killed run's programs, so the file's time tells when.
	if info, err := old.Stat(); err == nil && info.Size() > int64(len(seed)) {
		orphaned = info.ModTime()
	}
	if seed != "" {
		endTagged(ownerTag{supervisor: supervisorID(old, seed)})
	}
	return orphaned
}

func (s *Supervisor) createLock(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lock, err := os.Create(path)
	if err != nil {
		return err
	}
	tryLock(lock) // the file is new, so nobody else has it
	seed := rand.Text()
	if _, err := lock.WriteString(seed); err != nil {
		_ = lock.Close()
		return err
	}
	s.lock, s.id = lock, supervisorID(lock, seed)
	return nil
}

// Close stops the watchdog and deletes the lock file, so that the next run has nothing to wait for.
func (s *Supervisor) Close() {
	s.watchdog.stop()
	_ = s.lock.Close()
	_ = os.Remove(s.lock.Name())
}

// poll waits until done returns true, or until the timeout. The pauses start short, since most waits are.
func poll(timeout time.Duration, done func() bool) {
	deadline := time.Now().Add(timeout)
	for pause := time.Millisecond; !done() && time.Now().Before(deadline); pause = min(2*pause, 20*time.Millisecond) {
		time.Sleep(pause)
	}
}
