package markdown

import (
	"bytes"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// maxNesting limits how deep lists and quotes may nest, which limits the work for each line.
const maxNesting = 16

// A scanner finds the headings and code fences of a document, in one pass that
// keeps nothing of any other line. It follows CommonMark, but for three things
// that people mean otherwise:
//
//   - HTML is text, since a heading often comes straight after <details>.
//   - A fence that nothing closes is text, so that one stray line of backticks
//     cannot hide the rest of the file.
//   - "Status: done" above a rule is a field and a rule, and no heading.
type scanner struct {
	src         []byte
	hasNoBreaks bool
	// nests lets a ```sh code block lie inside a ```markdown one, which CommonMark does not allow.
	nests bool

	// sections are the headings outside lists and quotes. Where each section ends is worked out after the scan.
	sections []Section
	fences   []lineRange
	// unclosed remembers, for backticks and for tildes, that no fence of this length or more has a closing line
	// further on (0 if unknown). It saves searching the rest of the file again.
	unclosed [2]int

	position
	containers []container
	// paragraph is how many lines of the current paragraph have been read, and paragraphStart is its byte offset.
	paragraph, paragraphStart int
	// fence is the opening backticks or tildes of a code fence that is open in a list or quote.
	fence []byte
}

// A position is the line last read: its number from 1, and its bytes from start up to next.
type position struct{ line, start, next int }

type lineRange struct{ first, last int }

// A container is a block quote or a list item that the current line may continue.
type container struct {
	// width is the indentation of an item's content, and 0 for a quote.
	width int
	// empty is set for an item that has no content yet. A blank line ends it.
	empty bool
}

// scan finds the headings and code fences of a document, starting at from, the end of the frontmatter.
func scan(src []byte, from position, nests bool) *scanner {
	s := &scanner{src: withLF(src), hasNoBreaks: textfile.HasNoBreakSpace(src), nests: nests, position: from}
	for s.next < len(src) {
		s.read(s.nextLine())
	}
	return s
}

func (s *scanner) nextLine() cursor {
	s.line++
	s.start = s.next
	s.next = len(s.src)
	if length := bytes.IndexByte(s.src[s.start:], '\n'); length >= 0 {
		s.next = s.start + length + 1
	}
	return newCursor(s.text(s.start, s.next))
}

// text returns src[from:to] with no-break spaces turned into spaces, and trailing white space removed.
func (s *scanner) text(from, to int) []byte {
	text := s.src[from:to]
	if s.hasNoBreaks {
		text = textfile.Spaces(text)
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func (s *scanner) read(line cursor) {
	depth := s.continueContainers(&line)
	inside := depth == len(s.containers)
	if inside && s.fence != nil {
		s.fences[len(s.fences)-1].last = s.line
		if line.closesFence(s.fence) {
			s.fence = nil
		}
		return
	}
	s.fence = nil
	if inside && s.paragraph > 0 && line.isUnderline() {
		s.addUnderlined(line.text[0])
		return
	}
	for depth < maxNesting {
		opened, ok := line.openContainer(inside && s.paragraph > 0)
		if !ok {
			break
		}
		s.containers = append(s.containers[:depth], opened)
		s.paragraph = 0
		depth++
	}
	switch {
	case len(line.text) == 0, s.readBlock(line, depth):
		s.paragraph = 0
	case s.paragraph > 0:
		s.paragraph++
		return // a paragraph may go on without its quote marks or indentation
	case !line.isCode():
		s.paragraph, s.paragraphStart = 1, s.start
	}
	s.containers = s.containers[:depth]
}

// continueContainers counts the open quotes and list items that a line is still inside, and
// moves past the ">" marks and the indentation that show it.
func (s *scanner) continueContainers(line *cursor) int {
	for i, c := range s.containers {
		switch {
		case c.width == 0:
			if !line.cutQuoteMark() {
				return i
			}
		case len(line.text) == 0:
			if c.empty {
				return i
			}
		case line.indent < c.width:
			return i
		default:
			line.indent -= c.width
			s.containers[i].empty = false
		}
	}
	return len(s.containers)
}

// readBlock reads a heading, a rule or a code fence, and reports whether the line starts one.
func (s *scanner) readBlock(line cursor, depth int) bool {
	switch level := headingLevel(line.text); {
	case line.isCode():
		return false
	case level > 0:
		if depth == 0 {
			s.sections = append(s.sections, Section{Level: level, Title: headingTitle(line.text), Span: Span{First: s.line, Start: s.start}, Body: s.next})
		}
		return true
	case !opensFence(line.text):
		return isRule(line.text)
	case depth == 0:
		return s.skipFence(line.text)
	}
	s.fence = line.text[:runLength(line.text)]
	s.fences = append(s.fences, lineRange{s.line, s.line})
	return true
}

// addUnderlined ends a paragraph at a line of "===" or "---". A paragraph of one line is then a
// heading.
func (s *scanner) addUnderlined(mark byte) {
	lines := s.paragraph
	s.paragraph = 0
	if lines > 1 || len(s.containers) > 0 {
		return
	}
	title := string(bytes.TrimSpace(s.text(s.paragraphStart, s.start)))
	if strings.ContainsAny(title, ":|<") {
		return
	}
	section := Section{Level: 1, Title: title, Span: Span{First: s.line - 1, Start: s.paragraphStart}, Body: s.next}
	if mark == '-' {
		section.Level = 2
	}
	s.sections = append(s.sections, section)
}

// skipFence reads to the end of a code fence that is outside lists and quotes. If nothing closes
// the fence, it reads nothing and returns false.
func (s *scanner) skipFence(opener []byte) bool {
	marks := opener[:runLength(opener)]
	unclosed := &s.unclosed[strings.IndexByte("`~", marks[0])]
	if *unclosed > 0 && len(marks) >= *unclosed {
		return false
	}
	language := string(bytes.ToLower(bytes.TrimSpace(opener[len(marks):])))
	nests := s.nests && (language == "markdown" || language == "md")
	opened, longest, depth := s.position, 2, 1
	for s.next < len(s.src) {
		switch line := s.nextLine(); {
		case line.isCode() || len(line.text) < 3 || line.text[0] != marks[0]:
		case line.closesFence(marks):
			depth--
		case runLength(line.text) == len(line.text):
			longest = max(longest, len(line.text))
		case nests && runLength(line.text) == len(marks) && opensFence(line.text):
			depth++
		}
		if depth == 0 {
			s.fences = append(s.fences, lineRange{opened.line, s.line})
			return true
		}
	}
	s.position = opened
	if nests {
		s.nests = false // stop nesting from here on, or each unclosed ```markdown would be scanned to the end
		return s.skipFence(opener)
	}
	*unclosed = longest + 1
	return false
}

// closedSections sets where each section ends, at the next heading of the same or a higher rank, and returns them.
func (s *scanner) closedSections() []Section {
	var open []*Section
	for i := range s.sections {
		section := &s.sections[i]
		section.Last, section.End = s.line, len(s.src)
		for len(open) > 0 && open[len(open)-1].Level >= section.Level {
			ended := open[len(open)-1]
			ended.Last, ended.End = section.First-1, section.Start
			open = open[:len(open)-1]
		}
		open = append(open, section)
	}
	return s.sections
}
