// Package markdown reads and edits markdown that people also write. It works
// on lines of the source and never renders a document back, so every byte
// outside an edit stays as it was, line endings and byte order mark included.
package markdown

import (
	"sort"
	"strings"
)

const bom = "\uFEFF"

// A Doc is a parsed document. Its lines are numbered from 0.
type Doc struct {
	Lines    []Line
	Headings []Heading
	// Body is the first line after the frontmatter, and 0 if there is none.
	Body int

	src string
	eol string
}

// A Line is one line of a Doc, without its line ending.
type Line struct {
	Text string
	// Literal is set in a code fence and in the frontmatter, where text is
	// never a heading, a field or a marker.
	Literal bool

	start int
}

// Blank reports whether the line holds only white space.
func (l Line) Blank() bool { return strings.TrimSpace(l.Text) == "" }

// A Heading opens a section, which ends before the next heading of the same
// or a higher rank.
type Heading struct {
	Level int
	Text  string
	// Line is the heading's line, Body the first line after it, and End the
	// first line after its section.
	Line, Body, End int
}

// Parse reads a document. Any bytes are a document.
func Parse(src []byte) *Doc {
	d := split(string(src))
	for i := range d.Body {
		d.Lines[i].Literal = true
	}
	d.findBlocks(src)
	return d
}

// split finds the lines and the frontmatter, which need no block parser.
func split(src string) *Doc {
	d := &Doc{src: src, eol: lineEnding(src), Lines: make([]Line, 0, strings.Count(src, "\n")+1)}
	start := len(src) - len(strings.TrimPrefix(src, bom))
	for line := range strings.Lines(src[start:]) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		d.Lines = append(d.Lines, Line{Text: text, start: start})
		start += len(line)
	}
	if _, end, ok := d.YAMLBlock(0); ok {
		d.Body = end + 1
	}
	return d
}

// lineEnding returns the one that most lines have.
func lineEnding(src string) string {
	if 2*strings.Count(src, "\r\n") > strings.Count(src, "\n") {
		return "\r\n"
	}
	return "\n"
}

// offset returns where a line starts, or the end of the source past the last.
func (d *Doc) offset(line int) int {
	if line >= len(d.Lines) {
		return len(d.src)
	}
	return d.Lines[line].start
}

func (d *Doc) lineAt(offset int) int {
	return max(0, sort.Search(len(d.Lines), func(i int) bool { return d.Lines[i].start > offset })-1)
}

// Text returns the text of the lines from up to but not including to.
func (d *Doc) Text(from, to int) []string {
	texts := make([]string, 0, to-from)
	for _, line := range d.Lines[from:to] {
		texts = append(texts, line.Text)
	}
	return texts
}
