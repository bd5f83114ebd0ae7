package history

import (
	"strings"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/markdown"
)

const (
	// maxLine is commitlint's usual limit for a line, in characters. Bytes are counted instead,
	// which is safe since a line never has more characters than bytes.
	maxLine = 100
	// joinMark starts a continuation line that is joined to the line before without a space.
	joinMark = `\`
)

// Folded returns the trailer's value, broken into lines short enough for commitlint. As in git, each further line
// is indented, and is joined with a space when read. A line that must be joined without one starts with a
// backslash.
func (t Trailer) Folded() string {
	pieces := wrap(markdown.OneLine(t.Value), maxLine-len(t.Name+": "), maxLine-len(" "+joinMark))
	for i, piece := range pieces {
		if words, afterSpace := strings.CutPrefix(piece, " "); i > 0 && (!afterSpace || meansMoreAtStart(words)) {
			pieces[i] = " " + joinMark + piece
		}
	}
	return strings.Join(pieces, "\n")
}

// meansMoreAtStart reports whether a line that starts with this text would be read as a
// trailer, a quotation or a list, or by release tools as a breaking change.
func meansMoreAtStart(text string) bool {
	return mayBeTrailer(text) || strings.HasPrefix(text, "BREAKING") || strings.ContainsAny(text[:1], joinMark+quoteMark+"*|")
}

// trailerAt reads the trailer that starts at a line, with the lines that continue it. It also
// returns the index of the first line after the trailer.
func trailerAt(lines []string, start int) (trailer Trailer, end int) {
	var joined strings.Builder
	joined.WriteString(strings.TrimSpace(lines[start]))
	for end = start + 1; end < len(lines) && continues(lines[end], lines[start]); end++ {
		text, isJoined := strings.CutPrefix(strings.TrimSpace(lines[end]), joinMark)
		if !isJoined {
			joined.WriteByte(' ')
		}
		joined.WriteString(text)
	}
	return cutTrailer(joined.String()), end
}

func continues(line, trailer string) bool {
	return indentOf(line) > indentOf(trailer) && !isBlank(line) && !isDeclaring(line)
}

// quote returns a text with "> " before each line. A long line is broken, and goes on after `>\`.
func quote(text string) string {
	width := maxLine - len(quoteMark+joinMark)
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		wrapped := strings.Join(wrap(line, width, width), "\n"+quoteMark+joinMark)
		lines = append(lines, quoteMark+" "+wrapped)
	}
	return strings.Join(lines, "\n")
}

// unquote restores the text that quote wrote, given its lines without their leading ">".
func unquote(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		rest, isJoined := strings.CutPrefix(line, joinMark)
		if !isJoined {
			rest = "\n" + strings.TrimPrefix(line, " ")
		}
		text.WriteString(rest)
	}
	return strings.TrimPrefix(text.String(), "\n")
}

// wrap cuts a text into pieces that add up to the text. first and others are the byte limits of the first piece
// and of each later one. It cuts before a blank where it can, since git drops blanks at the end of a line.
func wrap(text string, first, others int) (pieces []string) {
	for width := max(first, utf8.UTFMax); len(text) > width; width = others {
		lastBlank := strings.LastIndexAny(text[:width+1], blanks)
		cut := len(strings.TrimRight(text[:lastBlank+1], blanks))
		if cut == 0 {
			cut = runeStart(text, width)
		}
		pieces = append(pieces, text[:cut])
		text = text[cut:]
	}
	return append(pieces, text)
}

// runeStart returns where the character at an index starts.
func runeStart(text string, i int) int {
	for back := range utf8.UTFMax {
		if utf8.RuneStart(text[i-back]) {
			return i - back
		}
	}
	return i
}
