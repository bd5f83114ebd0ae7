package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/markdown"
)

// MaxTitle keeps a title, its plan's id and a few words on one short line.
const MaxTitle = 100

// TidyTitle returns text as the title of a plan or a phase.
func TidyTitle(title string) string {
	return markdown.Shorten(markdown.OneLine(strings.ReplaceAll(title, "**", "")), MaxTitle)
}

// Titled returns text with a title in brackets, if there is one.
func Titled(text, title string) string {
	if title == "" {
		return text
	}
	return text + " (" + title + ")"
}

// Alike is the Likeness from which two titles may be those of one thing.
const Alike = 0.6

// Likeness says how alike two titles are, from 0 to 1: the share of the shorter
// one's words that the other has.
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

// SuccessCommand returns the command that commits work and ticks its box.
func SuccessCommand(p Plan) string {
	return "gsd-state commit --outcome success --task " + shell.Word(p.ID.Text)
}

// Quote sets off a task's own text in what an agent is told.
func Quote(text string) string {
	var quoted strings.Builder
	quoted.WriteString("The task reads:\n\n")
	for line := range strings.Lines(text) {
		quoted.WriteString(strings.TrimRight("    "+line, " \r\n") + "\n")
	}
	return quoted.String()
}

// Mentions reports whether a text has one of some lower-case words, in any letter case. It
// is a quick test to make before a slow regular expression.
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
