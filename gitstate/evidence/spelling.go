package evidence

import (
	"slices"
	"strings"
)

// A spelling is one pattern of test syntax, such as "func Test*", and what it means.
type spelling struct {
	role role
	text string
}

// isByName reports whether the pattern recognises a test by the start of its function's name, as "def test*" does.
func (s spelling) isByName() bool { return s.role&test != 0 && strings.Contains(s.text, "*") }

// index prepares the language's tables for the scanner.
func (l *language) index() {
	for _, row := range l.syntax {
		for text := range strings.SplitSeq(row.spellings, "|") {
			l.byFirstByte[text[0]] = append(l.byFirstByte[text[0]], spelling{row.role, text})
		}
	}
	for _, spellings := range l.byFirstByte {
		slices.SortStableFunc(spellings, func(a, b spelling) int { return len(b.text) - len(a.text) })
	}
	for _, opener := range slices.Concat([]string{l.lineComment, l.blockComment[0]}, l.longQuotes, strings.Split(l.quotes, "")) {
		if opener != "" {
			l.opens[opener[0]] = true
		}
	}
}

// spellingAt returns the pattern of test syntax that code starts with, and the length of the match.
func (l *language) spellingAt(code string) (found spelling, length int) {
	for _, s := range l.byFirstByte[code[0]] {
		if length := l.match(s.text, code); length > 0 {
			return s, length
		}
	}
	return spelling{}, 0
}

// match returns how many bytes at the start of code match a pattern such as "func Test*", or 0.
func (l *language) match(spelled string, code string) (length int) {
	spelled, follows, isPrefix := strings.Cut(spelled, "*")
	for i := range len(spelled) {
		want := spelled[i]
		if want == ' ' {
			continue
		}
		withinName := i > 0 && isName(want) && isName(spelled[i-1])
		for !withinName && length < len(code) && code[length] != want && isSpace(code[length]) {
			length++
		}
		if length == len(code) || code[length] != want && (want != '"' || !l.isQuote(code[length])) {
			return 0
		}
		length++
	}
	rest := nameLength(code[length:])
	switch {
	case isPrefix && !strings.HasPrefix(code[length+rest:], follows):
		return 0
	case isPrefix:
		return length + rest
	case rest > 0 && isName(code[length-1]):
		return 0
	}
	return length
}

func (l *language) isQuote(c byte) bool { return strings.IndexByte(l.quotes, c) >= 0 }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func isName(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

func nameLength(code string) (length int) {
	for length < len(code) && isName(code[length]) {
		length++
	}
	return length
}
