package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// A group is a program with all that it has started. Windows can find those
// only while the program lives, and does not end them if we are killed.
type group struct {
	member *os.Process
	living bool
}

func (s *Supervisor) startGroup(cmd *exec.Cmd) (*group, error) {
	s.Shield(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{member: cmd.Process}, nil
}

func (g *group) addStrays() { g.living = true }

func (g *group) interrupt() bool { return false }

func (g *group) terminate() {
	if g.living {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(g.member.Pid)).Run()
	}
}

func (g *group) kill() { _ = g.member.Kill() }

// Shield keeps a Ctrl-C from a command.
func (s *Supervisor) Shield(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func tryLock(*os.File) bool { return true }
