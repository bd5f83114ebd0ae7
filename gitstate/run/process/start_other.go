//go:build unix && !linux

package process

import "os/exec"

// startTagged is a plain start outside Linux, where only the environment carries the tag.
func startTagged(cmd *exec.Cmd, _ ownerTag) error { return cmd.Start() }

func startUntagged(cmd *exec.Cmd) error { return cmd.Start() }
