package gsd

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

// A stage is how far a milestone has come, according to the roadmap.
type stage int

const (
	unmarked stage = iota
	active
	future
	backlog
	// collapsed is a <details> block whose label gives no status. It mostly holds a past milestone.
	collapsed
	shipped
)

// A milestone is a section of the roadmap, below a heading or in <details>, or an item in the
// roadmap's list of milestones. A phase outside all milestones has a nil milestone.
type milestone struct {
	label   string
	version string
	stage   stage
	// first and last are the phases that the label names, as in "Phases 1-4".
	first, last plan.Number
}

// markPattern returns a regular expression for status words set off by punctuation in a milestone's label. So
// "v2.0 (closed)" matches, and "v2.0 Closed Loop" does not.
func markPattern(words string) string {
	return `(?i:(?:^|[(\[,:|—–]|\s-+)[\s*]*(?:` + words + `)[\s*]*(?:$|[)\],:|—–\d-]|on\b|milestones?\b))`
}

var (
	versionWord   = lazyregexp.New(`(?i)\bv\d+(?:\.\d+)*\b`)
	bracketWord   = lazyregexp.New(`^\[[A-Z][A-Z0-9_]*\.0*(\d+)\]`)
	milestoneWord = lazyregexp.New(`(?i)\bmilestones?\b`)
	phaseRange    = lazyregexp.New(`(?i)\bphases? +(\d[\d.]*)(?: *[-–—] *(\d[\d.]*))?`)
	shippedMark   = lazyregexp.New(`✅|🗄|(?i:\[x\]|\bshipped\b)|\b(?:CLOSED|ARCHIVED|ABANDONED|COMPLETED?)\b|` + markPattern(`closed|archived|abandoned|failed|completed?|done|released|previous|past`))
	activeMark    = lazyregexp.New(`🚧|🔄|(?i:\bin[ -]progress\b|\bnot (?:yet )?shipped)|\b(?:ACTIVE|WIP)\b|` + markPattern(`active|started|wip|current`))
	futureMark    = lazyregexp.New(`📋|` + markPattern(`planned|future|upcoming|not started|deferred`))
	backlogMark   = lazyregexp.New(`(?i)^\W*(?:backlog|icebox|parking lot|out of scope)\b`)
)

func newMilestone(label string) *milestone {
	m := &milestone{label: label, version: strings.ToLower(versionWord().FindString(label))}
	if match := bracketWord().FindStringSubmatch(label); match != nil && m.version == "" {
		m.version = "v" + match[1] + ".0"
	}
	if match := phaseRange().FindStringSubmatch(label); match != nil {
		m.first, _ = plan.CutNumber(match[1])
		m.last, _ = plan.CutNumber(match[2])
	}
	switch {
	case activeMark().MatchString(label):
		m.stage = active
	case shippedMark().MatchString(label):
		m.stage = shipped
	case backlogMark().MatchString(label):
		m.stage = backlog
	case futureMark().MatchString(label):
		m.stage = future
	}
	return m
}

// headedMilestone returns the milestone that a heading starts, if any.
func headedMilestone(text string) *milestone {
	lower := strings.ToLower(text)
	if !strings.ContainsAny(text, "0123456789") && !strings.Contains(lower, "milestone") && !backlogMark().MatchString(text) {
		return nil
	}
	m := newMilestone(text)
	isOne := strings.Contains(lower, "milestone") && !strings.Contains(lower, "milestones")
	if m.version != "" || m.stage == backlog || isOne || m.stage != unmarked && milestoneWord().MatchString(text) {
		return m
	}
	return nil
}

func (m *milestone) at(s stage) bool { return m != nil && m.stage == s }

func (m *milestone) isClosed() bool { return m.at(shipped) }

// isPast reports whether the milestone is marked as shipped, or is hidden in a <details> block.
func (m *milestone) isPast() bool { return m.at(shipped) || m.at(collapsed) }

// is reports whether name, a name or version from STATE.md or from a folder, means this milestone.
func (m *milestone) is(name string) bool {
	if m == nil {
		return false
	}
	if version := versionWord().FindString(name); version != "" && m.version != "" {
		return strings.EqualFold(version, m.version)
	}
	return hasWholeWords(m.label, name) || m.version == "v"+name
}

// spans reports whether a phase is within the range in the milestone's label, such as "Phases 1-4".
func (m *milestone) spans(n plan.Number) bool {
	return m.first != "" && m.first.Compare(n) <= 0 && n.Compare(cmp.Or(m.last, m.first)) <= 0
}

