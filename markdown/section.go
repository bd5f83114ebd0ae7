package markdown

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/internal/textfile"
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

// Outline finds the same sections as Parse, in one pass that stores no other lines. It is for
// files of many megabytes. Unlike Parse, it lets a ```sh block nest inside a ```markdown
// block, as agents intend when they write that. By CommonMark the inner block's end would
// close the outer one, and the next fence would hide whole sections.
func Outline(src []byte) []Section { return scanOutline(src).closedSections() }

// ProseLines returns a document's lines, trimmed. The lines of code fences are returned as "".
func ProseLines(src []byte) []string {
	lines := strings.Split(strings.TrimPrefix(string(withLF(src)), bom), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	for _, fence := range scanOutline(src).fences {
		clear(lines[fence.first-1 : fence.last])
	}
	return lines
}

func scanOutline(src []byte) *scanner {
	head := split(src[:min(len(src), maxYAML)])
	return scan(src, head.bodyPosition(), true)
}

// FindSections returns the sections that a name fits best. A name is a title,
// in any letter case, or its first words: "IV.A" fits "IV.A. Findings" and not
// "IV.AB". It may start with the heading's hashes, and "Parent > Child" looks
// for one title inside another.
func FindSections(sections []Section, name string) []Section {
	if found := bestFits(sections, name); len(found) > 0 {
		return found
	}
	last := strings.LastIndex(name, " > ")
	if last < 0 {
		return nil
	}
	var inside []Section
	parents := FindSections(sections, name[:last])
	for _, section := range sections {
		for len(parents) > 0 && parents[0].End <= section.Start {
			parents = parents[1:]
		}
		if len(parents) > 0 && parents[0].Start < section.Start {
			inside = append(inside, section)
		}
	}
	return bestFits(inside, name[last+len(" > "):])
}

func bestFits(sections []Section, name string) (found []Section) {
	level := 0
	if name = strings.TrimSpace(textfile.Spaces(name)); name != "" {
		level = headingLevel([]byte(name))
	}
	name = strings.TrimSpace(name[level:])
	best := 1
	for _, section := range sections {
		switch fit := fitOf(section.Title, name); {
		case level > 0 && section.Level != level:
		case fit > best:
			best, found = fit, []Section{section}
		case fit == best:
			found = append(found, section)
		}
	}
	return found
}

// fitOf grades how well a name fits a title: 3 if they are equal, 2 if they differ in letter case
// or emphasis, 1 if the name is the title's first words, and else 0.
func fitOf(title, name string) int {
	bare := strings.Trim(title, "*_`")
	switch {
	case title == name:
		return 3
	case strings.EqualFold(title, name), strings.EqualFold(bare, name):
		return 2
	case name == "" || len(bare) <= len(name) || !strings.EqualFold(bare[:len(name)], name):
		return 0
	}
	// The dot of "IV. Findings" ends a word, and that of "IV.A" does not.
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(bare[len(name):], "."))
	if unicode.IsLetter(next) || unicode.IsDigit(next) || next == '-' {
		return 0
	}
	return 1
}

// LineSpan returns the lines from first to last, or to the end of the file if it is shorter. It fails if first is
// past the end.
func LineSpan(src []byte, first, last int) (Span, error) {
	span := Span{First: first, End: len(src) - len(bytes.TrimPrefix(src, []byte(bom)))}
	for line := range bytes.Lines(withLF(src)[span.End:]) {
		span.Last++
		if span.Last == first {
			span.Start = span.End
		}
		span.End += len(line)
		if span.Last == last {
			break
		}
	}
	if first < 1 || span.Last < first {
		return Span{}, fmt.Errorf("there is no line %d: the last is %d", first, span.Last)
	}
	return span, nil
}

// Splice returns src with text in place of the span. The text gets the line ending of the span's first line. It
// also gets a final line ending, unless the span was the end of a file that had none.
func (s Span) Splice(src, text []byte) []byte {
	old := src[s.Start:s.End]
	if bytes.Equal(old, text) {
		return src
	}
	eol := s.lineEnding(src)
	text = bytes.TrimPrefix(text, []byte(bom))
	if crlf := bytes.Count(text, []byte("\r\n")); eol != "\n" && crlf == 0 {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte(eol))
	} else if eol != "\r\n" && crlf > 0 && !bytes.Contains(old, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte(eol))
	}
	if len(text) > 0 && !isTerminated(text, eol) && isTerminated(src[:s.End], eol) {
		text = append(text[:len(text):len(text)], eol...)
	}
	return slices.Concat(src[:s.Start], text, src[s.End:])
}

func (s Span) lineEnding(src []byte) string {
	if textfile.EndsLinesInCR(src) {
		return "\r"
	}
	end := s.Start + bytes.IndexByte(src[s.Start:], '\n')
	if end < s.Start {
		end = bytes.LastIndexByte(src, '\n')
	}
	if end > 0 && src[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// Put returns src with text in place of the section's body. The heading is replaced too, if the text starts with a
// heading of the same or a higher rank.
func (s Section) Put(src, text []byte) ([]byte, error) {
	if bytes.Equal(src[s.Start:s.End], text) {
		return src, nil
	}
	text = bytes.TrimPrefix(text, []byte(bom))
	o := scanOutline(text)
	if o.unclosed != [2]int{} {
		return nil, errors.New("the new text leaves a code fence open, which would hide the headings after it; close it")
	}
	span := s.Span
	if len(o.sections) == 0 || o.sections[0].Level > s.Level || len(bytes.TrimSpace(text[:o.sections[0].Start])) > 0 {
		span.Start = s.Body
		if s.Body > 0 && !isTerminated(src[:s.Body], s.lineEnding(src)) {
			text = append([]byte("\n"), text...)
		}
	}
	if rest := bytes.TrimLeft(src[s.End:], " "); len(rest) > 0 && !bytes.ContainsAny(rest[:1], "#\t\r\n") && o.paragraph > 0 {
		// The next heading is the underlined kind, which needs a blank line to separate it from the new text's
		// last paragraph.
		text = append(bytes.Clone(bytes.TrimRight(text, "\r\n")), "\n\n"...)
	}
	return span.Splice(src, text), nil
}
