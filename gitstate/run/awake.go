package run

import (
	"context"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/gsd-state/gsd-state/gitstate/run/process"
)

// keepAwakeCommands keep the machine from sleeping for as long as the command after them runs.
var keepAwakeCommands = [][]string{
	{"caffeinate", "-i"},
	{"systemd-inhibit", "--what=idle:sleep", "--who=gsd-state", "--why=A run is at work"},
}

// stayAwake keeps the machine awake, where it has a program for that, until the
// function that it returns is called. A run works the same if that program fails.
func (r *run) stayAwake(ctx context.Context) (allowSleep func()) {
	for _, prefix := range keepAwakeCommands {
		if _, err := exec.LookPath(prefix[0]); err != nil {
			continue
		}
		command := process.Command{Args: append(prefix, "sleep", strconv.Itoa(int(r.For.Seconds())+1)), Log: filepath.Join(r.journal.Dir, "awake.txt")}
		ctx, cancel := context.WithCancel(ctx)
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			_, _ = r.processes.Run(ctx, command)
		}()
		return func() {
			cancel()
			<-ended
		}
	}
	return func() {}
}
