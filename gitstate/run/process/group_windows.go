package process

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A group is a command with all that it has started, as a job object.
type group struct {
	job    windows.Handle
	leader *os.Process
}

// startProgram starts a command that ends if the run is killed, and has a hidden console of its own.
func (s *Supervisor) startProgram(cmd *exec.Cmd) (*group, error) {
	return startGroup(cmd, windows.CREATE_NO_WINDOW, windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
}

// startSurvivor starts a command that goes on if the run is killed.
func (s *Supervisor) startSurvivor(cmd *exec.Cmd) (*group, error) { return startGroup(cmd, 0, 0) }

func startGroup(cmd *exec.Cmd, creationFlags, limitFlags uint32) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = limitFlags
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | creationFlags}
	if err := cmd.Start(); err != nil {
		g.release()
		return nil, err
	}
	g.leader = cmd.Process
	// This fails for a process that has ended already.
	_ = cmd.Process.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return g, nil
}

func (g *group) interrupt() bool { return false }

func (g *group) end() {
	_ = windows.TerminateJobObject(g.job, 1)
	_ = g.leader.Kill()
}

func (g *group) release() { _ = windows.CloseHandle(g.job) }

// Windows itself ends a run's programs when the run dies, so it needs no watchdog, tags or lock.
type watchdog struct{}

func startWatchdog(*os.File) (*watchdog, error) { return &watchdog{}, nil }
func (*watchdog) stop()                         {}
func endTagged(ownerTag)                        {}
func supervisorID(*os.File, string) uint64      { return 0 }
func tryLock(*os.File) bool                     { return true }
