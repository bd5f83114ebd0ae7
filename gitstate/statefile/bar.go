package statefile

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// A Bar is the look of the progress bar. Where a field is zero, the bar keeps the look that it
// has in the file.
type Bar struct {
	Width         int
	Filled, Empty string

	// bare is set if the bar has no brackets around it.
	bare bool
}

// The characters for the filled and the empty part of a progress bar. Those at the same index usually go together,
// as "█" with "░".
const (
	filledGlyphs = "█▓■●▰▮⬛🟩#=#=###*+▇━█"
	emptyGlyphs  = "░░□○▱▯⬜⬜ -.─·_-  ░─▒"

	minBarWidth = 4
	// MaxBarWidth is the most glyphs that a bar may have.
	MaxBarWidth = 200
)

// barOf returns the look of the bar in a Progress value, or the default if that has none.
func barOf(value string) Bar {
	_, inside, _ := strings.Cut(value, "[")
	if inside, _, closed := strings.Cut(inside, "]"); closed {
		if bar, ok := parseBar(inside); ok {
			return bar
		}
	}
	for word := range strings.FieldsSeq(value) {
		if bar, ok := parseBar(strings.Trim(word, "`")); ok && word[0] >= utf8.RuneSelf {
			// Add brackets if the empty part is drawn with spaces, which would not show otherwise.
			bar.bare = bar.Empty != " "
			return bar
		}
	}
	return Bar{Width: 30, Filled: "#", Empty: " "}
}

func parseBar(text string) (bar Bar, ok bool) {
	for _, glyph := range text {
		bar.Width++
		switch {
		case strings.ContainsRune(filledGlyphs, glyph):
			bar.Filled = cmp.Or(bar.Filled, string(glyph))
		case strings.ContainsRune(emptyGlyphs, glyph):
			bar.Empty = string(glyph)
		case glyph != '>':
			return Bar{}, false
		}
	}
	if bar.Width < minBarWidth || bar.Width > MaxBarWidth || bar.Filled+bar.Empty == "" {
		return Bar{}, false
	}
	if bar.Filled == "" {
		bar.Filled = partner(bar.Empty, emptyGlyphs, filledGlyphs)
	} else if bar.Empty == "" {
		bar.Empty = partner(bar.Filled, filledGlyphs, emptyGlyphs)
	}
	return bar, true
}

// partner looks up a bar's character in one list and returns its counterpart in the other, as "░" for "█".
func partner(glyph, among, partners string) string {
	before, _, _ := strings.Cut(among, glyph)
	return string([]rune(partners)[utf8.RuneCountInString(before)])
}

// or returns b, the configured look, with each unset field taken from other, the bar now in the file.
func (b Bar) or(other Bar) Bar {
	return Bar{cmp.Or(b.Width, other.Width), cmp.Or(b.Filled, other.Filled), cmp.Or(b.Empty, other.Empty), other.bare && b == Bar{}}
}

func (b Bar) draw(done, total int) string {
	filled := done * b.Width / max(total, 1)
	glyphs := strings.Repeat(b.Filled, filled) + strings.Repeat(b.Empty, b.Width-filled)
	if b.bare {
		return glyphs
	}
	return "[" + glyphs + "]"
}