// hasWholeWords reports whether a label contains a name as whole words, so that "v1.1" is not found
// in "v1.10".
func hasWholeWords(label, name string) bool {
	words := func(text string) string {
		fields := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return strings.ReplaceAll(" "+strings.Join(fields, " ")+" ", ". ", " ")
	}
	return strings.TrimSpace(words(name)) != "" && strings.Contains(words(label), words(name))
}

// A nesting tracks the milestones that the current line of the roadmap is inside.
type nesting struct {
	open []opened
	all  []*milestone
}

type opened struct {
	*milestone
	level int // of its heading, or 0 for <details>
}

// current returns the milestone that the line being read belongs to: the innermost around it, though an enclosing
// past milestone usually wins over those inside it.
func (n *nesting) current() *milestone {
	for _, outer := range n.open {
		if outer.isPast() && (outer.level == 0 || !n.open[len(n.open)-1].at(active)) {
			return outer.milestone
		}
	}
	for _, inner := range slices.Backward(n.open) {
		if inner.milestone != nil {
			return inner.milestone
		}
	}
	return nil
}

// heading leaves the milestones whose sections this heading ends, and enters the milestone that it names, if any.
// It is not called for a phase's heading, which ends no milestone.
func (n *nesting) heading(h markdown.Heading, isTitle bool) {
	for len(n.open) > 0 && n.open[len(n.open)-1].level >= h.Level {
		n.open = n.open[:len(n.open)-1]
	}
	if m := headedMilestone(h.Text); m != nil && !isTitle {
		n.push(m, h.Level)
	}
}

// maxNesting bounds the depth that is tracked, so that a roadmap of nothing but <details> is still
// read in linear time.
const maxNesting = 32

func (n *nesting) push(m *milestone, level int) {
	if len(n.open) < maxNesting {
		n.open = append(n.open, opened{m, level})
	}
	if m != nil {
		n.all = append(n.all, m)
	}
}

// openDetails enters a <details> block. A block whose summary names a milestone starts that milestone. Any other
// is taken for a past milestone, unless it is <details open> or lies inside a current milestone.
func (n *nesting) openDetails(d details) {
	m := newMilestone(d.summary)
	isMilestone := m.version != "" || milestoneWord().MatchString(d.summary)
	switch {
	case !isMilestone && (d.open || m.stage == active || !n.current().isPast() && n.current() != nil):
		m = nil // no milestone: the block only hides long text
	case !isMilestone && !shippedWord().MatchString(d.summary), m.stage == unmarked && !d.open:
		m.stage = collapsed
	}
	n.push(m, 0)
}

var shippedWord = lazyregexp.New(`(?i)\b(?:shipped|archived)\b`)

func (n *nesting) closeDetails() {
	for i, inner := range slices.Backward(n.open) {
		if inner.level == 0 {
			n.open = n.open[:i]
			return
		}
	}
}

// details is a <details> block.
type details struct {
	summary string
	open    bool
}

// tags has the lines of a roadmap that open and close <details>, and those inside an HTML comment.
// A tag that is never closed is ignored.
type tags struct {
	opens     map[int]details
	closes    map[int]bool
	commented []bool
}

var (
	summaryTag = lazyregexp.New(`(?is)<summary[^>]*>(.*?)(?:</summary>|$)`)
	anyTag     = lazyregexp.New(`<[^>]*>`)
	openTag    = lazyregexp.New(`(?i)<details[^>]*\sopen`)
)

func findTags(doc *markdown.Doc) tags {
	found := tags{map[int]details{}, map[int]bool{}, checkbox.Commented(doc)}
	var open []int
	for i, line := range doc.Lines {
		if line.Literal || !strings.Contains(line.Text, "<") {
			continue
		}
		text := strings.ToLower(strings.TrimSpace(line.Text))
		opens := strings.Count(text, "<details") > strings.Count(text, "`<details")
		closes := strings.Count(text, "</details>") > strings.Count(text, "`</details>")
		if opens && closes && strings.Index(text, "<details") < strings.Index(text, "</details>") {
			continue
		}
		if closes && len(open) > 0 {
			start := open[len(open)-1]
			open = open[:len(open)-1]
			found.opens[start], found.closes[i] = detailsAt(doc, start, i), true
		}
		if opens {
			open = append(open, i)
		}
	}
	return found
}

func detailsAt(doc *markdown.Doc, start, end int) details {
	const summaryLines = 5
	d := details{open: openTag().MatchString(doc.Lines[start].Text)}
	if match := summaryTag().FindStringSubmatch(strings.Join(doc.Text(start, min(end, start+summaryLines)), " ")); match != nil {
		d.summary = markdown.OneLine(anyTag().ReplaceAllString(match[1], ""))
	}
	return d
}

func (n *nesting) inDetails() bool {
	return slices.ContainsFunc(n.open, func(o opened) bool { return o.level == 0 })
}
