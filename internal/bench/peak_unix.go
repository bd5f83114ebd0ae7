//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
)

// printPeak prints the most memory that a command, or any child of it, held.
func printPeak(command []string) {
	cmd := exec.Command(command[0], command[1:]...)
	check(cmd.Run())
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024 // macOS gives Maxrss in bytes, not kilobytes
	}
	fmt.Printf("%5.1f MB\n", peak)
}
