package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/markdown"
)

// MaxTitle is the length to which titles are cut, so that a title, an id and a few words fit on one line.
const MaxTitle = 100

// TidyTitle makes text fit to be a title: one line, without "**", cut to MaxTitle.
func TidyTitle(title string) string {
	return markdown.Shorten(markdown.OneLine(strings.ReplaceAll(title, "**", "")), MaxTitle)
}

// Titled returns "text (title)", or the text alone if the title is empty.
func Titled(text, title string) string {
	if title == "" {
		return text
	}
	return text + " (" + title + ")"
}

// Alike is the lowest similarity, on Likeness's scale of 0 to 1, at which two titles count as the same work.
const Alike = 0.6

// Likeness says how alike two titles are, from 0 to 1. It is the share of the shorter title's words
// that the longer title has too.
func Likeness(a, b string) float64 {
	some, others := Words(a), Words(b)
	shared := 0
	for _, word := range some {
		if _, found := slices.BinarySearch(others, word); found {
			shared++
		}
	}
	return float64(shared) / float64(max(min(len(some), len(others)), 1))
}

// SplitWords returns the runs of letters and digits in a text, in lower case.
func SplitWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Words returns the distinct words of a title except "and", sorted and in lower case.
func Words(title string) []string {
	words := SplitWords(title)
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "and" })
}

// Mentions reports whether a text contains any of the words, in any letter case. The words are
// given in lower case. Callers use this as a quick test before a slow regular expression.
func Mentions(text string, words ...string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
}

// FirstGroup returns, in lower case, the first non-empty capture group of a regular expression's match.
func FirstGroup(match []string) string {
	if match == nil {
		return ""
	}
	return strings.ToLower(cmp.Or(match[1:]...))
}
