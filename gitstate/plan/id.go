package plan

import (
	"cmp"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Number names a phase: "2", "2.10" or "3A" in GSD, or the name of a task list. It is normalised, so 02 and 2
// are both "2". The empty Number is no phase.
type Number string

// Compare orders numbers as people do: 2, 2.1, 2.9, 2.10, 2A, 3.
func (n Number) Compare(other Number) int { return CompareNaturally(string(n), string(other)) }

// An ID names a plan: "02-01" in GSD, or "001-auth/T012" in a task list. It is normalised, so IDs can be compared
// with ==.
type ID struct {
	Phase Number
	Text  string
}

// String returns the ID as people write it.
func (id ID) String() string { return id.Text }

// Short returns the id of a box without the name of its list: T012 for 001-auth/T012.
func (id ID) Short() string { return strings.TrimPrefix(id.Text, string(id.Phase)+"/") }

// CompareNaturally compares strings so that "a2" sorts before "a10": digits by their value, the rest by byte.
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

// The functions below read GSD's notation for phases and plans, which STATE.md, trailers and wave
// files use too.

// CutNumber reads the digits and dots that text starts with, and drops leading zeros: "02.1-name"
// gives "2.1" and "-name".
func CutNumber(text string) (n Number, rest string) {
	var parts []string
	for rest = text; ; {
		digits, after := CutDigits(strings.TrimPrefix(rest, "."))
		if digits == "" || (len(parts) > 0) != strings.HasPrefix(rest, ".") {
			return Number(strings.Join(parts, ".")), rest
		}
		parts = append(parts, cmp.Or(strings.TrimLeft(digits, "0"), "0"))
		rest = after
	}
}

// CutDigits cuts off the digits that text starts with.
func CutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && '0' <= text[end] && text[end] <= '9' {
		end++
	}
	return text[:end], text[end:]
}

// StartsWithLetter reports whether text starts with an ASCII letter.
func StartsWithLetter(text string) bool {
	return text != "" && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z'
}

// cutLetter cuts off a leading letter that no letter or digit follows, such as the A that is left of 3A.
func cutLetter(text string) (letter, rest string) {
	if StartsWithLetter(text) && !StartsWithLetter(text[1:]) {
		if digits, _ := CutDigits(text[1:]); digits == "" {
			return text[:1], text[1:]
		}
	}
	return "", text
}

// CutToken reads a phase's number that may have letters, such as 02.1, 3A, 3A.1 or B7.
func CutToken(text string) (n Number, rest string) {
	const maxLetters = 3
	letters := 0
	for letters < maxLetters && StartsWithLetter(text[letters:]) {
		letters++
	}
	n, rest = CutNumber(text[letters:])
	if n == "" {
		return "", text
	}
	letter, rest := cutLetter(rest)
	n = Number(strings.ToUpper(text[:letters])) + n + Number(strings.ToUpper(letter))
	if decimals, after := CutNumber(strings.TrimPrefix(rest, ".")); decimals != "" && rest[0] == '.' {
		return n + "." + decimals, after
	}
	return n, rest
}

// CutPrefixed reads the second half of a phase number such as 2-01, GSD's form for the first phase of milestone 2.
// Given milestone 2 and text "-01" it returns 2-01, or "" if text does not start with a dash and two digits.
func CutPrefixed(milestone Number, text string) (n Number, rest string) {
	const longestMilestone = 3 // so that 2026-01 is not read as a phase
	text, dashed := strings.CutPrefix(text, "-")
	digits, _ := CutDigits(text)
	if !dashed || len(digits) != 2 || len(milestone) > longestMilestone || !milestone.IsWhole() {
		return "", ""
	}
	n, rest = CutToken(text)
	if StartsWithLetter(rest) {
		return "", ""
	}
	return milestone + "-" + Number(n.Padded()), rest
}

// projectCode matches the project's abbreviation before a GSD phase number: the CK- of CK-2, or the forms [CK.02]
// and CK.02-.
var projectCode = lazyregexp.New(`^(?:\[([A-Z][A-Z0-9_]*\.\d+)\] *|([A-Z][A-Z0-9_]*(?:\.\d+)?)-)\d`)

