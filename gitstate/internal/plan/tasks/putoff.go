package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/internal/plan/box"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// The same words describe ordinary work, as in "Show which thread is blocked" or
// "Replace the manual copy". So a word counts only where it stands as a label.
const (
	putOff = `deferred|postponed|blocked|on hold|skipped|cancell?ed|dropped|obsolete|superseded|not needed|won'?t (?:do|fix)|out of scope`
	// opens and closes set a label apart.
	opens  = `(?:^|[(\[—–;]|\s-+\s|\*\*|\s_|[.:]\s)[\s*_⏸⚠️]*`
	closes = `[\s*_]*(?:$|[)\]:;,.—–(]|\s-|\*\*|\s(?:to|until|by|on|for|with|pending|per|since|because|due)\b)`
	// byHand is what follows "manual" where a person is to do it.
	byHand = `(?:\w+ )?(?:test|verif|check|qa\b|smoke|review|valid|inspect|confirm|step|acceptance|exercise|eyeball)`
)

var (
	codeSpan = lazyregexp.New("`[^`]*`")
	labels   = lazyregexp.New(`\b(DEFERRED|POSTPONED|BLOCKED|ON HOLD|SKIPPED|CANCELL?ED|NOT NEEDED|FUTURE|MANUAL)\b(?:$|[^_\w])|(?i:` +
		opens + `(` + putOff + `)` + closes + `|` +
		`[(\[][\s*]*(manual|human|future)(?:ly|-only)?(?:$|[\s*)\]:,;])|` +
		`^[\s*]*(?:task: *)?(?:perform )?(manual)(?:[\s*]*[:(—–]|(?:ly)? ` + byHand + `)|` +
		`user (manual) verification)`)
	// A heading's number or "Phase 5:" is no part of what it says.
	headingLabel    = lazyregexp.New(`(?i)^(?:[^\pL]|phase \w+\b|[a-z]\d*\.)*`)
	optionalHeading = lazyregexp.New(`(?i)^optional(?: tasks| steps)?\W*$`)
	putOffHeading   = lazyregexp.New(`(?i)(?:^|[(\[—–]\s*)(` + putOff + `|backlog|future|later|nice[ -]to[ -]have|stretch goals?|optional|manual)` +
		`(?: (?:work|tasks|items|enhancements|improvements|extensions|follow-ups?))?` + closes + `|^(manual) ` + byHand)
	// Spec Kit's "(OPTIONAL - only if tests requested)" was for whoever wrote the
	// list, and "(blocked until phase 1 is done)" only gives the order.
	planningNote = lazyregexp.New(`(?i)only if tests|blocked (?:until|by|on)`)
)

// hints spare most boxes the expression.
var hints = []string{
	"defer", "postpone", "block", "hold", "skip", "cancel", "drop", "obsolete", "supersede", "not needed", "won", "scope", "manual", "human", "future",
}

// markPutOff finds the boxes that are optional by their heading, and those that
// need a person by their own words, their heading's or their parent's.
func markPutOff(list *box.List) {
	var headings, byHeading string
	var optional bool
	for i := range list.Boxes {
		b := &list.Boxes[i]
		if b.Headings != headings {
			headings = b.Headings
			optional, byHeading = judgeHeadings(headings)
		}
		b.Optional, b.Person = b.Optional || optional, cmp.Or(whyPerson(b), byHeading)
		if b.Parent != box.None {
			b.Person = cmp.Or(b.Person, list.Boxes[b.Parent].Person)
		}
	}
}

func whyPerson(b *box.Box) string {
	if strings.HasPrefix(b.Title, "~~") {
		return "it is struck through"
	}
	if word := labelIn(b.Words); word != "" {
		return "it says " + word
	}
	for _, detail := range b.Details {
		if label, _, found := strings.Cut(strings.Trim(detail, "-*_ "), ":"); found && strings.Count(label, " ") < 2 && labelIn(label) != "" && !isHow(label) {
			return "it says " + labelIn(label)
		}
	}
	return ""
}

// isHow reports whether a detail's label only says how the work is checked.
func isHow(label string) bool { return strings.Contains(strings.ToLower(label), "manual") }

func labelIn(text string) string {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return ""
	}
	return firstGroup(labels().FindStringSubmatch(codeSpan().ReplaceAllString(text, "code")))
}

func firstGroup(match []string) string {
	if match == nil {
		return ""
	}
	return strings.ToLower(cmp.Or(match[1:]...))
}

func judgeHeadings(headings string) (optional bool, person string) {
	for heading := range strings.SplitSeq(headings, "\n") {
		heading = headingLabel().ReplaceAllString(heading, "")
		switch word := firstGroup(putOffHeading().FindStringSubmatch(heading)); {
		case optionalHeading().MatchString(heading):
			optional = true
		case word != "" && !planningNote().MatchString(heading):
			person = "its heading says " + word
		}
	}
	return optional, person
}
