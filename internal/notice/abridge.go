package notice

import (
	"fmt"
	"strings"
)

// Few is how many names a line has room for.
const Few = 5

// Abridge joins the first of some names, and counts the rest.
func Abridge(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
