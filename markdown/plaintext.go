package markdown

import (
	"strings"
	"unicode"
)

// OneLine makes text safe for one line of a file or a terminal: runs of white
// space and control characters become one space, and the characters that
// reorder text on screen are dropped.
func OneLine(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r):
			return ' '
		case unicode.Is(unicode.Bidi_Control, r), r == '\uFEFF':
			return -1
		}
		return r
	}, text)), " ")
}

// Shorten cuts text to at most limit characters, ending a cut one with "…".
func Shorten(text string, limit int) string {
	count, cut := 0, 0
	for i := range text {
		count++
		if count == limit {
			cut = i
		} else if count > limit {
			return strings.TrimRight(text[:cut], " ") + "…"
		}
	}
	return text
}

var (
	escapes = strings.NewReplacer("|", "&#124;", "<", "&lt;", "-->", "--&gt;", "**", "&#42;&#42;", "![", "!&#91;",
		"&#", "&amp;#", "&lt;", "&amp;lt;", "&gt;", "&amp;gt;", "&amp;", "&amp;amp;")
	unescapes = strings.NewReplacer("&#124;", "|", "&lt;", "<", "&gt;", ">", "&#42;", "*", "&#91;", "[", "&amp;", "&", `\|`, "|")
)

// Escape makes text safe to put in markdown, as one line. It replaces "|", "<", "-->", "**" and "![" by entities,
// so the text cannot end a table cell, or add HTML, bold or an image.
func Escape(text string) string { return escapes.Replace(OneLine(text)) }

// Unescape returns the text that Escape was given, as one line.
func Unescape(text string) string { return OneLine(unescapes.Replace(text)) }
