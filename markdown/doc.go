// Package markdown reads and edits markdown that people also write. It works
// on lines of the source and never renders a document back, so every byte
// outside an edit stays as it was, line endings and byte order mark included.
package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

const (
	bom = "\uFEFF"
	// blanks are the space, the tab and the no-break spaces.
	blanks = " \t" + textfile.NoBreakSpaces
)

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
	// Literal is set for a line in a code fence or in the frontmatter, whose text must not be read as markdown.
	Literal bool

	start int
}

// Offset returns where the line starts in the source, in bytes.
func (l Line) Offset() int { return l.start }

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

// Parse reads a markdown document. It never fails.
func Parse(src []byte) *Doc { return parse(src, false) }

// ParseNested is like Parse, but lets a ```sh block nest inside a ```markdown block.
func ParseNested(src []byte) *Doc { return parse(src, true) }

func parse(src []byte, nests bool) *Doc {
	d := split(src)
	found := scan(src, d.bodyPosition(), nests)
	for _, literal := range append(found.fences, lineRange{1, d.Body}) {
		for i := literal.first - 1; i < literal.last; i++ {
			d.Lines[i].Literal = true
		}
	}
	d.Headings = slices.Grow(d.Headings, len(found.sections))
	for _, s := range found.closedSections() {
		heading := Heading{Level: s.Level, Text: s.Title, Line: s.First - 1, Body: s.First, End: s.Last}
		if underlined := d.offset(heading.Body) < s.Body; underlined {
			heading.Body++
		}
		d.Headings = append(d.Headings, heading)
	}
	return d
}

// split returns a Doc with its lines and the end of its frontmatter, but no headings or code fences yet.
func split(src []byte) *Doc {
	lines := withLF(src)
	d := &Doc{src: string(src), eol: lineEnding(src), Lines: make([]Line, 0, bytes.Count(lines, []byte("\n"))+1)}
	start := len(src) - len(strings.TrimPrefix(d.src, bom))
	for line := range bytes.Lines(lines[start:]) {
		end := start + len(line)
		text := strings.TrimSuffix(strings.TrimSuffix(d.src[start:end], "\n"), "\r")
		d.Lines = append(d.Lines, Line{Text: text, start: start})
		start = end
	}
	if _, end, ok := d.YAMLBlock(0); ok {
		d.Body = end + 1
	}
	return d
}

func (d *Doc) bodyPosition() position { return position{line: d.Body, next: d.offset(d.Body)} }

// withLF replaces CR with LF in a document whose lines end in CR alone. Offsets stay the same.
// Any other document is returned as it is.
func withLF(src []byte) []byte {
	if !textfile.EndsLinesInCR(src) {
		return src
	}
	lines := bytes.Clone(src)
	for i, c := range src {
		if c == '\r' && !bytes.HasPrefix(src[i:], []byte("\r\n")) {
			lines[i] = '\n'
		}
	}
	return lines
}

// lineEnding returns the line ending that most lines have.
func lineEnding(src []byte) string {
	switch {
	case textfile.EndsLinesInCR(src):
		return "\r"
	case 2*bytes.Count(src, []byte("\r\n")) > bytes.Count(src, []byte("\n")):
		return "\r\n"
	}
	return "\n"
}

// isTerminated reports whether text ends with LF or with the line ending eol.
func isTerminated[T string | []byte](text T, eol string) bool {
	return len(text) > 0 && (text[len(text)-1] == '\n' || text[len(text)-1] == eol[len(eol)-1])
}

// offset returns the byte offset of a line, or the length of the source for a line after the last.
func (d *Doc) offset(line int) int {
	if line >= len(d.Lines) {
		return len(d.src)
	}
	return d.Lines[line].start
}

// Text returns the text of the lines in the range [from, to).
func (d *Doc) Text(from, to int) []string {
	texts := make([]string, 0, to-from)
	for _, line := range d.Lines[from:to] {
		texts = append(texts, line.Text)
	}
	return texts
}
