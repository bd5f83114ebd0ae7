//go:build unix && !linux && !darwin

package process

import "syscall"

// find returns only the command's own pid while its process group exists: this system cannot list processes.
func (g *group) find() []int {
	if g.leader == 0 || syscall.Kill(-g.leader, 0) != nil {
		return nil
	}
	return []int{g.leader}
}

func commandLine(int) string { return "" }
