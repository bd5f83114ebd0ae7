package gsd

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

const spaces = " \t"

// dropped are the words by which a roadmap says that a phase will not be done.
const dropped = `superseded|canceled|cancelled|dropped|abandoned|obsolete|descoped|deferred|skipped|merged into|absorbed into|replaced by`

var (
	droppedWords = strings.Split(dropped, "|")
	unknownMark  = lazyregexp.New(`^\[[^\]]{0,2}\] +(.*)`)
	// droppedMark matches a word that calls a phase off where it is a label, as in "(cancelled)". It does not
	// match "Dropped frames".
	droppedMark = lazyregexp.New(`(?i)(?:[(\[—–]|\s-+|\*\*)[^\pL\d]*(` + dropped + `)[\s*_]*(?:$|[)\]:,;.—–(\d-]|(?:by|to|on|in favou?r|phase)\b)`)
	// notDropped matches "deferred from v1", which is work to do here, and a list of states such as
	// "(done, skipped)".
	notDropped  = lazyregexp.New(`(?i)(?:deferred|postponed) from|\(\pL+(?:, \pL+)+\)`)
	droppedWord = lazyregexp.New(`(?i)^[^\pL]*(` + dropped + `)\b`)
)

// droppedLabel returns the word, such as "cancelled", by which a phase's title calls the phase off, or "".
func droppedLabel(title string) string { return findDropped(droppedMark, title) }

// droppedStatus returns the word, such as "cancelled", by which a phase's status calls the phase off, or "".
func droppedStatus(status string) string { return findDropped(droppedWord, status) }

// findDropped returns the word such as "cancelled" that the pattern form captures in text, or "". A quick search
// for the plain words comes first.
func findDropped(form func() *regexp.Regexp, text string) string {
	if !plan.Mentions(text, droppedWords...) {
		return ""
	}
	return plan.FirstGroup(form().FindStringSubmatch(notDropped().ReplaceAllString(text, "")))
}

// bulletText returns the text of a list item, or "".
func bulletText(line string) string {
	item := strings.TrimLeft(line, spaces)
	if !hasPrefix(item, "- ", "* ", "+ ") {
		return ""
	}
	return item[2:]
}

var (
	doneHeading   = lazyregexp.New(`✅|✓|✔|(?i:\[x\])|[(\[—–-] *(?:COMPLETED?|DONE|SHIPPED)\b|(?i:\((?:completed?|done|shipped)\b[^\pL]*\))`)
	milestoneItem = lazyregexp.New(`(?i)^[^\pL\d]*(?:v\d|milestone \w)`)
	dependsOnLine = lazyregexp.New(`(?i)^[\s*-]*depends on[\s*]*:[\s*]*(.*)`)
	phaseRef      = lazyregexp.New(`(?i)(?:\bphases?|,|\band|&|\+|[–-])\s*((?:[A-Z]\w*-)?[A-Z]?\d[\w.]*(?:-0\d)?)`)
	remark        = lazyregexp.New(`\([^)]*\)`)
	foreignPhase  = lazyregexp.New(`^[^\pL\d]*(\pL+)?\pZ*(\d{1,3}(?:\.\d+)*)\pL{0,2}\pZ*(?:[:：—–]|[.-] |$)`)
	wordedPhase   = lazyregexp.New(`^[^\pL\d]*(?i:phase)\pZ+(?:[A-Z][A-Z\d_.-]*|(?i:one|two|three|four|five|six|seven|eight|nine|ten))\pZ*[:—–]`)
)

// separators are the characters that may stand between a phase's number and its name.
const separators = spaces + ":.—–-*`~"

// cutPhaseLabel reads a leading "Phase 2", or "[CK.02] 05" or "[CK.02] Phase 05" (project CK, milestone 2, phase
// 5). The label may be bold, or follow an emoji or a box.
func cutPhaseLabel(text string) (m mention, rest string) {
	const label = "phase"
	text = strings.TrimPrefix(strings.TrimPrefix(text, "[x]"), "[X]")
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	before := text[:len(text)-len(rest)]
	m.struck = strings.Contains(before, "~~")
	if tag, after, ok := strings.Cut(rest, "] "); ok && strings.HasSuffix(before, "[") && !hasLabel(tag, label) {
		m.bracket, rest = milestoneOfCode(tag), after
	}
	switch {
	case hasLabel(rest, label) && !plan.StartsWithLetter(rest[len(label):]):
		rest = strings.TrimLeft(rest[len(label):], spaces)
	case m.bracket == "" || plan.StartsWithLetter(rest):
		return mention{}, ""
	}
	m.number, rest = plan.CutPhase(rest)
	return m, rest
}

