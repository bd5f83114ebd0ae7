package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/markdown"
)

// MaxTitle keeps a title, its plan's id and a few words on one short line.
const MaxTitle = 100

// TidyTitle returns text as the title of a plan or a phase.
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

// Alike is the least Likeness at which two titles are taken to describe the same work.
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

// Words returns the different words of a title, sorted and in lower case.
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

// FirstGroup returns, in lower case, the first group of a match that is not empty.
func FirstGroup(match []string) string {
	if match == nil {
		return ""
	}
	return strings.ToLower(cmp.Or(match[1:]...))
}
