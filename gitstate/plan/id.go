package plan

import (
	"cmp"
	"strings"
)

// A Number names a phase, in the one spelling that its Format gives it: "2",
// "2.10" or "3A" in GSD's. The empty Number is no phase.
type Number string

// Compare orders numbers as people do: 2, 2.1, 2.9, 2.10, 2A, 3.
func (n Number) Compare(other Number) int { return CompareNaturally(string(n), string(other)) }

// An ID names a plan. Only its Format knows what the text means, and gives
// each plan one spelling, so that IDs can be compared with ==.
type ID struct {
	Phase Number
	Text  string
}

// String returns the ID as people write it.
func (id ID) String() string { return id.Text }

// Short returns the id of a box without its list.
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

// TaskKey returns a form of a task's id in which equal ids are the same text.
func TaskKey(task string) string {
	if id, ok := ParseID(task); ok {
		return id.String()
	}
	return strings.ToLower(task)
}

// IDs returns the ids of plans as text. It is never nil.
func IDs(plans []Plan) []string {
	ids := make([]string, len(plans))
	for i, p := range plans {
		ids[i] = p.ID.String()
	}
	return ids
}
