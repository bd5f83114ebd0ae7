package plan

import (
	"strings"
)

// A kind is what a planning file is, going by its name.
type kind string

const (
	planFile         kind = "PLAN"
	summaryFile      kind = "SUMMARY"
	verificationFile kind = "VERIFICATION"
)

// classify returns a file's kind, or "", and the stem that ties a summary to
// its plan: that of 02-01-PLAN.md and of 02-PLAN-01.md is "02-01-".
func classify(name string) (k kind, stem string) {
	upper, ok := strings.CutSuffix(strings.ToUpper(name), ".MD")
	if !ok {
		return "", ""
	}
	number := ""
	if dash := strings.LastIndexByte(upper, '-'); dash >= 0 {
		if digits, rest := cutDigits(upper[dash+1:]); digits != "" && rest == "" {
			upper, number = upper[:dash], digits+"-"
		}
	}
	for _, k := range []kind{planFile, summaryFile, verificationFile} {
		stem, ok := strings.CutSuffix(upper, string(k))
		numbered, _ := cutDigits(stem)
		// In lower case only a number tells a plan from notes on a "test-plan".
		if ok && (stem == "" || strings.HasSuffix(stem, "-") && (numbered != "" || strings.Contains(name, string(k)))) {
			return k, strings.ToLower(stem) + number
		}
	}
	return "", ""
}

// parseDirName reads a phase directory's name: "02-state-extensions", also
// behind a project's code, as in "CK-02-state-extensions".
func parseDirName(dir string) (n Number, name string, ok bool) {
	if code, rest, _ := strings.Cut(dir, "-"); strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		dir = rest
	}
	n, rest := CutNumber(dir)
	if n == "" || rest != "" && rest[0] != '-' {
		return "", "", false
	}
	return n, strings.TrimSpace(strings.ReplaceAll(rest, "-", " ")), true
}

// planID names the plan with that stem. The directory decides the phase, as a
// renumbered phase keeps its files' old names. numbered is set if the stem has
// a phase and a plan number, which is then enough to find a summary by.
func planID(phase Number, stem string, alone bool) (id ID, numbered bool) {
	if id, rest, ok := cutID(stem); ok && strings.HasPrefix(rest, "-") {
		id.Phase = phase
		return id, id.suffix == ""
	}
	first, rest := CutNumber(stem)
	switch {
	case alone && (first == "" || first == phase):
		return ID{Phase: phase, number: "1"}, false
	case first != "" && (first != phase || first == "1" && rest == "-"):
		return ID{Phase: phase, number: first}, false
	}
	return ID{Phase: phase, suffix: strings.Trim(strings.Map(idRune, rest), "-")}, false
}

func idRune(r rune) rune {
	if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
		return r
	}
	return '-'
}

// summaryNumber returns the plan number in a summary's stem: 1 in "02-01-",
// "02-01-slug-" and "02-slug-01-".
func summaryNumber(stem string) Number {
	if id, rest, ok := cutID(stem); ok && id.suffix == "" && strings.HasPrefix(rest, "-") {
		return id.number
	}
	stem = strings.TrimSuffix(stem, "-")
	if dash := strings.LastIndexByte(stem, '-'); dash > 0 && startsWithLetter(stem[dash-1:]) {
		if n, rest := CutNumber(stem[dash+1:]); rest == "" {
			return n
		}
	}
	return ""
}
