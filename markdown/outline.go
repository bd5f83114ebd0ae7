package markdown

import "strings"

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

// ProseLines returns a document's lines, trimmed, with those of the code fences
// that Outline skips left empty.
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
