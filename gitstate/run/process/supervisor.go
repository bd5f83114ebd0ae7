package process

import (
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
	// orphanPatience bounds the wait for a killed Supervisor's git commands. A daemon
	// that one of git's hooks started may hold their lock for good.
	orphanPatience = 5 * time.Second
	// unmarkedPatience is for those of a release that gave them no mark, so that they cannot be ended.
	unmarkedPatience = 10 * time.Second
)

// A Supervisor starts processes. It is safe for concurrent use.
type Supervisor struct {
	// lock is shared with the processes that may outlive us for a moment.
	// It holds the seed of their marks.
	lock     *os.File
	id       uint64
	started  atomic.Uint64
	watchdog *watchdog
	// Orphaned is when the programs of a killed Supervisor were ended, if that is known.
	Orphaned time.Time
}

// Supervise ends the processes that a killed Supervisor with this lock file
// left. Only one may use the file at a time.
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
		patience = unmarkedPatience
	}
	poll(patience, func() bool { return tryLock(old) })
	if info, err := old.Stat(); err == nil && info.Size() > int64(len(seed)) {
		orphaned = info.ModTime()
	}
	if seed != "" {
		endMarked(mark{supervisor: supervisorID(old, seed)})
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

func (s *Supervisor) nextMark() mark { return mark{s.id, s.started.Add(1)} }

// Close tells the next Supervisor that there is nothing to wait for.
func (s *Supervisor) Close() {
	s.watchdog.stop()
	_ = s.lock.Close()
	_ = os.Remove(s.lock.Name())
}

// poll waits until done, or for so long. It looks often at first, when that is most likely.
func poll(patience time.Duration, done func() bool) {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !done() && time.Now().Before(deadline); pause = min(2*pause, 20*time.Millisecond) {
		time.Sleep(pause)
	}
}
