//go:build unix && !linux && !darwin

package process

import "syscall"

// find returns the leader while its process group exists, since processes cannot be listed on this system.
func (g *group) find() []int {
	if g.leader == 0 || syscall.Kill(-g.leader, 0) != nil {
		return nil
	}
	return []int{g.leader}
}

func commandLine(int) string { return "" }
