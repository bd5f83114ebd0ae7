package markdown

import (
	"bytes"
	"strings"
)

// A Span is a run of whole lines: those from First to Last, counted from 1,
// which are the bytes from Start up to End.
type Span struct{ First, Last, Start, End int }

// A Section is a heading with all that it holds, subsections included.
type Section struct {
	Level int
	Title string
	Span
	// Body is the offset of the line after the heading.
	Body int
}

// Outline finds the sections that Parse finds, in one pass that keeps nothing
// of any other line. It is for files of many megabytes.
//
// It departs from Parse in one way. Agents put a ```sh block inside a
// ```markdown one and mean it to nest, so it does: by CommonMark its end would
// close the outer block, and the next fence would hide whole sections.
func Outline(src []byte) []Section {
	o := scan(src)
	var open []*Section
	for i := range o.sections {
		section := &o.sections[i]
		section.Last, section.End = o.line, len(src)
		for len(open) > 0 && open[len(open)-1].Level >= section.Level {
			ended := open[len(open)-1]
			ended.Last, ended.End, open = section.First-1, section.Start, open[:len(open)-1]
		}
		open = append(open, section)
	}
	return o.sections
}

// ProseLines returns a document's lines, trimmed, with those of the code fences
// that Outline skips left empty.
func ProseLines(src []byte) []string {
	lines := strings.Split(strings.TrimPrefix(string(src), bom), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	for _, fence := range scan(src).fences {
		clear(lines[fence.first-1 : fence.last])
	}
	return lines
}

type lineRange struct{ first, last int }

// An outliner reads the top level of a document. A heading inside a list or a
// quote opens no section, so of those it needs to know only where they end.
type outliner struct {
	src      []byte
	sections []Section
	fences   []lineRange

	// The line last read has the number line, and lies from start up to next.
	line, start, next int

	// paragraph counts the lines of an open top-level paragraph, whose first
	// lies from paragraphStart.
	paragraph, paragraphStart int
	// item is the indentation of an open list item's content, or 0.
	item int
	// lazy is set while a paragraph is open inside a list item or a quote.
	lazy bool
	// inner is the fence that is open inside the list item or the quote.
	inner []byte

	// unclosed has the shortest fence of backticks, and of tildes, that nothing closes.
	unclosed [2]int
	// flat is set once nesting has left a fence open, so that it is tried once.
	flat bool
}

func scan(src []byte) *outliner {
	o := &outliner{src: src, next: len(src) - len(bytes.TrimPrefix(src, []byte(bom)))}
	// Frontmatter is short, and split knows it.
	if head := split(string(src[:min(len(src), 64<<10)])); head.Body > 0 {
		o.line, o.next = head.Body, head.offset(head.Body)
	}
	for o.next < len(src) {
		o.read(o.nextLine())
	}
	return o
}

// nextLine returns a line's indentation and the rest of it.
func (o *outliner) nextLine() (indent int, text []byte) {
	o.line, o.start = o.line+1, o.next
	if o.next = o.start + bytes.IndexByte(o.src[o.start:], '\n') + 1; o.next == o.start {
		o.next = len(o.src)
	}
	text = o.src[o.start:o.next]
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return cutIndent(text, 0)
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func cutIndent(text []byte, column int) (int, []byte) {
	for ; len(text) > 0 && (text[0] == ' ' || text[0] == '\t'); text = text[1:] {
		if column++; text[0] == '\t' {
			column += -column & 3
		}
	}
	return column, text
}

func (o *outliner) read(indent int, text []byte) {
	switch {
	case len(text) == 0:
		o.paragraph, o.lazy = 0, false
		return
	case o.item > 0 && indent >= o.item:
		o.readInner(indent-o.item, text)
		return
	case indent < 4 && o.opensBlock(indent, text), o.lazy:
		return
	}
	o.item, o.inner = 0, nil
	if o.paragraph == 0 && indent < 4 {
		o.paragraph, o.paragraphStart = 1, o.start
	} else if o.paragraph > 0 {
		o.paragraph++
	}
}

// opensBlock reads a line that is not a paragraph's, and reports whether this is one.
func (o *outliner) opensBlock(indent int, text []byte) bool {
	if c := text[0]; c|0x20 >= 'a' && c|0x20 <= 'z' {
		return false
	}
	switch content, rest := listItem(indent, text, o.paragraph > 0); {
	case o.paragraph > 0 && (text[0] == '=' || text[0] == '-') && run(text) == len(text):
		o.addUnderlined(text[0])
	case hashes(text) > 0:
		o.sections = append(o.sections, Section{Level: hashes(text), Title: hashedTitle(text), Span: Span{First: o.line, Start: o.start}, Body: o.next})
	case isBreak(text), opensFence(text) && o.skipFence(text):
	case text[0] == '>':
		if o.item > 0 {
			o.item, o.inner, o.lazy = 0, nil, false
		}
		o.paragraph = 0
		column, quoted := cutIndent(text[1:], 0)
		o.readInner(column-1, quoted)
		return true
	case content > 0:
		o.item, o.paragraph, o.inner, o.lazy = content, 0, nil, false
		o.readInner(0, rest)
		return true
	default:
		return false
	}
	o.item, o.paragraph, o.inner, o.lazy = 0, 0, nil, false
	return true
}

// readInner follows a list item or a quote far enough to know whether the next
// line could go on with its paragraph.
func (o *outliner) readInner(indent int, text []byte) {
	switch {
	case o.inner != nil:
		if o.fences[len(o.fences)-1].last = o.line; closesFence(text, o.inner) {
			o.inner = nil
		}
	case len(text) == 0 || hashes(text) > 0 || isBreak(text) || o.lazy && (text[0] == '=' || text[0] == '-') && run(text) == len(text):
		o.lazy = false
	case opensFence(text):
		o.inner, o.lazy, o.fences = text, false, append(o.fences, lineRange{o.line, o.line})
	case indent < 4:
		o.lazy = true
	}
}

func (o *outliner) addUnderlined(mark byte) {
	title := bytes.TrimSpace(o.src[o.paragraphStart:o.start])
	if o.paragraph > 1 || bytes.ContainsAny(title, ":|<") {
		return // as in addHeading
	}
	section := Section{Level: 1, Title: string(title), Span: Span{First: o.line - 1, Start: o.paragraphStart}, Body: o.next}
	if mark == '-' {
		section.Level = 2
	}
	o.sections = append(o.sections, section)
}

// skipFence reads to the end of a code fence. One that nothing closes is plain
// text, as it is to fenceParser.
func (o *outliner) skipFence(opener []byte) bool {
	unclosed := &o.unclosed[strings.IndexByte("`~", opener[0])]
	if *unclosed > 0 && run(opener) >= *unclosed {
		return false
	}
	marks := opener[:run(opener)]
	language := string(bytes.ToLower(bytes.TrimSpace(opener[len(marks):])))
	nests := !o.flat && (language == "markdown" || language == "md")
	line, start, next, longest, depth := o.line, o.start, o.next, 2, 1
	for o.next < len(o.src) {
		switch indent, text := o.nextLine(); {
		case indent >= 4 || len(text) < 3 || text[0] != marks[0]:
		case closesFence(text, marks):
			if depth--; depth == 0 {
				o.fences = append(o.fences, lineRange{line, o.line})
				return true
			}
		case run(text) == len(text):
			longest = max(longest, len(text))
		case nests && run(text) == len(marks) && opensFence(text):
			depth++
		}
	}
	if o.line, o.start, o.next = line, start, next; nests {
		o.flat = true
		return o.skipFence(opener)
	}
	*unclosed = longest + 1
	return false
}

// run counts how often a text repeats its first byte at its start.
func run(text []byte) (n int) {
	for n < len(text) && text[n] == text[0] {
		n++
	}
	return n
}

func opensFence(text []byte) bool {
	n := run(text)
	return n >= 3 && (text[0] == '~' || text[0] == '`' && bytes.IndexByte(text[n:], '`') < 0)
}

func closesFence(text, opener []byte) bool {
	return len(text) > 0 && text[0] == opener[0] && run(text) == len(text) && run(opener[:min(len(opener), len(text)+1)]) <= len(text)
}

// hashes returns the level of a "## Heading" line, or 0.
func hashes(text []byte) int {
	if n := run(text); text[0] == '#' && n <= 6 && (n == len(text) || isSpace(text[n])) {
		return n
	}
	return 0
}

func hashedTitle(text []byte) string {
	title := text[run(text):]
	if open := bytes.TrimRight(title, "#"); len(open) > 0 && isSpace(open[len(open)-1]) {
		title = open
	}
	return string(bytes.TrimSpace(title))
}

func isBreak(text []byte) bool {
	marks := 0
	for _, c := range text {
		if c == text[0] && (c == '-' || c == '*' || c == '_') {
			marks++
		} else if !isSpace(c) {
			return false
		}
	}
	return marks >= 3
}

// listItem returns the column at which an item's content starts, or 0 if the
// line opens none, and that content.
func listItem(indent int, text []byte, inParagraph bool) (column int, content []byte) {
	digits := 0
	for digits < min(9, len(text)-1) && text[digits] >= '0' && text[digits] <= '9' {
		digits++
	}
	mark, rest := text[digits], text[digits+1:]
	numbered, bulleted := digits > 0 && (mark == '.' || mark == ')'), digits == 0 && (mark == '-' || mark == '+' || mark == '*')
	if !numbered && !bulleted || len(rest) > 0 && !isSpace(rest[0]) || inParagraph && (len(rest) == 0 || numbered && string(text[:digits]) != "1") {
		return 0, nil
	}
	after := indent + digits + 1
	if column, content = cutIndent(rest, after); len(content) == 0 || column-after > 4 {
		return after + 1, nil
	}
	return column, content
}
