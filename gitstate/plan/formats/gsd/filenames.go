package gsd

import (
	"path"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// A kind is what a planning file is, going by its name.
type kind string

const (
	planFile         kind = "PLAN"
	summaryFile      kind = "SUMMARY"
	verificationFile kind = "VERIFICATION"
	uatFile          kind = "UAT"
)

// noPhase is a dummy phase number for a file name that has none, so that PLAN-01.md is read as 0-01-PLAN.md.
const noPhase = "0-"

var (
	numberAfterKind = lazyregexp.New(`^(.*-)?(PLAN|SUMMARY|VERIFICATION)-(\d+(?:-.*)?)$`)
	planDraft       = lazyregexp.New(`-OUTLINE$|-REVIEW$|\.PRE-BOUNCE$`)
)

// classify says from a file's name whether it is a PLAN, SUMMARY, VERIFICATION or UAT file, or returns "". stem is
// the rest of the name, which a plan shares with its summary: "02-01-" for both 02-01-PLAN.md and 02-PLAN-01.md.
func classify(name string) (k kind, stem string) {
	name = path.Base(name)
	upper, ok := strings.CutSuffix(strings.ToUpper(name), ".MD")
	if !ok {
		return "", ""
	}
	// A name in lower case must start with a number, so that "test-plan.md" is no plan.
	meant := func(k kind, before string) bool {
		numbered, _ := plan.CutDigits(before)
		return before == "" || strings.HasSuffix(before, "-") && (numbered != "" || strings.Contains(name, string(k)))
	}
	for _, k := range []kind{planFile, summaryFile, verificationFile, uatFile} {
		if before, ok := strings.CutSuffix(upper, string(k)); ok && meant(k, before) {
			return k, strings.ToLower(before)
		}
	}
	match := numberAfterKind().FindStringSubmatch(upper)
	if match == nil || !meant(kind(match[2]), match[1]) || planDraft().MatchString(upper) {
		return "", ""
	}
	if match[1] == "" {
		match[1] = noPhase
	}
	return kind(match[2]), strings.ToLower(match[1] + match[3] + "-")
}

// A dirName is the name of a phase's directory, such as "CK-02-state-extensions".
type dirName struct {
	code   string
	number plan.Number
	slug   string // with its leading dash
}

// parseDirName returns the zero dirName for a name that has no phase number.
func parseDirName(name string) (dir dirName) {
	const label = "phase-"
	if hasLabel(name, label) {
		name = name[len(label):]
	}
	dir.code, name = plan.CutCode(name)
	dir.number, dir.slug = plan.CutToken(name)
	if dir.number == "" || dir.slug != "" && dir.slug[0] != '-' {
		return dirName{}
	}
	return dir
}

// prefixed reads a name such as 02-01-name as phase 2-01 (the first of milestone 2), and not as
// phase 2 called "01 name". The result has no number if the name cannot be read that way.
func (d dirName) prefixed() dirName {
	d.number, d.slug = plan.CutPrefixed(d.number, d.slug)
	return d
}

// milestone returns the milestone in a name that has a project code: 2 for CK.02-05-name. For any
// other name it returns "".
func (d dirName) milestone() plan.Number { return milestoneOfCode(d.code) }

func milestoneOfCode(code string) plan.Number {
	_, digits, _ := strings.Cut(code, ".")
	n, _ := plan.CutNumber(digits)
	return n
}

func (d dirName) isBacklog() bool { return d.number.IsBacklog() || d.milestone().IsBacklog() }

func (d dirName) title() string { return plan.TidyTitle(strings.ReplaceAll(d.slug, "-", " ")) }

func (d dirName) withoutCode(stem string) string {
	if d.code == "" {
		return stem
	}
	return strings.TrimPrefix(stem, strings.ToLower(d.code)+"-")
}

// localStem removes the project's code and the milestone's number from the start of a file's name: "ck-02-01-"
// becomes "02-01-".
func (d dirName) localStem(stem string) string {
	stem = d.withoutCode(stem)
	if strings.Contains(string(d.number), "-") {
		if id, _, ok := plan.CutID(stem); ok && strings.Contains(string(id.Phase), "-") {
			_, stem, _ = strings.Cut(stem, "-")
		}
	}
	return stem
}

// planID derives a plan's id from stem, its file's name without "PLAN.md". The phase comes from the directory,
// since a renumbered phase keeps its files' old names. alone means that the directory has no other plan. The
// second result is the plan number by which to find a summary, or "".
func planID(phase plan.Number, stem string, alone bool) (plan.ID, plan.Number) {
	if number, letter := stemNumber(stem); number != "" {
		return plan.NumberedID(phase, number, letter), summaryNumber(stem)
	}
	first, rest := plan.CutToken(stem)
	switch {
	case alone && (first == "" || first == phase):
		return plan.NumberedID(phase, "1", ""), ""
	case first.Leading() != "" && (first != phase || first == "1" && rest == "-"):
		return plan.NumberedID(phase, plan.Number(strings.ToLower(string(first))), ""), ""
	}
	return plan.NumberedID(phase, "", strings.Trim(strings.Map(idRune, rest), "-")), ""
}

func idRune(r rune) rune {
	if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
		return r
	}
	return '-'
}

// stemNumber returns the plan number at the start of a file's name: 1 for "02-01-", "02-01-slug-" and
// "02-slug-01-".
func stemNumber(stem string) (number plan.Number, letter string) {
	if phase, rest := plan.CutToken(stem); phase != "" {
		if number, letter, rest := plan.CutPlanNumber(rest); number != "" && strings.HasPrefix(rest, "-") {
			return number, letter
		}
	}
	stem = strings.TrimSuffix(stem, "-")
	if dash := strings.LastIndexByte(stem, '-'); dash > 0 && plan.StartsWithLetter(stem[dash-1:]) {
		if n, rest := plan.CutNumber(stem[dash+1:]); rest == "" {
			return n, ""
		}
	}
	return "", ""
}

// summaryNumber returns the plan number by which a summary and a plan are paired when their names differ
// otherwise. It returns "" for a number with a letter, since 01a is not 01.
func summaryNumber(stem string) plan.Number {
	if number, letter := stemNumber(stem); letter == "" {
		return number
	}
	return ""
}

func isPlanFile(name string) bool {
	k, _ := classify(name)
	return k == planFile
}
