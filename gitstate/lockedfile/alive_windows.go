package lockedfile

import "os"

func isAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err == nil {
		_ = process.Release()
	}
	return err == nil || os.IsPermission(err)
}
