package process

import (
	"bytes"
	"fmt"
)

// A mark is inherited by all that a command starts, and so finds the processes
// that have left its session and lost their parent.
type mark struct {
	supervisor uint64
	// command counts from 1. In a search, 0 stands for all of the Supervisor's.
	command uint64
}

// variable is the mark in an environment. Its name is the Supervisor's own,
// so that a run inside a run adds a mark and replaces none.
func (m mark) variable() string {
	name := fmt.Sprintf("GSD_PROCESS_%X=", m.supervisor)
	if m.command == 0 {
		return name
	}
	return fmt.Sprintf("%s%d.", name, m.command)
}

func (m mark) isIn(environ []byte) bool { return bytes.Contains(environ, []byte(m.variable())) }
