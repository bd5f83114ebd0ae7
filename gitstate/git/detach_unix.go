//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// detach puts a git process that takes a lock file in a process group of its
// own. Killing our group then cannot stop it between locking and unlocking.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}
