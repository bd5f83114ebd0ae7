package plan

import "strings"

// A Spelling is how GSD's commands start, such as the "/gsd:" of /gsd:plan-phase.
type Spelling string

// The prefixes of GSD's commands: two that different releases use, and one for Codex.
const (
	Colon  Spelling = "/gsd:"
	Hyphen Spelling = "/gsd-"
	Dollar Spelling = "$gsd-"
)

// SpellingOf returns the prefix, "/gsd:" or "/gsd-", that more of the GSD commands in a text have, or "" if there
// are none.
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

// count returns how many commands in a text start with the prefix s. A path such as bin/gsd-tools is no command.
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
