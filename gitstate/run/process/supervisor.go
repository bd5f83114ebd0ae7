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
	// orphanPatience bounds the wait for the git commands of a killed run. A daemon that
	// one of git's hooks has started may hold the lock for good.
	orphanPatience = 5 * time.Second
	// untaggedPatience is the wait after a release whose commands had no ownerTag, and so cannot be ended.
	untaggedPatience = 10 * time.Second
)

// A Supervisor starts processes, and ends them. It is safe for concurrent use.
type Supervisor struct {
	// lock stays locked while the run, its watchdog or one of its git commands is alive.
	// The file holds the random seed of id.
	lock *os.File
	id   uint64
	// started counts the commands.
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

// Supervise returns a new Supervisor, after it has ended the processes that a killed
// one with the same lock file has left. Only one Supervisor may use the file at a time.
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
	patience := orphanPatience
	if seed == "" {
		patience = untaggedPatience
	}
	poll(patience, func() bool { return tryLock(old) })
	// The watchdog adds a line break to the file when it ends the programs.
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

// Close tells the next Supervisor that there is nothing to wait for.
func (s *Supervisor) Close() {
	s.watchdog.stop()
	_ = s.lock.Close()
	_ = os.Remove(s.lock.Name())
}

// poll waits until done returns true, but no longer than patience. The pauses start short,
// since most waits are.
func poll(patience time.Duration, done func() bool) {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !done() && time.Now().Before(deadline); pause = min(2*pause, 20*time.Millisecond) {
		time.Sleep(pause)
	}
}
