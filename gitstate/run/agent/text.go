package agent

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	// shortLineLength is where a quoted line is cut: long enough for an error message and its advice.
	shortLineLength = 320
	shownLines      = 30
	// tailSize is how many bytes of the output's end are kept: enough for an error and its stack trace.
	tailSize = 16 << 10
)

// plainLines returns the lines of some output that are not blank, without colours.
func plainLines(output string) []string {
	lines := strings.FieldsFunc(textfile.WithoutColours(output), func(r rune) bool { return r == '\n' || r == '\r' })
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}

// shortLine turns any text into one line of a bounded length, without colours.
func shortLine(text string) string {
	return markdown.Shorten(markdown.OneLine(textfile.WithoutColours(text)), shortLineLength)
}

func last[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }

func lastLine(lines []string) string { return shortLine(strings.Join(last(lines, 1), "")) }

// LastLines returns the end of some output, as plain text of a bounded size.
func LastLines(output string) string {
	lines := last(plainLines(output), shownLines)
	for i, line := range lines {
		lines[i] = shortLine(line)
	}
	return strings.Join(lines, "\n")
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	if len(*t) > 2*tailSize {
		*t = append((*t)[:0], last(*t, tailSize)...)
	}
	*t = append(*t, last(data, tailSize)...)
	return len(data), nil
}

// linesBut returns the non-blank lines, except those of the prompt, which some programs print back.
func (t tail) linesBut(prompt string) []string {
	prompted := plainLines(prompt)
	return slices.DeleteFunc(plainLines(t.String()), func(line string) bool { return slices.Contains(prompted, line) })
}

func (t tail) String() string { return string(last(t, tailSize)) }
