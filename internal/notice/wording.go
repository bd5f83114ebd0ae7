package notice

import (
	"fmt"
	"strings"
)

// Few is the usual number of names to list before "and 3 more": about as many as fit on a line.
const Few = 5

// Abridge lists at most so many names, and counts the rest: "a, b and 3 more".
func Abridge(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Counted returns "1 step" or "2 steps".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
