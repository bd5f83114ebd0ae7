//go:build unix

package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// watchdog leads each process group. Its input ends only when we die, even by
// SIGKILL, and then it ends the group. TERM comes first, so that git removes
// its lock files. It writes to the Supervisor's lock, whose date then tells when.
const watchdog = `trap '' TERM INT HUP TTIN TTOU; read -r _; kill -TERM 0; kill -CONT 0; echo >&3; sleep 1; kill -KILL 0`

// A group is a program with all that it has started.
type group struct {
	// leader is reaped last, so the group's id cannot pass to a stranger.
	leader *exec.Cmd
	member int
	// strays are the other groups that its descendants are in.
	strays []int
}

func (s *Supervisor) startGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{leader: exec.Command("/bin/sh", "-c", watchdog)}
	g.leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	g.leader.ExtraFiles = []*os.File{s.lock}
	if _, err := g.leader.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.leader.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	g.member = cmd.Process.Pid
	return g, nil
}

// addStrays finds the groups of the program's descendants, since agents give the
// commands that they run a group of their own. Only Linux lists them.
func (g *group) addStrays() {
	children := childrenByParent()
	ours, _ := syscall.Getpgid(0)
	for pids := []int{g.member}; len(pids) > 0; pids = pids[1:] {
		id, err := syscall.Getpgid(pids[0])
		if err == nil && id > 1 && id != g.leader.Process.Pid && id != ours && !slices.Contains(g.strays, id) {
			g.strays = append(g.strays, id)
		}
		pids = append(pids, children[pids[0]]...)
		delete(children, pids[0])
	}
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	files, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, file := range files {
		status, _ := os.ReadFile(file)
		_, ids, _ := strings.Cut(string(status), "\nPid:")
		var pid, parent int
		if _, err := fmt.Sscanf(ids, "%d\nPPid:%d", &pid, &parent); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}

func (g *group) signal(signal syscall.Signal) {
	for _, id := range append(g.strays, g.leader.Process.Pid) {
		_ = syscall.Kill(-id, signal)
	}
}

func (g *group) interrupt() bool { return syscall.Kill(-g.leader.Process.Pid, syscall.SIGINT) == nil }

func (g *group) terminate() {
	g.signal(syscall.SIGTERM)
	g.signal(syscall.SIGCONT) // one that has read from the terminal is stopped
}

func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	_ = g.leader.Wait()
}

// Shield lets a short command that must not be cut off, such as git moving a
// branch, run to its end through a Ctrl-C or our death. The next Supervisor
// waits for it.
func (s *Supervisor) Shield(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.ExtraFiles = []*os.File{s.lock}
}

// tryLock takes a lock that lasts while any process has this open file.
func tryLock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