func hasLabel(text, label string) bool {
	return len(text) > len(label) && strings.EqualFold(text[:len(label)], label)
}

// parsePhaseTitle reads "Phase 2: Name".
func parsePhaseTitle(text string) (mention, bool) {
	m, rest := cutPhaseLabel(text)
	m.struck = m.struck || strings.HasPrefix(strings.TrimLeft(rest, spaces+":*"), "~~") && strings.HasSuffix(strings.TrimRight(rest, " *"), "~~")
	if tag, after, ok := strings.Cut(rest, "):"); ok && strings.HasPrefix(tag, " (") {
		rest = after
	}
	name, _, _ := strings.Cut(strings.TrimLeft(rest, separators), "**")
	m.name = plan.TidyTitle(strings.Trim(strings.ReplaceAll(name, "(INSERTED)", ""), " ~"))
	return m, m.number != ""
}

// parsePhaseItem is parsePhaseTitle for a list item, where "Phase 2 tests pass" is a sentence and
// not a phase.
func parsePhaseItem(text string) (mention, bool) {
	m, rest := cutPhaseLabel(text)
	rest = strings.TrimLeft(rest, spaces)
	if m.number == "" || rest != "" && (unicode.IsLower([]rune(rest)[0]) || rest[0] == '\'') {
		return mention{}, false
	}
	return parsePhaseTitle(text)
}

// looksLikePhase reports whether a heading looks like that of a phase in another
// language or notation, and returns its number if it has one.
func looksLikePhase(h markdown.Heading) (plan.Number, bool) {
	if h.Level == 1 {
		return "", false
	}
	if wordedPhase().MatchString(h.Text) {
		return "", true
	}
	match := foreignPhase().FindStringSubmatch(h.Text)
	if match == nil {
		return "", false
	}
	switch strings.ToLower(match[1]) {
	case "v", "m", "q", "version", "release", "milestone", "wave", "plan", "task", "option", "note", "risk", "week", "tier", "track":
		return "", false
	}
	n, _ := plan.CutNumber(match[2])
	return n, true
}

// parseDependsOn reads a line such as "**Depends on**: Phase 1 (Core), Phases 3 and 4". It reports
// false for a line that names no phase, unless the line says "Nothing" or "None".
func parseDependsOn(line string) ([]plan.Number, bool) {
	if !strings.Contains(line, "epends ") {
		return nil, false
	}
	match := dependsOnLine().FindStringSubmatch(line)
	if match == nil {
		return nil, false
	}
	if hasPrefix(strings.ToLower(match[1]), "nothing", "none") {
		return nil, true
	}
	var needs []plan.Number
	for _, ref := range phaseRef().FindAllStringSubmatch(remark().ReplaceAllString(match[1], ""), -1) {
		if n, _ := plan.CutPhase(ref[1]); n != "" {
			needs = append(needs, n)
		}
	}
	// A range such as "Phases 1-3" is refused, since only its two ends were read.
	return needs, len(needs) > 0 && !phaseSpan().MatchString(match[1])
}

var phaseSpan = lazyregexp.New(`(?i)\bphases +[\d.]+ *(?:[-–—]|to|through)`)

// parsePlanLine reads "01-02: Title" or "01-02-PLAN.md — Title".
func parsePlanLine(text string) (plan.ID, string, bool) {
	text = strings.TrimLeft(text, spaces+"*`[")
	if hasLabel(text, "plan ") {
		text = text[len("plan "):]
	}
	end := strings.IndexAny(text+" ", spaces+":*`]—–")
	word, title := strings.TrimSuffix(text[:end], "."), text[end:]
	id, ok := plan.ParseID(word)
	if code, rest := plan.CutCode(word); !ok && code != "" && isPlanFile(word) {
		id, ok = plan.ParseID(rest)
	}
	if !ok || isRange(word, title) {
		return plan.ID{}, "", false
	}
	if strings.HasPrefix(title, "](") {
		_, title, _ = strings.Cut(title, ")")
	}
	title = strings.TrimLeft(strings.TrimLeft(title, "]*`"), spaces+":—–-*")
	title = plan.TidyTitle(title)
	if strings.EqualFold(title, "TBD") {
		title = ""
	}
	return id, title, true
}

// isRange reports whether a line's first word is a range, as in "1-5 minute setup", and not a plan's id. A range
// ascends, has no leading zero, and is followed by a word in lower case.
func isRange(word, title string) bool {
	from, to, _ := strings.Cut(word, "-")
	title = strings.TrimLeft(title, spaces)
	return plan.Number(from).IsWhole() && plan.Number(to).IsWhole() && from[0] != '0' && to[0] != '0' &&
		plan.CompareNaturally(from, to) < 0 && title != "" && unicode.IsLower([]rune(title)[0])
}
