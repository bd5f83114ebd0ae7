package merge

import (
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

var (
	// count matches the "2/3" in a row of a roadmap's progress table, or in "Plans: 2/3 plans complete".
	count = lazyregexp.New(`(\d{1,6})\s*/\s*(\d{1,6})`)
	// tally matches a cell that only says how far a phase is, such as "2/3", "In progress" or a
	// date.
	tally     = lazyregexp.New(`(?i)^\s*(?:\d+\s*/\s*\d+|not started|planned|in progress|complete|\d{4}-\d\d-\d\d|-)?\s*$`)
	plansLine = lazyregexp.New(`(?i)^\W*plans\W+\d+\s*/\s*\d+ plans (?:executed|complete)\s*$`)
)

// Roadmap prepares three versions of ROADMAP.md for git's merge. Changes to neighbouring rows are both kept, and
// if the sides count a phase's completed plans differently, the higher count wins. Phases or plans that both sides
// added in one place are left to conflict, since their numbers would clash.
func Roadmap(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	return align(base, ours, theirs, rules{settle: furtherAlong})
}

// furtherAlong merges a progress row or a Plans line that both sides changed, by taking the
// side with more completed plans. It fails if the sides disagree about anything else.
func furtherAlong(base, ours, theirs block) (text string, ok bool) {
	ourCount := count().FindStringSubmatch(ours.text)
	theirCount := count().FindStringSubmatch(theirs.text)
	if ourCount == nil || theirCount == nil || ourCount[2] != theirCount[2] {
		return "", false
	}
	ahead, behind := ours, theirs
	if number(theirCount[1]) > number(ourCount[1]) {
		ahead, behind = theirs, ours
	}
	if ours.kind != row || theirs.kind != row {
		return ahead.text, plansLine().MatchString(ours.text) && plansLine().MatchString(theirs.text)
	}
	cells := strings.Split(ahead.text, "|")
	others := strings.Split(behind.text, "|")
	old := strings.Split(base.text, "|")
	if len(others) != len(cells) || len(old) != len(cells) {
		return "", false
	}
	same := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	for i, other := range others {
		switch {
		case same(other, old[i]), same(other, cells[i]), tally().MatchString(other) && tally().MatchString(cells[i]):
		case same(cells[i], old[i]):
			cells[i] = other
		default:
			return "", false
		}
	}
	return strings.Join(cells, "|"), true
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // cannot fail, since callers pass one to six digits
	return n
}
