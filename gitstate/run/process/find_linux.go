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

// On Linux a process's ownerTag is also stored in RLIMIT_LOCKS, which every child inherits and the kernel has not
// enforced since 2.4.25. The environment variable alone is not enough: "env -i" drops it, and daemons such as
// PostgreSQL and Redis overwrite their environment with a process title.
const (
	commandBits = 24
	commandMask = 1<<commandBits - 1
)

func (tag ownerTag) limit() uint64 {
	return (tag.supervisor<<commandBits | tag.command&commandMask) & math.MaxInt64
}

func (tag ownerTag) isLimit(limit uint64) bool {
	if tag.command == 0 {
		limit &^= commandMask
	}
	return limit == tag.limit()
}

// starting is held while this process sets its own RLIMIT_LOCKS to an ownerTag and starts a child: the only way
// for the child to have the tag from its first moment. A child that other code starts just then inherits the tag
// too, but is never ended, because it is in the run's session.
var starting sync.Mutex

func startTagged(cmd *exec.Cmd, tag ownerTag) error {
	starting.Lock()
	defer starting.Unlock()
	var own unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_LOCKS, &own); err == nil {
		// This fails if the hard limit is lower. The tag is then only in the environment.
		_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: tag.limit(), Max: own.Max})
		defer func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &own) }()
	}
	return cmd.Start()
}

func startUntagged(cmd *exec.Cmd) error {
	starting.Lock()
	defer starting.Unlock()
	return cmd.Start()
}

// find lists the living processes that have the group's ownerTag or session id.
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

// has reports whether a process is in the group. It reads the environment only of a process whose RLIMIT_LOCKS is
// set, since a desktop has hundreds of others.
func (g *group) has(pid int) bool {
	if session, _ := unix.Getsid(pid); g.leader != 0 && session == g.leader {
		return true
	}
	var limit unix.Rlimit
	if err := unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit); err != nil {
		return false // the process is gone, or is another user's
	}
	if limit.Cur == unix.RLIM_INFINITY {
		return false
	}
	return g.tag.isLimit(limit.Cur) || g.tag.isIn(procFile(pid, "environ"))
}

// isLiving is false for a zombie, which may last for ever in a container.
func isLiving(pid int) bool {
	status := procFile(pid, "status")
	// Linux also shows a living process as a zombie if only its first thread has ended.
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
