package process

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// zombie is the state of a process that has exited but was not reaped: SZOMB in <sys/proc.h>.
const zombie = 5

// find lists the living processes that have the group's ownerTag or session id, and their descendants.
func (g *group) find() []int {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	var found []int
	children := map[int][]int{}
	for _, p := range all {
		pid, parent := int(p.Proc.P_pid), int(p.Eproc.Ppid)
		switch {
		case p.Proc.P_stat == zombie:
		case g.has(pid, p.Proc.P_starttime):
			found = append(found, pid)
		default:
			children[parent] = append(children[parent], pid)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// has reports whether a process is in the group. It reads the environment only of
// processes that started after the group did, since a desktop has hundreds of others.
func (g *group) has(pid int, started unix.Timeval) bool {
	if started.Sec < g.started.Unix() {
		return false
	}
	if session, _ := unix.Getsid(pid); g.leader != 0 && session == g.leader {
		return true
	}
	return slices.Contains(g.seen, pid) || g.tag.isIn(procArgs(pid))
}

// procArgs returns the number of arguments in four bytes, and then the
// program's path, its arguments and its environment, with NUL bytes between.
func procArgs(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}

func commandLine(pid int) string {
	data := procArgs(pid)
	if len(data) < 4 {
		return ""
	}
	_, rest, _ := bytes.Cut(data[4:], []byte{0})
	words := bytes.Split(bytes.TrimLeft(rest, "\x00"), []byte{0})
	count := min(int(binary.NativeEndian.Uint32(data)), len(words))
	return string(bytes.Join(words[:count], []byte(" ")))
}
