//go:build unix && !linux

package process

import "os/exec"

// startTagged just starts the command. Outside Linux its ownerTag is only in its environment.
func startTagged(cmd *exec.Cmd, _ ownerTag) error { return cmd.Start() }

func startUntagged(cmd *exec.Cmd) error { return cmd.Start() }
