//go:build unix

package process

import (
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// sharedDaemon matches the command lines of daemons that serve all of a user's
// programs, whichever started them, and that run none of a project's code.
var sharedDaemon = lazyregexp.New(`^(?:\S*/)?(?:(?:gpg-agent|keyboxd|dirmngr) |ssh: .*\[mux\]|adb .*fork-server|watchman .*--foreground|catatonit -P)`)

// A group is a command with all that it has started.
type group struct {
	mark mark
	// leader is the id of the command's process, process group and session, or 0 for a killed Supervisor's.
	leader  int
	started time.Time
	// seen are the processes found so far. Where no mark can be read, nothing else finds them once their parent has died.
	seen    []int
	release func()
}

// startProgram starts a command that ends if we are killed.
func (s *Supervisor) startProgram(cmd *exec.Cmd) (*group, error) {
	g, err := s.startGroup(cmd)
	if err != nil {
		return nil, err
	}
	g.release = s.watchdog.watch(g.leader)
	return g, nil
}

// startSurvivor starts a command that outlives us. The next Supervisor waits for it.
func (s *Supervisor) startSurvivor(cmd *exec.Cmd) (*group, error) {
	cmd.ExtraFiles = append(cmd.ExtraFiles, s.lock)
	return s.startGroup(cmd)
}

func (s *Supervisor) startGroup(cmd *exec.Cmd) (*group, error) {
	m, started := s.nextMark(), time.Now()
	cmd.Env = append(cmd.Environ(), m.variable())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := startMarked(cmd, m); err != nil {
		return nil, err
	}
	return &group{mark: m, leader: cmd.Process.Pid, started: started, release: func() {}}, nil
}

func endMarked(m mark) { (&group{mark: m}).end() }

// members lists the living processes, without shared daemons and what those have started.
func (g *group) members() []int {
	ours, _ := unix.Getsid(0)
	g.seen = slices.DeleteFunc(g.find(), func(pid int) bool {
		session, err := unix.Getsid(pid)
		if err != nil {
			return true // it has just ended
		}
		return session == ours || session != g.leader && sharedDaemon().MatchString(commandLine(session))
	})
	return g.seen
}

// signal signals each process once, since a second signal often means "skip the cleanup".
func (g *group) signal(signal syscall.Signal, members []int) {
	if g.leader != 0 {
		_ = syscall.Kill(-g.leader, signal)
	}
	for _, pid := range members {
		if id, err := syscall.Getpgid(pid); err == nil && id != g.leader {
			_ = syscall.Kill(pid, signal)
		}
	}
}

func (g *group) interrupt() bool {
	g.members() // while their parents live
	return syscall.Kill(-g.leader, syscall.SIGINT) == nil
}

// end asks the processes to end, and kills those that have not after the grace.
// What they start meanwhile is their cleanup, and is not asked.
func (g *group) end() {
	members := g.settledMembers()
	g.signal(syscall.SIGTERM, members)
	g.signal(syscall.SIGCONT, members) // one that is stopped could not act on it
	if len(members) > 0 {
		poll(grace, func() bool { return len(g.settledMembers()) == 0 })
	}
	poll(grace, func() bool {
		members := g.members()
		g.signal(syscall.SIGKILL, members)
		return len(members) == 0
	})
}

// settledMembers looks twice, since one look misses a daemon that forks and exits just then.
func (g *group) settledMembers() []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.members(), g.members()))))
}

// tryLock takes a lock that lasts while any process has this open file.
func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// supervisorID depends on the lock's inode, so that a run in a copy of the
// repository does not take the original's processes for orphans.
func supervisorID(lock *os.File, seed string) uint64 {
	var stat unix.Stat_t
	_ = unix.Fstat(int(lock.Fd()), &stat)
	hash := fnv.New64a()
	fmt.Fprint(hash, stat.Ino, seed)
	return hash.Sum64()
}
