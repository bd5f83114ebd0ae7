package merge

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// rewordedShare is the share of their words that two lines must have in common to count as two
// wordings of one line, such as "Use SQLite" and "Use Postgres".
const rewordedShare = 0.5

// linePrefix matches a line's indent, bullet, number and box. A line with another prefix still
// counts as the same line.
var linePrefix = lazyregexp.New(`^\s*(?:(?:[-*+]|\d+[.)])\s+(?:\[.\])?)?\s*`)

// Doubles reports whether a merge has duplicated a line, or has it in two wordings. That
// happens when one side moved a line and the other moved, reworded or removed it, since a
// move looks like a removal and an addition.
func Doubles(base, ours, theirs, merged []byte) bool {
	was := countLines(base)
	our := countLines(ours)
	their := countLines(theirs)
	is := countLines(merged)
	var gone []string
	for line, n := range was {
		most := our[line] + their[line] - n
		if our[line] < n && their[line] < n {
			most = min(our[line], their[line]) // both sides may have removed the same copy of the line
			gone = append(gone, line)
		}
		if is[line] > most {
			return true
		}
	}
	ourNew, theirNew := our.beyond(was), their.beyond(was)
	if len(gone)*(len(ourNew)+len(theirNew)) > maxComparisons {
		return true // there is too much to compare, so keep the conflict
	}
	return slices.ContainsFunc(gone, func(line string) bool {
		old := wordingOf(line)
		mine, other := old.closest(ourNew), old.closest(theirNew)
		agreed := their[mine] > was[mine] || our[other] > was[other]
		return !agreed && is[mine] > was[mine] && is[other] > was[other]
	})
}

// A lineCount says how often a file has each line. Lines without words, and placeholders such as "None yet.", are
// left out.
type lineCount map[string]int

func countLines(text []byte) lineCount {
	count := lineCount{}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		line = strings.TrimSpace(line[len(linePrefix().FindString(line)):])
		if strings.ContainsFunc(line, isInWord) && !placeholder().MatchString(line) {
			count[line]++
		}
	}
	return count
}

// beyond returns the lines that c has more often than base, sorted.
func (c lineCount) beyond(base lineCount) (added []wording) {
	for line, n := range c {
		if n > base[line] {
			added = append(added, wordingOf(line))
		}
	}
	slices.SortFunc(added, func(a, b wording) int { return strings.Compare(a.line, b.line) })
	return added
}

// A wording is a line with its distinct words, which are sorted.
type wording struct {
	line  string
	words []string
}

func wordingOf(line string) wording {
	words := strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return !isInWord(r) })
	slices.Sort(words)
	return wording{line, slices.Compact(words)}
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// closest returns the line among others that is most like a rewording of w, or "" if none is like
// it enough.
func (w wording) closest(others []wording) (line string) {
	best := 0.0
	for _, other := range others {
		shared := 0
		for _, word := range w.words {
			if _, found := slices.BinarySearch(other.words, word); found {
				shared++
			}
		}
		share := float64(2*shared) / float64(len(w.words)+len(other.words))
		if share >= rewordedShare && share > best {
			line, best = other.line, share
		}
	}
	return line
}
