// Package section reads and edits one part of a markdown file that is too
// large for an agent's tools.
package section

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// MaxSize is the most bytes that a file, or new text for it, may have.
const MaxSize = 1 << 30

// A Part is the piece of a file that the user named: the section below Heading, or the lines
// from First to Last if First is set.
type Part struct {
	Path, Heading string
	First, Last   int
}

// Get returns the part's text.
func (p Part) Get() ([]byte, error) {
	src, err := Read(p.Path)
	if err != nil {
		return nil, err
	}
	found, err := p.find(src, p.outline(src))
	if err != nil {
		return nil, err
	}
	return src[found.Start:found.End], nil
}

func (p Part) outline(src []byte) []markdown.Section {
	if p.First > 0 {
		return nil // a range of lines is found faster without parsing the headings
	}
	return markdown.Outline(src)
}

func (p Part) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", textfile.Visible(p.Path), fmt.Errorf(format, args...))
}

// find returns the section that p names. For a range of lines, only its Span is set.
func (p Part) find(src []byte, sections []markdown.Section) (markdown.Section, error) {
	if p.First > 0 {
		span, err := markdown.LineSpan(src, p.First, p.Last)
		if err != nil {
			err = p.errorf("%w", err)
		}
		return markdown.Section{Span: span}, err
	}
	found := markdown.FindSections(sections, p.Heading)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return markdown.Section{}, p.errorf("%q fits %d headings:%s\nhint: name more of it, put its parent first as in 'Parent > Child', or use --lines",
			p.Heading, len(found), candidateLines(found))
	}
	near := slices.DeleteFunc(sections, func(s markdown.Section) bool {
		return !strings.Contains(strings.ToLower(s.Title), strings.ToLower(p.Heading))
	})
	if len(near) > 0 {
		return markdown.Section{}, p.errorf("no heading starts with %q; these hold it:%s", p.Heading, candidateLines(near))
	}
	return markdown.Section{}, p.errorf("there is no heading %q\nhint: `gsd-state section list` lists them, and `section put --create` adds one", p.Heading)
}

// candidateLines lists the headings that the user may have meant, each after a line break.
func candidateLines(sections []markdown.Section) string {
	const most = 20
	lines := seq.Map(sections[:min(most, len(sections))], Describe)
	if len(sections) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(sections)-most))
	}
	return "\n" + strings.Join(lines, "\n")
}

// Describe formats a section for "gsd-state section list": its range of lines, size and heading.
func Describe(s markdown.Section) string {
	size := fmt.Sprintf("%d B ", s.End-s.Start)
	if s.End-s.Start >= 1000 {
		size = fmt.Sprintf("%.1f kB", float64(s.End-s.Start)/1000)
	}
	return fmt.Sprintf("%13s %10s  %s %s", fmt.Sprintf("%d-%d", s.First, s.Last), size, strings.Repeat("#", s.Level), markdown.OneLine(s.Title))
}

// Read returns a whole file.
func Read(path string) ([]byte, error) {
	file, err := confine.Named(path)
	if err != nil {
		return nil, err
	}
	src, err := lockedfile.Read(file, MaxSize)
	if err != nil {
		return nil, err
	}
	return src, Check(path, src)
}

// Check refuses a missing file, and bytes that are not text.
func Check(path string, src []byte) error {
	switch {
	case src == nil:
		return fmt.Errorf("there is no file %s; check its name", textfile.Visible(path))
	case bytes.IndexByte(src[:min(len(src), 1024)], 0) >= 0:
		return fmt.Errorf("%s is binary or UTF-16; save it as UTF-8", textfile.Visible(path))
	}
	return nil
}
