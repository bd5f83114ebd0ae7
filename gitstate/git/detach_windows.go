package git

import (
	"os/exec"
	"syscall"
)

// detach keeps Ctrl-C from a git process that takes a lock file.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
