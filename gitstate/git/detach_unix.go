//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// detached puts a git process that takes a lock file in a process group of its
// own. Killing our group then cannot stop it between locking and unlocking.
func detached(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}
