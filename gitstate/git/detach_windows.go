package git

import (
	"os/exec"
	"syscall"
)

// detached keeps Ctrl-C from a git process that takes a lock file.
func detached(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return cmd
}
