package markdown

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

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
		level = hashes([]byte(name))
	}
	name = strings.TrimSpace(name[level:])
	best := 1
	for _, section := range sections {
		switch fit := fit(section.Title, name); {
		case level > 0 && section.Level != level:
		case fit > best:
			best, found = fit, []Section{section}
		case fit == best:
			found = append(found, section)
		}
	}
	return found
}

// fit grades how well a name fits a title; 0 is not at all.
func fit(title, name string) int {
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

// LineSpan returns the lines from first to last, or to the end if there are
// fewer. It fails if there is no line first.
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

// Splice returns the pieces of src with text in place of a span, or nil if that
// changes nothing. The text takes the line ending of the span's first line,
// and ends with one unless the span ended the file without.
func (s Span) Splice(src, text []byte) [][]byte {
	old := src[s.Start:s.End]
	if bytes.Equal(old, text) {
		return nil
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
	return [][]byte{src[:s.Start], text, src[s.End:]}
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

// Put is like Splice, for a section. The old heading is kept, unless the text starts with a
// heading of the same or a higher rank.
func (s Section) Put(src, text []byte) ([][]byte, error) {
	if bytes.Equal(src[s.Start:s.End], text) {
		return nil, nil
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
		// The next heading is an underlined one, which a paragraph would swallow.
		text = append(bytes.Clone(bytes.TrimRight(text, "\r\n")), "\n\n"...)
	}
	return span.Splice(src, text), nil
}
