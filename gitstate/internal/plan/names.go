package plan

import (
	"path"
	"strings"
	"unicode"
)

// A kind is what a planning file is, going by its name.
type kind string

const (
	planFile         kind = "PLAN"
	summaryFile      kind = "SUMMARY"
	verificationFile kind = "VERIFICATION"
	uatFile          kind = "UAT"
)

func (k kind) isVerdict() bool { return k == verificationFile || k == uatFile }

// noPhase stands in the stem of PLAN-01.md for the phase that its name lacks.
const noPhase = "0-"

var (
	numberAfterKind = pattern(`^(.*-)?(PLAN|SUMMARY|VERIFICATION)-(\d+(?:-.*)?)$`)
	planDraft       = pattern(`-OUTLINE$|-REVIEW$|\.PRE-BOUNCE$`)
)

// classify returns a file's kind, or "", and the stem that ties a summary to
// its plan: that of 02-01-PLAN.md and of 02-PLAN-01.md is "02-01-".
func classify(name string) (k kind, stem string) {
	name = path.Base(name)
	upper, ok := strings.CutSuffix(strings.ToUpper(name), ".MD")
	if !ok {
		return "", ""
	}
	// In lower case only a number tells a plan from notes on a "test-plan".
	meant := func(k kind, before string) bool {
		numbered, _ := cutDigits(before)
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
	number Number
	slug   string // with its leading dash
}

func parseDirName(name string) (dir dirName, ok bool) {
	const label = "phase-"
	if len(name) > len(label) && strings.EqualFold(name[:len(label)], label) {
		name = name[len(label):]
	}
	dir.code, name = cutCode(name)
	dir.number, dir.slug = cutToken(name)
	return dir, dir.number != "" && (dir.slug == "" || dir.slug[0] == '-')
}

// prefixed reads 02-01-name as phase 2-01, and not as phase 2, "01 name". The
// result has no number if the name cannot be read so.
func (d dirName) prefixed() dirName {
	d.number, d.slug = cutPrefixed(d.number, d.slug)
	return d
}

// isPrefixOf reports whether a file's stem shows that the directory is meant as
// prefixed reads it.
func (d dirName) isPrefixOf(stem string) bool {
	prefixed := d.prefixed().number
	if prefixed == "" {
		return false
	}
	id, _, ok := cutID(d.withoutCode(stem))
	return ok && id.Phase == prefixed
}

// milestone returns the 2 of CK.02-05-name, or "".
func (d dirName) milestone() Number { return milestoneOfCode(d.code) }

func milestoneOfCode(code string) Number {
	_, digits, _ := strings.Cut(code, ".")
	n, _ := CutNumber(digits)
	return n
}

func (d dirName) isBacklog() bool { return d.number.isBacklog() || d.milestone().isBacklog() }

func (d dirName) title() string { return tidyTitle(strings.ReplaceAll(d.slug, "-", " ")) }

func (d dirName) withoutCode(stem string) string {
	if d.code == "" {
		return stem
	}
	return strings.TrimPrefix(stem, strings.ToLower(d.code)+"-")
}

// localStem drops from a stem what stands before the phase's own number: a
// project's code, and a milestone's number.
func (d dirName) localStem(stem string) string {
	stem = d.withoutCode(stem)
	if strings.Contains(string(d.number), "-") {
		if id, _, ok := cutID(stem); ok && strings.Contains(string(id.Phase), "-") {
			_, stem, _ = strings.Cut(stem, "-")
		}
	}
	return stem
}

// planID names the plan with that stem. The directory decides the phase, as a
// renumbered phase keeps its files' old names. The number is returned if it is
// enough to find a summary by.
func planID(phase Number, stem string, alone bool) (ID, Number) {
	if number, letter := stemNumber(stem); number != "" {
		return numberedID(phase, number, letter), summaryNumber(stem)
	}
	first, rest := cutToken(stem)
	switch {
	case alone && (first == "" || first == phase):
		return numberedID(phase, "1", ""), ""
	case first.leading() != "" && (first != phase || first == "1" && rest == "-"):
		return numberedID(phase, Number(strings.ToLower(string(first))), ""), ""
	}
	return numberedID(phase, "", strings.Trim(strings.Map(idRune, rest), "-")), ""
}

func idRune(r rune) rune {
	if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
		return r
	}
	return '-'
}

// stemNumber returns the plan number in a stem: 1 in "02-01-", "02-01-slug-"
// and "02-slug-01-".
func stemNumber(stem string) (number Number, letter string) {
	if phase, rest := cutToken(stem); phase != "" {
		if number, letter, rest := cutPlanNumber(rest); number != "" && strings.HasPrefix(rest, "-") {
			return number, letter
		}
	}
	stem = strings.TrimSuffix(stem, "-")
	if dash := strings.LastIndexByte(stem, '-'); dash > 0 && startsWithLetter(stem[dash-1:]) {
		if n, rest := CutNumber(stem[dash+1:]); rest == "" {
			return n, ""
		}
	}
	return "", ""
}

// summaryNumber is stemNumber for pairing, where 01a is not 01.
func summaryNumber(stem string) Number {
	if number, letter := stemNumber(stem); letter == "" {
		return number
	}
	return ""
}

// likeness says how alike two names of a phase are, from 0 to 1: the share of
// the shorter one's words that the other has.
func likeness(a, b string) float64 {
	some, others := wordsOf(a), wordsOf(b)
	shared := 0
	for word := range some {
		if others[word] {
			shared++
		}
	}
	return float64(shared) / float64(max(min(len(some), len(others)), 1))
}

// alike is the likeness from which two names are taken for one phase's.
const alike = 0.6

func wordsOf(name string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[word] = true
	}
	delete(words, "and")
	return words
}
