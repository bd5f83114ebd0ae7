package markdown

import "bytes"

const (
	tabWidth = 4
	// codeIndent is the indentation that makes a line code.
	codeIndent = 4
	// maxDigits is the length of the longest number that starts a list item.
	maxDigits = 9
)

// A cursor is the unread rest of a line: its indentation in columns, then its text.
type cursor struct {
	indent int
	text   []byte
	// column is where text starts in the whole line. The width of a tab depends on it.
	column int
}

func newCursor(line []byte) cursor { return cursor{text: line}.after(0) }

// after returns a cursor that has skipped n bytes, such as a list's "-", and any white space after them.
func (c cursor) after(n int) cursor {
	start := c.column + n
	column, text := start, c.text[n:]
	for ; len(text) > 0 && (text[0] == ' ' || text[0] == '\t'); text = text[1:] {
		if text[0] == '\t' {
			column += tabWidth - column%tabWidth
		} else {
			column++
		}
	}
	return cursor{column - start, text, column}
}

func (c cursor) isCode() bool { return c.indent >= codeIndent }

func (c cursor) isUnderline() bool {
	return !c.isCode() && len(c.text) > 0 && (c.text[0] == '=' || c.text[0] == '-') && runLength(c.text) == len(c.text)
}

func (c cursor) closesFence(marks []byte) bool {
	return !c.isCode() && bytes.HasPrefix(c.text, marks) && runLength(c.text) == len(c.text)
}

// openContainer consumes a ">", "-" or "1." that starts a block quote or a list item, and reports whether there
// was one.
func (c *cursor) openContainer(inParagraph bool) (container, bool) {
	if c.cutQuoteMark() {
		return container{}, true
	}
	mark := listMark(c.text)
	if mark == 0 || c.isCode() || isRule(c.text) {
		return container{}, false
	}
	content := c.after(mark)
	empty := len(content.text) == 0
	// A line of a paragraph may happen to start with "2024." or a lone dash. That starts no
	// list.
	if inParagraph && (empty || mark > 1 && string(c.text[:mark-1]) != "1") {
		return container{}, false
	}
	gap := content.indent
	if empty || gap > codeIndent {
		gap = 1
	}
	item := container{width: c.indent + mark + gap, empty: empty}
	content.indent -= gap
	*c = content
	return item, true
}

func (c *cursor) cutQuoteMark() bool {
	if c.isCode() || len(c.text) == 0 || c.text[0] != '>' {
		return false
	}
	*c = c.after(1)
	c.indent = max(0, c.indent-1) // one space after ">" does not count as indentation
	return true
}

// listMark returns the length of the "-" or "12." that starts a list item, or 0.
func listMark(text []byte) int {
	digits := 0
	for digits < min(maxDigits, len(text)) && text[digits] >= '0' && text[digits] <= '9' {
		digits++
	}
	if digits == len(text) || digits+1 < len(text) && !isSpace(text[digits+1]) {
		return 0
	}
	mark := text[digits]
	if digits > 0 && (mark == '.' || mark == ')') || digits == 0 && (mark == '-' || mark == '+' || mark == '*') {
		return digits + 1
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// runLength counts the equal bytes at the start of a text: 3 for "### Title".
func runLength(text []byte) (n int) {
	for n < len(text) && text[n] == text[0] {
		n++
	}
	return n
}

func opensFence(text []byte) bool {
	n := runLength(text)
	return n >= 3 && (text[0] == '~' || text[0] == '`' && bytes.IndexByte(text[n:], '`') < 0)
}

// headingLevel returns the level of a "## Heading" line, or 0.
func headingLevel(text []byte) int {
	if n := runLength(text); text[0] == '#' && n <= 6 && (n == len(text) || isSpace(text[n])) {
		return n
	}
	return 0
}

// headingTitle returns "Title" for "## Title" and for "## Title ##".
func headingTitle(text []byte) string {
	title := text[runLength(text):]
	if open := bytes.TrimRight(title, "#"); len(open) > 0 && isSpace(open[len(open)-1]) {
		title = open
	}
	return string(bytes.TrimSpace(title))
}

// isRule reports whether a line is a horizontal rule.
func isRule(text []byte) bool {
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
