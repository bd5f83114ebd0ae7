package process

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// A variable alone is a poor mark: "env -i" drops it, and daemons such as
// PostgreSQL and Redis write their title over it. So the mark is also the soft
// limit on file locks, which every child inherits and Linux has not enforced since 2.4.25.
const (
	commandBits = 24
	commandMask = 1<<commandBits - 1
)

func (m mark) limit() uint64 {
	return (m.supervisor<<commandBits | m.command&commandMask) & math.MaxInt64
}

func (m mark) isLimit(limit uint64) bool {
	if m.command == 0 {
		limit &^= commandMask
	}
	return limit == m.limit()
}

// starting guards our own limit, which is the only way to give a child one from its first moment.
// A child that others start just then inherits it too, but is in our session and so is left alone.
var starting sync.Mutex

func startMarked(cmd *exec.Cmd, m mark) error {
	starting.Lock()
	defer starting.Unlock()
	var own unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_LOCKS, &own); err == nil {
		// Below a lower hard limit this fails, and the variable has to do.
		_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: m.limit(), Max: own.Max})
		defer func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &own) }()
	}
	return cmd.Start()
}

func startUnmarked(cmd *exec.Cmd) error {
	starting.Lock()
	defer starting.Unlock()
	return cmd.Start()
}

// find lists the living processes that have the group's mark or session.
func (g *group) find() []int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer func() { _ = proc.Close() }()
	names, _ := proc.Readdirnames(0)
	var found []int
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && g.has(pid) && isLiving(pid) {
			found = append(found, pid)
		}
	}
	return found
}

// has reads no file for most processes, since a desktop has hundreds.
func (g *group) has(pid int) bool {
	if session, _ := unix.Getsid(pid); g.leader != 0 && session == g.leader {
		return true
	}
	var limit unix.Rlimit
	if err := unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit); err != nil {
		return false // it is gone, or another user's
	}
	if limit.Cur == unix.RLIM_INFINITY {
		return false
	}
	return g.mark.isLimit(limit.Cur) || g.mark.isIn(procFile(pid, "environ"))
}

// isLiving is false for a zombie, which may last for ever in a container.
func isLiving(pid int) bool {
	status := procFile(pid, "status")
	// A process whose first thread has ended is called a zombie too.
	zombie := bytes.Contains(status, []byte("\nState:\tZ")) && bytes.Contains(status, []byte("\nThreads:\t1\n"))
	return len(status) > 0 && !zombie
}

func commandLine(pid int) string {
	return strings.ReplaceAll(string(procFile(pid, "cmdline")), "\x00", " ")
}

func procFile(pid int, name string) []byte {
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return content
}
