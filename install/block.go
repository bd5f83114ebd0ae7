package install

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/ospath"
)

// These markers surround the lines that we add to a user's file. The start marker also notes if we created the
// file or added a line break, so that uninstalling can restore the file exactly.
const (
	blockStart = "# >>> gsd-state"
	blockEnd   = "# <<< gsd-state"

	madeFile   = " (made this file)"
	addedBreak = " (added a line break)"
)

// A block is the lines that we added to a file. Start and end are its byte offsets, markers included.
type block struct {
	start, end int
	remark     string
	lines      []string
}

// findBlock finds the first lines between "# >>> gsd-state" and "# <<< gsd-state".
func findBlock(text string) (block, bool) {
	var b block
	open, offset := false, 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		remark, starts := strings.CutPrefix(trimmed, blockStart)
		switch {
		case starts && slices.Contains([]string{"", madeFile, addedBreak}, remark):
			b, open = block{start: offset, remark: remark}, true
		case open && trimmed == blockEnd:
			b.end = offset + len(line)
			return b, true
		case open:
			b.lines = append(b.lines, strings.TrimRight(line, "\r\n"))
		}
		offset += len(line)
	}
	return block{}, false
}

func (b block) String() string {
	return blockStart + b.remark + "\n" + strings.Join(b.lines, "\n") + "\n" + blockEnd + "\n"
}

// withBlock inserts lines, between our markers, at the offset at. That must be the start of a line or the end of
// the text.
func withBlock(text string, at int, lines []string) string {
	if at > 0 && text[at-1] != '\n' {
		return text + "\n" + block{remark: addedBreak, lines: lines}.String()
	}
	return text[:at] + block{lines: lines}.String() + text[at:]
}

// withoutBlock removes our markers and the lines between them, and reports whether they say that we created the
// file.
func withoutBlock(text string) (rest string, made bool) {
	for {
		b, found := findBlock(text)
		if !found {
			return text, made
		}
		before, after := text[:b.start], text[b.end:]
		if b.remark == addedBreak && after == "" {
			before = strings.TrimSuffix(before, "\n")
		}
		text = before + after
		made = made || b.remark == madeFile
	}
}

// atEnd returns the offset for adding our lines at the end of a text.
func atEnd(text string) int { return len(text) }

// setBlock puts lines between our markers in a file, and reports whether the file changed. New markers go at the
// offset that pickOffset returns. A new file starts with header.
func (c *clone) setBlock(path, header string, pickOffset func(text string) int, lines []string) (bool, error) {
	text, err := read(path)
	if err != nil {
		return false, err
	}
	switch b, found := findBlock(text); {
	case found && slices.Equal(b.lines, lines):
		return false, nil
	case found:
		b.lines = lines
		text = text[:b.start] + b.String() + text[b.end:]
	case !ospath.Exists(path):
		text = header + block{remark: madeFile, lines: lines}.String()
	default:
		text = withBlock(text, pickOffset(text), lines)
	}
	if err := c.write(path, text); err != nil {
		return false, err
	}
	return true, nil
}

func hasBlock(path string) bool {
	_, found := findBlock(peek(path))
	return found
}

// removeBlock takes our marked lines out of a file. It deletes the file if we created it and nothing else is left.
func (c *clone) removeBlock(path string) error {
	text := peek(path)
	rest, made := withoutBlock(text)
	switch {
	case rest == text:
		return nil
	case made && (rest == "" || rest == shebang):
		return c.delete(path)
	}
	return c.write(path, rest)
}
