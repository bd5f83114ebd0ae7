package lockedfile

import (
	"os"
	"syscall"
)

// isAlive reports whether a process is running. Being able to open it is no proof, since an
// exited process can be opened while anyone holds a handle to it. So it also polls for the
// exit.
func isAlive(pid int) bool {
	process, err := syscall.OpenProcess(syscall.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return os.IsPermission(err)
	}
	defer func() { _ = syscall.CloseHandle(process) }()
	event, err := syscall.WaitForSingleObject(process, 0)
	return err != nil || event != syscall.WAIT_OBJECT_0
}
