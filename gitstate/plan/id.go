package plan

import (
	"cmp"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Number names a phase: "2", "2.10" or "3A" in GSD, or the name of a task list. Each phase has
// one spelling, so 02 and 2 are both "2". The empty Number is no phase.
type Number string

// Compare orders numbers as people do: 2, 2.1, 2.9, 2.10, 2A, 3.
func (n Number) Compare(other Number) int { return CompareNaturally(string(n), string(other)) }

// An ID names a plan: "02-01" in GSD, or "001-auth/T012" in a task list. Each plan has one
// spelling, so IDs can be compared with ==.
type ID struct {
	Phase Number
	Text  string
}

// String returns the ID as people write it.
func (id ID) String() string { return id.Text }

// Short returns the id of a box without the name of its list: T012 for 001-auth/T012.
func (id ID) Short() string { return strings.TrimPrefix(id.Text, string(id.Phase)+"/") }

// CompareNaturally orders runs of digits by their value, and the rest by byte.
func CompareNaturally(a, b string) int {
	for a != "" && b != "" {
		x, restA := CutDigits(a)
		y, restB := CutDigits(b)
		if x == "" || y == "" {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b = a[1:], b[1:]
			continue
		}
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return len(a) - len(b)
}

// TaskKey returns a task's id in a form that can be compared: "2-1" and "02-01" have the same key,
// as do "T1" and "t1".
func TaskKey(task string) string {
	if id, ok := ParseID(task); ok {
		return id.String()
	}
	return strings.ToLower(task)
}

// IDs returns the ids of plans as text. It is never nil.
func IDs(plans []Plan) []string {
	return seq.Map(plans, func(p Plan) string { return p.ID.Text })
}
