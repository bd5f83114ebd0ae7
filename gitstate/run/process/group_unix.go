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

// sharedDaemon matches the command lines of daemons that are never ended, such as gpg-agent.
// They serve all of a user's programs, and run none of a project's code.
var sharedDaemon = lazyregexp.New(`^(?:\S*/)?(?:(?:gpg-agent|keyboxd|dirmngr) |ssh: .*\[mux\]|adb .*fork-server|watchman .*--foreground|catatonit -P)`)

// A group is a command with all that it has started.
type group struct {
	tag ownerTag
	// leader is the id of the command's process, process group and session. It is 0 in a
	// search for the processes of a killed Supervisor.
	leader  int
	started time.Time
	// seen are the processes found so far. On macOS, some cannot be found again once their parent has died.
	seen []int
	// release is called once the group has ended.
	release func()
}

// startProgram starts a command that ends if the run is killed.
func (s *Supervisor) startProgram(cmd *exec.Cmd) (*group, error) {
	g, err := s.startGroup(cmd)
	if err != nil {
		return nil, err
	}
	g.release = s.watchdog.watch(g.leader)
	return g, nil
}

// startSurvivor starts a command that goes on if the run is killed. The command inherits the open lock file, so
// the next run's Supervisor waits for it to end.
func (s *Supervisor) startSurvivor(cmd *exec.Cmd) (*group, error) {
	cmd.ExtraFiles = append(cmd.ExtraFiles, s.lock)
	return s.startGroup(cmd)
}

func (s *Supervisor) startGroup(cmd *exec.Cmd) (*group, error) {
	tag := ownerTag{s.id, s.started.Add(1)}
	started := time.Now()
	cmd.Env = append(cmd.Environ(), tag.variable())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := startTagged(cmd, tag); err != nil {
		return nil, err
	}
	return &group{tag: tag, leader: cmd.Process.Pid, started: started, release: func() {}}, nil
}

func endTagged(tag ownerTag) { (&group{tag: tag}).end() }

// members lists the living processes, without shared daemons and what those have started.
func (g *group) members() []int {
	ours, _ := unix.Getsid(0)
	g.seen = slices.DeleteFunc(g.find(), func(pid int) bool {
		session, err := unix.Getsid(pid)
		if err != nil {
			return true // the process has just ended
		}
		return session == ours || session != g.leader && sharedDaemon().MatchString(commandLine(session))
	})
	return g.seen
}

// signal signals each of the group's processes exactly once: many programs skip their cleanup at a second signal.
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

// interrupt sends a Ctrl-C, and reports whether it could.
func (g *group) interrupt() bool {
	g.members() // note the descendants while their parents are alive
	return syscall.Kill(-g.leader, syscall.SIGINT) == nil
}

// end sends SIGTERM, and SIGKILL to whatever is left after the grace period. Processes that
// start in between, such as "docker compose down" in a trap, get no SIGTERM.
func (g *group) end() {
	members := g.membersTwice()
	g.signal(syscall.SIGTERM, members)
	g.signal(syscall.SIGCONT, members) // a stopped process could not act on SIGTERM
	if len(members) > 0 {
		poll(grace, func() bool { return len(g.membersTwice()) == 0 })
	}
	poll(grace, func() bool {
		members := g.members()
		g.signal(syscall.SIGKILL, members)
		return len(members) == 0
	})
}

// membersTwice lists the group's processes twice, since one listing can miss a daemon as it forks and exits.
func (g *group) membersTwice() []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.members(), g.members()))))
}

// tryLock locks the file if it is free. The lock lasts while any process that inherited the file has it open.
func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// supervisorID hashes the lock file's content and inode. The inode keeps a run in a copy of the repository from
// taking the original's processes for those of a killed run.
func supervisorID(lock *os.File, seed string) uint64 {
	var stat unix.Stat_t
	_ = unix.Fstat(int(lock.Fd()), &stat)
	hash := fnv.New64a()
	fmt.Fprint(hash, stat.Ino, seed)
	return hash.Sum64()
}
