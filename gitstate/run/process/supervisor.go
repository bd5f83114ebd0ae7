package process

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// orphanPatience bounds the wait for a killed Supervisor's processes. A daemon
// that one of git's hooks started may hold their lock for good.
const orphanPatience = 10 * time.Second

// A Supervisor starts processes. It is safe for concurrent use.
type Supervisor struct {
	// lock is shared with the processes that may outlive us for a moment.
	lock *os.File
	// Orphaned is when the programs of a killed Supervisor were ended, if that is known.
	Orphaned time.Time
}

// Supervise waits until the processes are gone that a killed Supervisor with
// this lock file left. Only one may use the file at a time.
func Supervise(path string) (*Supervisor, error) {
	var orphaned time.Time
	if old, err := os.Open(path); err == nil {
		deadline := time.Now().Add(orphanPatience)
		for !tryLock(old) && time.Now().Before(deadline) {
			time.Sleep(20 * time.Millisecond)
		}
		if info, err := old.Stat(); err == nil && info.Size() > 0 {
			orphaned = info.ModTime()
		}
		_ = old.Close()
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	lock, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	tryLock(lock) // the file is new, so nobody else has it
	return &Supervisor{lock, orphaned}, nil
}

// Close tells the next Supervisor that there is nothing to wait for.
func (s *Supervisor) Close() {
	_ = s.lock.Close()
	_ = os.Remove(s.lock.Name())
}
