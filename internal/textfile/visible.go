package textfile

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// Visible writes line breaks, escape sequences and the characters that reorder
// text on screen as escapes, such as \n. The result is one line that
// still tells the user which file is meant.
func Visible(name string) string {
	if !strings.ContainsFunc(name, IsControl) {
		return name
	}
	var visible strings.Builder
	for _, r := range name {
		if IsControl(r) {
			visible.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			visible.WriteRune(r)
		}
	}
	return visible.String()
}

// IsControl reports whether a character acts on a terminal, or ends a line to some reader.
func IsControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

var terminalCode = lazyregexp.New(`\x1b\[[0-9;?]*[ -/]*[@-~]`)

// WithoutColours takes a terminal's colour and cursor codes out of some output.
func WithoutColours(output string) string { return terminalCode().ReplaceAllString(output, "") }
