package git

import (
	"os/exec"
	"syscall"
)

// detach puts git in its own process group, so that Ctrl-C cannot stop it while it holds a lock file.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
