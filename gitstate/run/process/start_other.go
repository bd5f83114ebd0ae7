//go:build unix && !linux

package process

import "os/exec"

// startMarked adds nothing here: the variable is the only mark.
func startMarked(cmd *exec.Cmd, _ mark) error { return cmd.Start() }

func startUnmarked(cmd *exec.Cmd) error { return cmd.Start() }
