package plan

import "strings"

// A Spelling is how GSD's commands start.
type Spelling string

// GSD has had two spellings, and has a third for Codex.
const (
	Colon  Spelling = "/gsd:"
	Hyphen Spelling = "/gsd-"
	Dollar Spelling = "$gsd-"
)

// SpellingOf returns the spelling that a text mostly uses, or "".
func SpellingOf(text string) Spelling {
	colons, hyphens := Colon.count(text), Hyphen.count(text)
	switch {
	case hyphens > colons:
		return Hyphen
	case colons > 0:
		return Colon
	}
	return ""
}

// count leaves out paths such as bin/gsd-tools.
func (s Spelling) count(text string) int {
	count := 0
	for {
		before, after, found := strings.Cut(text, string(s))
		if !found {
			return count
		}
		if (before == "" || strings.ContainsAny(before[len(before)-1:], " \t\n`(*\"'")) && StartsWithLetter(after) {
			count++
		}
		text = after
	}
}
