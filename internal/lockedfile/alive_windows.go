package lockedfile

import (
	"os"
	"syscall"
)

// isAlive waits on the process for no time at all. To open it proves nothing:
// one that has exited can be opened for as long as anyone holds a handle to it.
func isAlive(pid int) bool {
	process, err := syscall.OpenProcess(syscall.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return os.IsPermission(err)
	}
	defer func() { _ = syscall.CloseHandle(process) }()
	event, err := syscall.WaitForSingleObject(process, 0)
	return err != nil || event != syscall.WAIT_OBJECT_0
}
