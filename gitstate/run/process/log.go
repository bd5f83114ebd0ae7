package process

import (
	"fmt"
	"os"
	"sync"
	"time"
)

const (
	// logHalf is how many bytes a log keeps of the output's start, and how many of its end.
	logHalf = 512 << 10
	// tailSize is the size of Result.Tail: enough for an error and the stack trace after it.
	tailSize = 16 << 10
	// flushEvery is how often the end of a full log is rewritten, so that endless output does not wear out the disk.
	flushEvery = time.Second
)

// A log is a file with the start and the end of some output. A write never
// fails: a full disk must not block the program, or break its pipe.
type log struct {
	mu      sync.Mutex
	file    *os.File
	total   int64
	recent  []byte // at least the last logHalf bytes
	flushed time.Time
}

func createLog(path string) (*log, error) {
	// Only the user may read the log, since agents print what they read, secrets too.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot make a log: %w", err)
	}
	return &log{file: file}, nil
}

func (l *log) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if room := 2*logHalf - l.total; room > 0 {
		_, _ = l.file.Write(data[:min(room, int64(len(data)))])
	}
	l.total += int64(len(data))
	if len(l.recent) > logHalf+logHalf/2 {
		l.recent = append(l.recent[:0], last(l.recent, logHalf)...)
	}
	l.recent = append(l.recent, data...)
	if time.Since(l.flushed) >= flushEvery {
		l.flush()
	}
	return len(data), nil
}

// flush overwrites the file's second half with the newest output, once there is too much to keep it all.
func (l *log) flush() {
	if leftOut := l.total - 2*logHalf; leftOut > 0 {
		gap := fmt.Appendf(nil, "\n[gsd-state: %d bytes left out]\n", leftOut)
		_, _ = l.file.WriteAt(gap, logHalf)
		_, _ = l.file.WriteAt(last(l.recent, logHalf), logHalf+int64(len(gap)))
		l.flushed = time.Now()
	}
}

func (l *log) tail() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(last(l.recent, tailSize))
}

func (l *log) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flush()
	_ = l.file.Close()
}

func last(data []byte, n int) []byte { return data[max(len(data)-n, 0):] }