// CutCode cuts off the project code that GSD can put before a phase's number, such as the CK of
// CK-2.
func CutCode(text string) (code, rest string) {
	if text == "" || text[0] != '[' && !StartsWithLetter(text) {
		return "", text
	}
	match := projectCode().FindStringSubmatch(text)
	if match == nil {
		return "", text
	}
	return match[1] + match[2], text[len(match[0])-1:]
}

// CutPhase reads the phase number that text starts with, in any of GSD's forms: 02.1, 3A, CK-2 or 2-01.
func CutPhase(text string) (n Number, rest string) {
	_, rest = CutCode(text)
	n, rest = CutToken(rest)
	if n == "" {
		return "", text
	}
	if prefixed, after := CutPrefixed(n, rest); prefixed != "" {
		return prefixed, after
	}
	return n, rest
}

// IsWhole reports whether the number is digits alone.
func (n Number) IsWhole() bool {
	digits, rest := CutDigits(string(n))
	return digits != "" && rest == ""
}

// Leading returns the digits that the number starts with.
func (n Number) Leading() string {
	digits, _ := CutDigits(string(n))
	return digits
}

// IsBacklog reports whether the phase is one of GSD's parked ideas, 999.x.
func (n Number) IsBacklog() bool { return n.Leading() == "999" }

// Padded returns the number as it is written in file names, with two digits before the dot: 02.1.
func (n Number) Padded() string {
	if len(n.Leading()) == 1 {
		return "0" + string(n)
	}
	return string(n)
}

// NumberedID builds a GSD plan id: phase 2 and number 1 give 02-01. The suffix is the letter of 02-01a, or the
// name of a plan with no number.
func NumberedID(phase, number Number, suffix string) ID {
	return ID{phase, strings.TrimSuffix(phase.Padded()+"-"+number.Padded()+suffix, "-")}
}

// ParseID reads "02-01", or the name of that plan's file.
func ParseID(text string) (ID, bool) {
	id, rest, ok := CutID(text)
	isFileName := strings.HasPrefix(rest, "-") && strings.HasSuffix(strings.TrimSuffix(strings.ToUpper(rest), ".MD"), "-PLAN")
	return id, ok && !strings.Contains(text, "/") && (rest == "" || isFileName)
}

// CutID reads the plan's id that text starts with.
func CutID(text string) (id ID, rest string, ok bool) {
	phase, rest := CutToken(text)
	if phase == "" {
		return ID{}, text, false
	}
	if prefixed, after := CutPrefixed(phase, rest); prefixed != "" && startsWithPlanNumber(after) {
		phase, rest = prefixed, after
	}
	// After a phase that starts with a letter, the plan needs two digits: W3-01 is a plan, but W3-1 is likely not.
	if StartsWithLetter(text) && !startsWithPlanNumber(rest) {
		return ID{}, text, false
	}
	number, letter, rest := CutPlanNumber(rest)
	return NumberedID(phase, number, letter), rest, number != ""
}

// startsWithPlanNumber reports whether text starts with a dash and two digits.
func startsWithPlanNumber(text string) bool {
	digits, _ := CutDigits(strings.TrimPrefix(text, "-"))
	return len(digits) == 2 && text[0] == '-'
}

// CutPlanNumber reads the -01a that follows a phase in a plan's id.
func CutPlanNumber(text string) (number Number, letter, rest string) {
	rest, dashed := strings.CutPrefix(text, "-")
	number, rest = CutNumber(rest)
	if !dashed || number == "" {
		return "", "", text
	}
	letter, rest = cutLetter(rest)
	return number, strings.ToLower(letter), rest
}

// Dependency parses one entry of p.DependsOn into a plan's id. It accepts "02-01", "02-01-PLAN.md", or "01" for a
// plan of p's own phase.
func (p Plan) Dependency(entry string) (ID, bool) {
	if label, rest, _ := strings.Cut(entry, " "); rest != "" && strings.EqualFold(label, "plan") {
		entry = rest
	}
	_, plain := CutCode(entry)
	for _, text := range []string{entry, plain} {
		if id, _, ok := CutID(text); ok && (text == plain || id.Phase == p.ID.Phase) {
			return id, true
		}
	}
	n, rest := CutNumber(entry)
	return NumberedID(p.ID.Phase, n, ""), n != "" && rest == ""
}
