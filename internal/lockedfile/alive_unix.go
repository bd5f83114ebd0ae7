//go:build unix

package lockedfile

import (
	"errors"
	"syscall"
)

func isAlive(pid int) bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
