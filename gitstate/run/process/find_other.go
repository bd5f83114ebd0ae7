//go:build unix && !linux && !darwin

package process

import "syscall"

// find cannot list processes here, so the leader stands for its process group.
func (g *group) find() []int {
	if g.leader == 0 || syscall.Kill(-g.leader, 0) != nil {
		return nil
	}
	return []int{g.leader}
}

func commandLine(int) string { return "" }
