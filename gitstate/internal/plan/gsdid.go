package plan

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// pattern compiles a regular expression on first use, so that hooks start quickly.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// CutNumber reads the plain number that text starts with, such as 02.1, if any.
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

func startsWithLetter(text string) bool {
	return text != "" && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z'
}

// cutLetter cuts off a letter that stands alone, as in 3A or 01b.
func cutLetter(text string) (letter, rest string) {
	if startsWithLetter(text) && !startsWithLetter(text[1:]) {
		if digits, _ := cutDigits(text[1:]); digits == "" {
			return text[:1], text[1:]
		}
	}
	return "", text
}

// cutToken reads a phase's number with its letters: 02.1, 3A, 3A.1 or B7.
func cutToken(text string) (n Number, rest string) {
	const maxLetters = 3
	letters := 0
	for letters < maxLetters && startsWithLetter(text[letters:]) {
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

// cutPrefixed reads the rest of a number that starts with its milestone's: the
// -01 of 2-01. Without one it returns "".
func cutPrefixed(milestone Number, text string) (n Number, rest string) {
	const longestMilestone = 3 // a year is none
	text, dashed := strings.CutPrefix(text, "-")
	digits, _ := cutDigits(text)
	if !dashed || len(digits) != 2 || len(milestone) > longestMilestone || !milestone.isWhole() {
		return "", ""
	}
	n, rest = cutToken(text)
	if startsWithLetter(rest) {
		return "", ""
	}
	return milestone + "-" + Number(n.padded()), rest
}

// projectCode matches the CK- of CK-2, and the [CK.02] or CK.02- of a bracketed id.
var projectCode = pattern(`^(?:\[([A-Z][A-Z0-9_]*\.\d+)\] *|([A-Z][A-Z0-9_]*(?:\.\d+)?)-)\d`)

func cutCode(text string) (code, rest string) {
	if text == "" || text[0] != '[' && !startsWithLetter(text) {
		return "", text
	}
	match := projectCode().FindStringSubmatch(text)
	if match == nil {
		return "", text
	}
	return match[1] + match[2], text[len(match[0])-1:]
}

// CutPhase reads the phase that text starts with, in any of GSD's forms.
func CutPhase(text string) (n Number, rest string) {
	_, rest = cutCode(text)
	n, rest = cutToken(rest)
	if n == "" {
		return "", text
	}
	if prefixed, after := cutPrefixed(n, rest); prefixed != "" {
		return prefixed, after
	}
	return n, rest
}

func (n Number) isWhole() bool {
	digits, rest := cutDigits(string(n))
	return digits != "" && rest == ""
}

// leading returns the digits that the number starts with.
func (n Number) leading() string {
	digits, _ := cutDigits(string(n))
	return digits
}

// isBacklog reports whether the phase is one of GSD's parked ideas, 999.x.
func (n Number) isBacklog() bool { return n.leading() == "999" }

func (n Number) padded() string {
	if len(n.leading()) == 1 {
		return "0" + string(n)
	}
	return string(n)
}

// numberedID spells a plan's id as GSD does. The suffix is the letter of
// 02-01a, or the name of a plan with no number.
func numberedID(phase, number Number, suffix string) ID {
	return ID{phase, strings.TrimSuffix(phase.padded()+"-"+number.padded()+suffix, "-")}
}

// ParseID reads "02-01", or the name of that plan's file.
func ParseID(text string) (ID, bool) {
	id, rest, ok := cutID(text)
	return id, ok && !strings.Contains(text, "/") && (rest == "" || rest[0] == '-' && strings.HasSuffix(strings.TrimSuffix(strings.ToUpper(rest), ".MD"), "-PLAN"))
}

func cutID(text string) (id ID, rest string, ok bool) {
	phase, rest := cutToken(text)
	if phase == "" {
		return ID{}, text, false
	}
	if prefixed, after := cutPrefixed(phase, rest); prefixed != "" && startsWithPlanNumber(after) {
		phase, rest = prefixed, after
	}
	// W3-1 is more likely some other kind of task than a plan of phase W3.
	if startsWithLetter(text) && !startsWithPlanNumber(rest) {
		return ID{}, text, false
	}
	number, letter, rest := cutPlanNumber(rest)
	return numberedID(phase, number, letter), rest, number != ""
}

// startsWithPlanNumber reports whether text starts with a dash and two digits.
func startsWithPlanNumber(text string) bool {
	digits, _ := cutDigits(strings.TrimPrefix(text, "-"))
	return len(digits) == 2 && text[0] == '-'
}

// cutPlanNumber reads the -01a that follows a phase in a plan's id.
func cutPlanNumber(text string) (number Number, letter, rest string) {
	rest, dashed := strings.CutPrefix(text, "-")
	number, rest = CutNumber(rest)
	if !dashed || number == "" {
		return "", "", text
	}
	letter, rest = cutLetter(rest)
	return number, strings.ToLower(letter), rest
}
