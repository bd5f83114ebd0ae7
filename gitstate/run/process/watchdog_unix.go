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

// watchdogScript reads lines that list process groups. Its input ends only when we die,
// even by SIGKILL, and then it ends the last line's. TERM comes first, so that git
// removes its lock files. It writes to the Supervisor's lock, whose date then tells when.
const watchdogScript = `trap '' TERM INT HUP; groups=
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
kill -s TERM -- $groups; kill -s CONT -- $groups; echo >&3; sleep 1; kill -s KILL -- $groups`

// A watchdog ends the programs if we are killed.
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
	return &watchdog{cmd: cmd, input: input, groups: map[int]bool{}}, startUnmarked(cmd)
}

// watch has a process group watched until forget is called.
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
	// If the watchdog was killed, its work falls to the next Supervisor.
	_, _ = w.input.Write(append(line, '\n'))
}

func (w *watchdog) stop() {
	_ = w.input.Close()
	_ = w.cmd.Wait()
}
