package plan

import (
	"cmp"
	"strings"
)

// A Number is a phase's number without leading zeros, such as "2" or "2.10".
// The empty Number is no phase.
type Number string

// CutNumber reads the number that text starts with, if any.
func CutNumber(text string) (n Number, rest string) {
	var parts []string
	for rest = text; ; {
		digits, after := cutDigits(strings.TrimPrefix(rest, "."))
		if digits == "" || (len(parts) > 0) != strings.HasPrefix(rest, ".") {
			return Number(strings.Join(parts, ".")), rest
		}
		parts, rest = append(parts, cmp.Or(strings.TrimLeft(digits, "0"), "0")), after
	}
}

func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && '0' <= text[end] && text[end] <= '9' {
		end++
	}
	return text[:end], text[end:]
}

// Compare orders numbers part by part: 2, 2.1, 2.9, 2.10, 3.
func (n Number) Compare(other Number) int {
	for a, b := string(n), string(other); a != b; {
		var x, y string
		x, a, _ = strings.Cut(a, ".")
		y, b, _ = strings.Cut(b, ".")
		if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return 0
}

// isBacklog reports whether the phase is one of GSD's parked ideas, 999.x.
func (n Number) isBacklog() bool { return n == "999" || strings.HasPrefix(string(n), "999.") }

func (n Number) padded() string {
	if whole, _, _ := strings.Cut(string(n), "."); len(whole) == 1 {
		return "0" + string(n)
	}
	return string(n)
}

// An ID names a plan. IDs that are spelled differently, as 2-1 and 02-01 are,
// are equal.
type ID struct {
	Phase Number

	number Number
	suffix string // the letter of 02-01a, or the name of a plan with no number
}

// String returns the ID as GSD writes it.
func (id ID) String() string {
	return strings.TrimSuffix(id.Phase.padded()+"-"+id.number.padded()+id.suffix, "-")
}

func (id ID) compare(other ID) int {
	return cmp.Or(id.Phase.Compare(other.Phase), id.number.Compare(other.number), strings.Compare(id.suffix, other.suffix))
}

// ParseID reads "02-01", or the name of that plan's file.
func ParseID(text string) (ID, bool) {
	id, rest, ok := cutID(text)
	return id, ok && (rest == "" || rest[0] == '-' && strings.HasSuffix(strings.TrimSuffix(strings.ToUpper(rest), ".MD"), "-PLAN"))
}

func cutID(text string) (id ID, rest string, ok bool) {
	id.Phase, rest = CutNumber(text)
	if rest, ok = strings.CutPrefix(rest, "-"); !ok || id.Phase == "" {
		return ID{}, text, false
	}
	id.number, rest = CutNumber(rest)
	if startsWithLetter(rest) && !startsWithLetter(rest[1:]) {
		id.suffix, rest = strings.ToLower(rest[:1]), rest[1:]
	}
	return id, rest, id.number != ""
}

// TaskKey returns a form of a task's id in which equal ids are the same text.
func TaskKey(task string) string {
	if id, ok := ParseID(task); ok {
		return id.String()
	}
	return strings.ToLower(task)
}

func startsWithLetter(text string) bool {
	return text != "" && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z'
}
