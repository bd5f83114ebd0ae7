//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript reads lines, each of which lists the process groups that are running. Its input ends when the run
// dies, even by SIGKILL, and it then ends the groups on the last line. TERM comes first, so that git removes its
// lock files. "echo >&3" writes to the Supervisor's lock file, to record the time.
const watchdogScript = `trap '' TERM INT HUP; groups=
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
kill -s TERM -- $groups; kill -s CONT -- $groups; echo >&3; sleep 1; kill -s KILL -- $groups`

// A watchdog is a shell that ends the run's programs if the run is killed.
type watchdog struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	mu     sync.Mutex
	groups map[int]bool
}

func startWatchdog(lock *os.File) (*watchdog, error) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript)
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.ExtraFiles = []*os.File{lock}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &watchdog{cmd: cmd, input: input, groups: map[int]bool{}}, startUntagged(cmd)
}

// watch puts a process group on the watchdog's list until forget is called.
func (w *watchdog) watch(group int) (forget func()) {
	w.update(func() { w.groups[group] = true })
	return func() { w.update(func() { delete(w.groups, group) }) }
}

func (w *watchdog) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	var line []byte
	for group := range w.groups {
		line = fmt.Appendf(line, "-%d ", group)
	}
	// Ignore the error: if the watchdog is dead and the run is killed too, the next run ends the programs.
	_, _ = w.input.Write(append(line, '\n'))
}

func (w *watchdog) stop() {
	_ = w.input.Close()
	_ = w.cmd.Wait()
}
