package textfile

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// Visible makes a file name safe to print on one line. Control characters, including those that reorder text on
// screen, become escapes such as \n.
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

// IsControl reports whether r is a control character, changes the direction of text, or separates lines or
// paragraphs.
func IsControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

var terminalCode = lazyregexp.New(`\x1b\[[0-9;?]*[ -/]*[@-~]`)

// WithoutColours takes a terminal's colour and cursor codes out of some output.
func WithoutColours(output string) string { return terminalCode().ReplaceAllString(output, "") }
