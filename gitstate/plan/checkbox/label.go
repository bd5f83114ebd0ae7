package checkbox

import (
	"cmp"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// These patterns find labels that keep a task from agents, such as "(blocked)" or "MANUAL". The same words in a
// sentence, as in "Show which thread is blocked", do not count.
const (
	putOffWords = `deferred|postponed|blocked|on[ -]hold|skipped|cancell?ed|dropped|obsolete|superseded|not needed|won['’]?t ?(?:do|fix)|out[ -]of[ -]scope`
	capitals    = `DEFERRED|POSTPONED|BLOCKED|ON HOLD|SKIPPED|CANCELL?ED|NOT NEEDED|FUTURE|MANUAL`
	// opens and closes match the punctuation around a label, such as brackets or a dash.
	opens  = `(?:^|[(\[—–;→\p{So}]|\s-+>?\s|\*\*|\s[_*]|[.:]\s|<!--)[\s*_\p{So}\x{FE0F}]*`
	closes = `[\s*_]*(?:$|[)\]:;,.—–(/]|\s-|\*\*|\s(?:to|until|by|on|for|with|pending|per|since|because|due|after|post|indefinitely|a?waiting)\b)`
	// byHandWork matches the words that, after "manual", mean work for a person, as in "manual test".
	byHandWork = `(?:\w+ )?(?:test|verif|check\b|checks|checklist|qa\b|smoke|review|valid|inspect|confirm|step|acceptance|exercise|eyeball|sign-?off)`
)

var (
	// values matches text in which a word such as BLOCKED is part of what the task builds, as in "Set the order to
	// BLOCKED", and so is no label: in `code`, in a list of three or more, or beside a word such as "status".
	values = lazyregexp.New("`[^`]*`" + `|\w+(?:(?:, ?| ?[/|] ?)\w+){2,}\b[)\]]|: \w+(?:, \w+){2,}$|` +
		`\b(?:to|as|state|type|mode|returns?|becomes|INITIALLY) (?:` + capitals + `)\b|\b(?:` + capitals + `) (?:state|status|mode|type|value)|\bis CANCELL?ED`)
	putOff = lazyregexp.New(`\b(` + capitals + `)\b|` + opens + `(DEFER|SKIP|N/A)[\s*]*(?:$|[)\]:—–])|(?i:` +
		opens + `(?:currently )?(` + putOffWords + `)` + closes + `|, (deferred|postponed)` + closes + `|[(\[][\s*]*(future)(?:$|[\s*)\]:,;]))`)
	byHand = lazyregexp.New(`(?i)[(\[][\s*]*(?:(?:needs|requires) (?:an? )?)?(manual|human|by hand|user action)(?:ly)?\b|` +
		`^[\s*\p{So}]*(?:task: *)?(?:(?:perform|run|do) (?:an? )?)?(manual|human)(?:[\s*]*[:(—–]|(?:ly)? ` + byHandWork + `)|` +
		`^(?:test|verify|check) (manual)ly|user (manual) verification|^task: phase (verification) & checkpoint`)
	forHumans = lazyregexp.New(`(?i)human(?:[ -](?:readable|friendly|in[ -]the)| *[+/] *(?:json|machine)| (?:and|or) (?:json|machine))`)
	struck    = lazyregexp.New(`^(?:[*_]|\[[^\]]*\] *)*(?:~~|<del>|<s>)`)
)

// hints let most boxes skip the slow putOff and byHand expressions, which can match only a text with one of these
// words.
var hints = []string{
	"defer", "postpone", "block", "hold", "skip", "cancel", "drop", "obsolete", "supersede", "not needed", "won", "scope", "n/a", "future",
	"manual", "human", "by hand", "user action", "checkpoint",
}

func isStruck(text string) bool { return strings.ContainsAny(text, "~<") && struck().MatchString(text) }

// WhyPerson returns why a task needs a person, if its text says so with a label such as
// "(manual)" or "DEFERRED", or else "".
func WhyPerson(words string) string {
	if isStruck(words) {
		return "it is struck through"
	}
	if !plan.Mentions(words, hints...) {
		return ""
	}
	words = withoutValues(forHumans().ReplaceAllString(words, "text"))
	if word := cmp.Or(putOffBy(words), plan.FirstGroup(byHand().FindStringSubmatch(words))); word != "" {
		return "it says " + word
	}
	return ""
}

var (
	optionalHeading = lazyregexp.New(`(?i)^optional(?: tasks| steps)?\W*$`)
	putOffHeading   = lazyregexp.New(`(?i)(?:^|[(\[—–]\s*)(` + putOffWords + `|backlog|icebox|someday|future|later|post-mvp|non-goals|nice[ -]to[ -]have|stretch goals?|` +
		`optional|manual|human)(?: (?:work|tasks|items|features|ideas|phases|considerations|enhancements|improvements|extensions|follow-ups?))?` + closes +
		`|^(manual) ` + byHandWork + `\w*(?:` + closes + `| (?:&|and|checklist|steps|tasks|plan|scenarios|guide))`)
	// planningNote matches headings that look optional or postponed but are not. Spec Kit's "(OPTIONAL - only if
	// tests requested)" addresses the list's author, and "(blocked until phase 1 is done)" only gives the order.
	planningNote = lazyregexp.New(`(?i)only if tests|^tests for .*\(optional|blocked (?:until|by|on)\b.*(?:\d|phase|stor[yi]|setup|foundation|done|complete)`)
)

// HeadingSays reports whether a heading, such as "Optional tasks", makes the boxes below it optional. If it keeps
// them from agents instead, as "Future work" does, word is the reason: "future".
func HeadingSays(heading string) (optional bool, word string) {
	text := unnumbered(heading)
	switch {
	case optionalHeading().MatchString(text):
		return true, ""
	case isStruck(heading):
		return false, "that it is struck through"
	case planningNote().MatchString(text):
		return false, ""
	}
	return false, cmp.Or(plan.FirstGroup(putOffHeading().FindStringSubmatch(text)), putOffBy(withoutValues(text)))
}

func withoutValues(text string) string { return values().ReplaceAllString(text, "value") }

func putOffBy(text string) string { return plan.FirstGroup(putOff().FindStringSubmatch(text)) }
