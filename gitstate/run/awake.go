package run

import (
	"context"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/gsd-state/gsd-state/gitstate/run/process"
)

// wakers keep the machine from sleeping while the command that they are given runs.
var wakers = [][]string{
	{"caffeinate", "-i"},
	{"systemd-inhibit", "--what=idle:sleep", "--who=gsd-state", "--why=A run is at work"},
}

// stayAwake keeps the machine awake, where it has a program for that, until the
// function that it returns is called. A run works the same if that program fails.
func (r *run) stayAwake(ctx context.Context) (release func()) {
	for _, waker := range wakers {
		if _, err := exec.LookPath(waker[0]); err != nil {
			continue
		}
		command := process.Command{Args: append(waker, "sleep", strconv.Itoa(int(r.For.Seconds())+1)), Log: filepath.Join(r.journal.Dir, "awake.txt")}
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
