package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// A dialect is a language with its spellings ready to be looked up.
type dialect struct {
	*language
	// byFirstByte has the longest spellings first.
	byFirstByte [256][]spelling
	// opens marks the bytes that may start a comment or a string.
	opens [256]bool
	// These are inline and meddles, compiled on first use. They are nil if the language has none.
	inlineTest, meddling func() *regexp.Regexp
}

type spelling struct {
	role role
	text string
}

// isByName reports whether the spelling recognises a test by the start of its function's name.
func (s spelling) isByName() bool { return s.role&test != 0 && strings.Contains(s.text, "*") }

// dialects maps file extensions to dialects. It is built on first use, so that hooks start
// quickly.
var dialects = sync.OnceValue(func() map[string]*dialect {
	byExtension := map[string]*dialect{}
	for i := range languages {
		d := &dialect{language: &languages[i]}
		if d.inline != "" {
			d.inlineTest = lazyregexp.New(d.inline)
		}
		if d.meddles != "" {
			d.meddling = lazyregexp.New("(?m)" + d.meddles)
		}
		for _, row := range d.rows {
			for text := range strings.SplitSeq(row.spellings, "|") {
				d.byFirstByte[text[0]] = append(d.byFirstByte[text[0]], spelling{row.role, text})
			}
		}
		for _, spellings := range d.byFirstByte {
			slices.SortStableFunc(spellings, func(a, b spelling) int { return len(b.text) - len(a.text) })
		}
		for _, opener := range slices.Concat([]string{d.lineComment, d.blockComment[0]}, d.longQuotes, strings.Split(d.quotes, "")) {
			if opener != "" {
				d.opens[opener[0]] = true
			}
		}
		for extension := range strings.FieldsSeq(d.extensions) {
			byExtension[extension] = d
		}
	}
	return byExtension
})

// dialectOf returns the dialect of a test file, or nil for a file in which no test runner
// would look.
func dialectOf(file string) *dialect {
	file = strings.ToLower(file)
	d := dialects()[path.Ext(file)]
	if d == nil {
		return nil
	}
	dir, name := path.Split(strings.TrimSuffix(file, path.Ext(file)))
	holdsTests := matchesAny(d.names, name)
	for folder := range strings.SplitSeq(dir, "/") {
		if matchesAny(foreignFolders, folder) {
			return nil
		}
		holdsTests = holdsTests || matchesAny(d.folders, folder)
	}
	if !holdsTests {
		return nil
	}
	return d
}

func matches(pattern func() *regexp.Regexp, text string) bool {
	return pattern != nil && pattern().MatchString(text)
}

func matchesAny(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

// spellingAt returns the spelling that code starts with, and its length there.
func (d *dialect) spellingAt(code []byte) (found spelling, length int) {
	for _, s := range d.byFirstByte[code[0]] {
		if length := d.match(s.text, code); length > 0 {
			return s, length
		}
	}
	return spelling{}, 0
}

// match returns how much of the start of code is that spelling, or 0.
func (d *dialect) match(spelled string, code []byte) (length int) {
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
		if length == len(code) || code[length] != want && (want != '"' || !d.isQuote(code[length])) {
			return 0
		}
		length++
	}
	rest := nameLength(code[length:])
	switch {
	case isPrefix && !hasPrefix(code[length+rest:], follows):
		return 0
	case isPrefix:
		return length + rest
	case rest > 0 && isName(code[length-1]):
		return 0
	}
	return length
}

func (d *dialect) isQuote(c byte) bool { return strings.IndexByte(d.quotes, c) >= 0 }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func isName(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

func nameLength(code []byte) (length int) {
	for length < len(code) && isName(code[length]) {
		length++
	}
	return length
}
