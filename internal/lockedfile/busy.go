package lockedfile

import (
	"path/filepath"
	"slices"
)

// Busy reports whether a living process holds a turn or waits for one.
func (q Queue) Busy() bool {
	tickets, _ := q.list(ticketPrefix)
	return slices.ContainsFunc(tickets, func(name string) bool { return isHeld(filepath.Join(q.Dir, name)) })
}
