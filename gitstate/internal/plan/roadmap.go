package plan

import (
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/markdown"
)

// A roadmap is what ROADMAP.md says. What is inside <details> is a past
// milestone's, and lends only its titles.
type roadmap struct {
	doc *markdown.Doc
	// headed are the phases with a heading, and boxed those with a checkbox.
	headed, boxed []roadmapPhase
	lines         []planLine
	titles        map[ID]string
	spelling      Spelling
}

type roadmapPhase struct {
	number Number
	name   string
	line   int
}

// A planLine is "- [ ] 01-02: Title".
type planLine struct {
	id     ID
	title  string
	ticked bool
	line   int
	box    int // the offset in the line of what is between the brackets
}

func parseRoadmap(content []byte) *roadmap {
	r := &roadmap{doc: markdown.Parse(content), titles: map[ID]string{}, spelling: SpellingOf(string(content))}
	folded, commented := concealed(r.doc)
	headings := r.doc.Headings
	var section Number // the phase whose heading this line is below
	listed := map[ID]bool{}
	for i, line := range r.doc.Lines {
		if len(headings) > 0 && headings[0].Line == i {
			n, name := parsePhaseTitle(headings[0].Text)
			if section = ""; n != "" && !n.isBacklog() && headings[0].Level > 1 && !folded[i] && !commented[i] {
				r.headed, section = append(r.headed, roadmapPhase{n, name, i}), n
			}
			headings = headings[1:]
		}
		box, text := cutCheckbox(line.Text)
		if box < 0 || line.Literal || commented[i] {
			continue
		}
		if id, title, ok := parsePlanLine(text); ok && !id.Phase.isBacklog() {
			shown := (!folded[i] || id.Phase == section) && !listed[id]
			if shown {
				listed[id] = true
				r.lines = append(r.lines, planLine{id, title, line.Text[box] != ' ', i, box})
			}
			if shown || r.titles[id] == "" {
				r.titles[id] = title
			}
		} else if n, name := parsePhaseTitle(text); n != "" && !n.isBacklog() && !folded[i] {
			r.boxed = append(r.boxed, roadmapPhase{n, name, i})
		}
	}
	return r
}

// concealed finds the lines inside <details> and those inside a comment. A tag
// that is never closed conceals nothing.
func concealed(doc *markdown.Doc) (folded, commented []bool) {
	folded, commented = make([]bool, len(doc.Lines)), make([]bool, len(doc.Lines))
	depthChange := make([]int, len(doc.Lines)+1)
	var open []int
	comment := -1
	for i, line := range doc.Lines {
		if comment >= 0 && strings.Contains(line.Text, "-->") {
			for ; comment <= i; comment++ {
				commented[comment] = true
			}
			comment = -1
		}
		if line.Literal || !strings.Contains(line.Text, "<") {
			continue
		}
		text := strings.ToLower(strings.TrimSpace(line.Text))
		if comment < 0 && strings.HasPrefix(text, "<!--") && !strings.Contains(text, "-->") {
			comment = i
		}
		for range strings.Count(text, "<details") - strings.Count(text, "`<details") {
			open = append(open, i)
		}
		for range min(len(open), strings.Count(text, "</details>")-strings.Count(text, "`</details>")) {
			depthChange[open[len(open)-1]]++
			depthChange[i+1]--
			open = open[:len(open)-1]
		}
	}
	depth := 0
	for i := range folded {
		depth += depthChange[i]
		folded[i] = depth > 0
	}
	return folded, commented
}

// cutCheckbox returns the offset of a list item's tick, or -1, and its text.
func cutCheckbox(line string) (box int, text string) {
	item := strings.TrimLeft(line, " \t")
	if digits, rest := cutDigits(item); digits != "" && rest != "" && (rest[0] == '.' || rest[0] == ')') {
		item = rest
	} else if item == "" || !strings.ContainsAny(item[:1], "-*+") {
		return -1, ""
	}
	item = strings.TrimLeft(item[1:], " \t")
	if len(item) < 3 || item[0] != '[' || item[2] != ']' || !strings.ContainsAny(item[1:2], " xX") {
		return -1, ""
	}
	return len(line) - len(item) + 1, item[3:]
}

// separators stand between a number and its title.
const separators = " \t\u00a0:.—–-*`~"

// parsePhaseTitle reads "Phase 2: Name", also in bold or behind an emoji or a box.
func parsePhaseTitle(text string) (Number, string) {
	text = strings.TrimPrefix(strings.TrimPrefix(text, "[x]"), "[X]")
	text = strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(text) < 6 || !strings.EqualFold(text[:5], "phase") {
		return "", ""
	}
	n, rest := CutNumber(strings.TrimSpace(text[5:]))
	name, _, _ := strings.Cut(strings.TrimLeft(rest, separators), "**")
	return n, tidyTitle(strings.Trim(strings.ReplaceAll(name, "(INSERTED)", ""), " ~"))
}

// parsePlanLine reads "01-02: Title" or "01-02-PLAN.md — Title".
func parsePlanLine(text string) (ID, string, bool) {
	text = strings.TrimLeft(text, " \t\u00a0*`[")
	if len(text) > 5 && strings.EqualFold(text[:5], "plan ") {
		text = text[5:]
	}
	end := strings.IndexAny(text+" ", " \t\u00a0:*`]—–")
	id, ok := ParseID(strings.TrimSuffix(text[:end], "."))
	title := text[end:]
	if strings.HasPrefix(title, "](") {
		_, title, _ = strings.Cut(title, ")")
	}
	title = strings.TrimLeft(strings.TrimLeft(title, "]*`"), " \t\u00a0:—–-*")
	if title = tidyTitle(title); strings.EqualFold(title, "TBD") {
		title = ""
	}
	return id, title, ok
}

// scope returns the phases that the roadmap puts in scope, if it names any.
func (r *roadmap) scope(milestone string) []roadmapPhase {
	if len(r.headed) == 0 {
		return r.boxed
	}
	var inside []roadmapPhase
	rest := r.headed
	for _, heading := range r.doc.Headings {
		if n, _ := parsePhaseTitle(heading.Text); n != "" || !names(heading.Text, milestone) {
			continue
		}
		for ; len(rest) > 0 && rest[0].line < heading.End; rest = rest[1:] {
			if rest[0].line > heading.Line {
				inside = append(inside, rest[0])
			}
		}
	}
	if len(inside) > 0 {
		return inside
	}
	return r.headed
}

// names reports whether a heading has the milestone as a whole word, so that
// v1.1 is not found in v1.10 or v1.1.2.
func names(heading, milestone string) bool {
	words := func(text string) string {
		fields := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return strings.ReplaceAll(" "+strings.Join(fields, " ")+" ", ". ", " ")
	}
	return strings.TrimSpace(words(milestone)) != "" && strings.Contains(words(heading), words(milestone))
}
