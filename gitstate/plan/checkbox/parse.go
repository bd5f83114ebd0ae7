package checkbox

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

const spaces = " \t"

// IsConflictMarker reports whether a line starts or ends a conflict that a merge has left.
func IsConflictMarker(line string) bool {
	return strings.HasPrefix(line, "<<<<<<< ") || strings.HasPrefix(line, ">>>>>>> ")
}

var (
	ownID = lazyregexp.New(`^[*\x60\[]*(?:Task )?(?:(T\d+[a-z]?(?:\.\d+)*|[A-Z]+-\d{2,}[a-z]?|[A-Z]{1,3}\d{3}[a-z]?|\d+[a-z]?(?:\.\d+[a-z]?)+|0\d-\d\d)[.:)]?|(\d+[a-z]?)[.:)])` +
		`[*\x60\]]*:?(?:\s+|$)`)
	headingNumber = lazyregexp.New(`(?i)^(?:[^\pL]|phase \w+\b|(?:step|task|stage|part|milestone) \d+|[a-z]\d*\.)*`)
	label         = lazyregexp.New(`^(?:\[(P|US\d+)\]|\((P)\))\s+`)
	// unknownBox matches a line that looks like a box but is not counted. A letter or word in brackets, as in "-
	// [done] A", matches only in a list item, and Spec Kit's label [P] never does.
	unknownBox = lazyregexp.New(`^(?:[\s>]|\x1b\[[\d;]*m)*(?:` +
		`(?:(?:[-*+]|\d+[.)]|#+)\s*)*\\?\[\s*(?:[xX]|[^\pL\pN\s\]]\pM?)?\s*\\?\](?:[^(\[:]|$)|` +
		`(?:[-*+]|\d+[.)])\s+\[(?:[^\PLP]|(?i:xx|ok|done|todo|wip|open|skip(?:ped)?|blocked|deferred|failed|cancell?ed|partial|pending|in[ -]progress|n/?a))\]\s|` +
		// The last patterns find "[ ]" with no space before the text, after an id, or in a table.
		`(?:[-*+•#]+|\w[.)])?[\s\pZ*~]*(?:[A-Z-]*\d[\w.]*:?[\s*]+)?\[ \]|#.*\[ \]\s*$|\|(?:.*\|)?\s*(?:- )?\[ \]\s*\||[-*+]\s+[☐⬜])`)
)

// Parse finds the boxes in Markdown text, which textfile.Decode has already decoded.
func Parse(text []byte) *List { return InDoc(markdown.Parse(text), text) }

// InDoc is Parse for a text whose Markdown is parsed already.
func InDoc(doc *markdown.Doc, text []byte) *List {
	p := parser{commented: Commented(doc), headings: doc.Headings}
	for i, line := range doc.Lines {
		p.read(i, line)
	}
	l := InText(p.boxes, text)
	l.Unknown = p.unknown
	return l
}

type parser struct {
	commented []bool
	// headings are the file's headings yet to be reached, and above are the headings that the current line is
	// under.
	headings, above []markdown.Heading
	// path is the enclosing headings' titles, one on a line. names is the same without numbers such as "Phase 5:".
	path, names string
	// section counts the headings that have been reached.
	section int

	boxes   []Box
	unknown []int
	// parents are the last box and its ancestors, outermost first: the possible parents of the next box.
	parents []parent
	// detailed is set directly after a box, while indented lines are still added to that box's Details.
	detailed bool
	// inConflict is set between the <<<<<<< and >>>>>>> of a merge conflict.
	inConflict bool
}

type parent struct{ index, section, indent int }

func (p *parser) read(i int, line markdown.Line) {
	if len(p.headings) > 0 && p.headings[0].Line == i {
		p.enter(p.headings[0])
	}
	if line.Literal || p.commented[i] || line.Blank() {
		return
	}
	b, parallel, isBox := parseLine(line.Text)
	indent := indentOf(line.Text)
	switch {
	case isBox:
		b.Line, b.Headings = i, p.path
		b.Offset += line.Offset()
		if parallel {
			b.Batch = 1 + p.section
		}
		if p.inConflict {
			b.Person = "it stands in a merge conflict"
		}
		p.add(b, indent)
	case IsConflictMarker(line.Text):
		p.inConflict, p.detailed = line.Text[0] == '<', false
	case strings.ContainsAny(line.Text, "[☐⬜") && unknownBox().MatchString(line.Text):
		p.unknown = append(p.unknown, i)
		p.detailed = false
	case p.detailed && indent > p.parents[len(p.parents)-1].indent:
		last := &p.boxes[len(p.boxes)-1]
		last.Details = append(last.Details, strings.TrimSpace(line.Text))
	default:
		p.detailed = false
	}
}

func (p *parser) enter(h markdown.Heading) {
	p.above = append(slices.DeleteFunc(p.above, func(outer markdown.Heading) bool { return outer.Level >= h.Level }), h)
	titles, names := make([]string, len(p.above)), make([]string, len(p.above))
	for i, outer := range p.above {
		titles[i] = plan.TidyTitle(outer.Text)
		names[i] = cmp.Or(unnumbered(titles[i]), titles[i])
	}
	p.path, p.names = strings.Join(titles, "\n"), strings.Join(names, "\n")
	p.headings, p.section = p.headings[1:], p.section+1
}

// unnumbered returns a heading without its number or "Phase 5:".
func unnumbered(heading string) string { return headingNumber().ReplaceAllString(heading, "") }

// add appends a box, and finds its parent by the indent or else by the id: in Kiro's lists, task 1.1 is often
// indented no further than task 1.
func (p *parser) add(b Box, indent int) {
	b.Parent, b.within = None, p.names
	for ; len(p.parents) > 0; p.parents = p.parents[:len(p.parents)-1] {
		last := p.parents[len(p.parents)-1]
		outer := p.boxes[last.index]
		if last.section == p.section && indent > last.indent || outer.OwnID && strings.HasPrefix(b.ID, outer.ID+".") {
			b.Parent, b.within = last.index, p.names+"\n"+outer.Title
			break
		}
	}
	p.parents = append(p.parents, parent{len(p.boxes), p.section, indent})
	p.boxes = append(p.boxes, b)
	p.detailed = true
}

func indentOf(line string) int {
	const tabWidth = 4
	margin := line[:len(line)-len(strings.TrimLeft(line, spaces))]
	return len(margin) + (tabWidth-1)*strings.Count(margin, "\t")
}

// Cut splits a list item such as "- [x] Title". It returns the offset of the character between the brackets, and
// the text after them. The offset is -1 if there is no box, or that character is not in marks.
func Cut(line, marks string) (offset int, text string) {
	item := strings.TrimLeft(line, spaces)
	if digits, rest := plan.CutDigits(item); digits != "" && rest != "" && (rest[0] == '.' || rest[0] == ')') {
		item = rest
	} else if item == "" || !strings.ContainsAny(item[:1], "-*+") {
		return -1, ""
	}
	item = strings.TrimLeft(item[1:], spaces)
	if len(item) < len("[ ]") || item[0] != '[' || item[2] != ']' || !strings.ContainsAny(item[1:2], marks) {
		return -1, ""
	}
	return len(line) - len(item) + 1, item[len("[ ]"):]
}

func parseLine(line string) (b Box, parallel, isBox bool) {
	at, text := Cut(line, Marks)
	if at < len("- [") || !strings.ContainsAny(line[at-2:at-1], spaces) {
		return Box{}, false, false
	}
	if strings.HasPrefix(text, "* ") || strings.HasPrefix(text, `\* `) {
		_, text, _ = strings.Cut(text, "*")
		b.Optional = true
	}
	if strings.TrimSpace(text) == "" || !strings.ContainsAny(text[:1], spaces) {
		return Box{}, false, false
	}
	b.Offset, text = at, cutLabels(strings.TrimSpace(text), &parallel)
	if id := ownID().FindStringSubmatch(text); id != nil {
		b.ID, b.OwnID = id[1]+id[2], true
		text = cutLabels(text[len(id[0]):], &parallel)
	}
	b.Words = strings.TrimLeft(text, "—– ")
	b.Title = plan.TidyTitle(b.Words)
	if !b.OwnID {
		b.ID = cmp.Or(Slug(b.Title), "task")
	}
	return b, parallel || strings.HasSuffix(text, " (P)"), true
}

// cutLabels drops leading labels: Spec Kit's [P] and [US1], and Kiro's (P). A P sets *parallel.
func cutLabels(text string, parallel *bool) string {
	for strings.HasPrefix(text, "[") || strings.HasPrefix(text, "(") {
		match := label().FindStringSubmatch(text)
		if match == nil {
			break
		}
		*parallel, text = *parallel || match[1]+match[2] == "P", text[len(match[0]):]
	}
	return text
}

// AsID turns another tool's task id into one word without ":" or "/", which are the separators in a history row's
// "LIST/ID: Title".
func AsID(id string) string {
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' || r == ':' || r == '/' || r == '*' }
	if len(id) <= plan.MaxTitle && !strings.ContainsFunc(id, isOdd) {
		return id // the usual case, which must be quick for thousands of tasks
	}
	return strings.Join(strings.Fields(strings.NewReplacer(":", " ", "/", " ").Replace(plan.TidyTitle(id))), "-")
}

// Slug returns the first words of a text as an id that needs no quotes in a shell:
// add-the-user-model.
func Slug(text string) string {
	const maxWords, maxLetters = 5, 40
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	slug := []rune(strings.Join(words[:min(len(words), maxWords)], "-"))
	return strings.TrimSuffix(string(slug[:min(len(slug), maxLetters)]), "-")
}

// Commented reports for each line whether it is inside an HTML comment that starts a line and spans
// several. A comment that is never closed hides nothing.
func Commented(doc *markdown.Doc) []bool {
	commented, start := make([]bool, len(doc.Lines)), -1
	for i, line := range doc.Lines {
		closes := strings.Contains(line.Text, "-->")
		switch {
		case start >= 0 && closes:
			for ; start <= i; start++ {
				commented[start] = true
			}
			start = -1
		case start < 0 && !closes && !line.Literal && strings.HasPrefix(strings.TrimSpace(line.Text), "<!--"):
			start = i
		}
	}
	return commented
}

// Text returns a task's whole text from its file: b.Section if that is set, or else the box's line and the lines
// that continue its list item.
func Text(text []byte, b Box) string {
	if b.Section != "" {
		return b.Section
	}
	lines := strings.Split(string(text), "\n")
	if b.Line >= len(lines) {
		return b.Title
	}
	first := lines[b.Line]
	end := b.Line + 1
	for i := end; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if line == "" {
			continue
		}
		_, _, isBox := parseLine(lines[i])
		isWrapped := i == end && !isBox && !strings.ContainsAny(line[:1], "#-*+|<")
		if indentOf(lines[i]) <= indentOf(first) && !isWrapped {
			break
		}
		end = i + 1
	}
	return strings.Join(lines[b.Line:end], "\n")
}
