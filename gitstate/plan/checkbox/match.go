package checkbox

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// None stands for no box, where an index of a box is expected.
const None = -1

// Match returns, for each box of an earlier version of a list, its index in a later version, or None. It pairs
// only boxes that are surely the same task, so it is safe to copy a tick from one to the other.
func Match(was, is *List) []int { return match(was, is, false).later }

// A matcher pairs the boxes of two versions of a list. Throughout, i is an index into the later
// version and j an index into the earlier.
type matcher struct {
	was, is *List
	// earlier[i] is the old index of the new version's box i, and later[j] the new index of the old version's box
	// j. An unpaired box has None.
	earlier, later []int
}

func (m *matcher) pair(i, j int) { m.earlier[i], m.later[j] = j, i }

func (m *matcher) likeness(i, j int) float64 {
	return plan.Likeness(m.is.Boxes[i].Title, m.was.Boxes[j].Title)
}

// traits is a bit set of what a box in one version of a list must share with a box in another, besides its title,
// to count as the same box. sameBefore and sameAfter ask that the boxes above and below have equal titles.
type traits uint

const (
	sameHeadings traits = 1 << iota
	sameID
	sameBefore
	sameAfter
	sameState
)

// tiebreaks are tried in order to pair boxes when several have the same title. Ids come late, since people
// renumber. Whether a box is ticked matters least, since ticking is the usual change.
var tiebreaks = [...]traits{
	sameHeadings | sameID | sameBefore | sameAfter, sameHeadings | sameBefore | sameAfter, sameHeadings | sameBefore, sameHeadings | sameAfter,
	sameHeadings | sameID, sameHeadings, sameBefore | sameAfter, sameBefore, sameAfter,
}

// match pairs the boxes of two versions that are surely the same task, and with guess also the likely ones. A
// wrong guess may cost a history row; never use guesses to decide which box to tick.
func match(was, is *List, guess bool) *matcher {
	m := &matcher{was, is, slices.Repeat([]int{None}, len(is.Boxes)), slices.Repeat([]int{None}, len(was.Boxes))}
	if was.Layout == is.Layout {
		for i := range m.earlier {
			m.pair(i, i)
		}
		return m
	}
	m.byTitle(0, true)
	for _, traits := range tiebreaks {
		m.byTitle(traits, true)
		m.byTitle(traits|sameState, false)
	}
	if guess {
		m.byTitle(0, true)
		m.byTitle(sameState, false)
		m.byTitle(0, false)
	}
	m.undoReorders()
	m.undoCopies()
	m.byID(m.isReworded)
	m.byPlace(1, true)
	if guess {
		m.byPlace(1, false)
		m.byID(func(i, j int) bool { return is.IsDone(i) == was.IsDone(j) && !m.hasRival(i, j) })
		m.byPlace(plan.Alike, false)
		m.byWords()
		m.byID(func(int, int) bool { return true })
	}
	return m
}

// isReworded reports whether two boxes with the same id are surely the same task: they stand under
// the same headings and have similar titles.
func (m *matcher) isReworded(i, j int) bool {
	return m.is.Boxes[i].within == m.was.Boxes[j].within && m.likeness(i, j) >= plan.Alike && !m.hasRival(i, j)
}

// hasRival reports whether the old box j resembles another unpaired new box near i more than it resembles i, as
// after a renumbering.
func (m *matcher) hasRival(i, j int) bool {
	least := max(m.likeness(i, j), plan.Alike)
	for k := max(i-maxCompared/2, 0); k < min(i+maxCompared/2, len(m.earlier)); k++ {
		if m.earlier[k] == None && m.likeness(k, j) > least {
			return true
		}
	}
	return false
}

// A signature is the key by which boxes are paired: the title, and whichever other traits are being compared.
type signature struct {
	title, within, id, before, after string
	done                             bool
}

func (l *List) signatureOf(i int, traits traits) signature {
	b := &l.Boxes[i]
	like := signature{title: b.Title, done: traits&sameState != 0 && l.IsDone(i)}
	if traits&sameHeadings != 0 {
		like.within = b.within
	}
	if traits&sameID != 0 && b.OwnID {
		like.id = b.Stem
	}
	if traits&sameBefore != 0 && i > 0 {
		like.before = l.Boxes[i-1].Title
	}
	if traits&sameAfter != 0 && i+1 < len(l.Boxes) {
		like.after = l.Boxes[i+1].Title
	}
	return like
}

func (l *List) unpaired(paired []int, traits traits) map[signature][]int {
	groups := map[signature][]int{}
	for i := range l.Boxes {
		// The first box has no previous box to compare, and the last no next box. That lack must not pair two
		// boxes.
		isAtEdge := traits&^sameState == sameBefore && i == 0 || traits&^sameState == sameAfter && i == len(l.Boxes)-1
		if paired[i] == None && !isAtEdge {
			like := l.signatureOf(i, traits)
			groups[like] = append(groups[like], i)
		}
	}
	return groups
}

// byTitle pairs, in file order, the unpaired boxes that share their title and the given traits. With strict,
// several such boxes are paired only if both versions have equally many and the traits include the headings.
func (m *matcher) byTitle(traits traits, strict bool) {
	olds := m.was.unpaired(m.later, traits)
	for like, news := range m.is.unpaired(m.earlier, traits) {
		if strict && (len(news) != len(olds[like]) || len(news) > 1 && traits&sameHeadings == 0) {
			continue
		}
		for k := range min(len(news), len(olds[like])) {
			m.pair(news[k], olds[like][k])
		}
	}
}

// undoReorders corrects the pairing of boxes that share a title and heading. If one seems to be reopened while
// another is ticked or deleted, the two more likely swapped places.
func (m *matcher) undoReorders() {
	spare := map[signature][]int{}
	for j, i := range m.later {
		if !m.was.IsDone(j) && (i == None || m.is.IsDone(i)) {
			like := m.was.signatureOf(j, sameHeadings)
			spare[like] = append(spare[like], j)
		}
	}
	for i, j := range m.earlier {
		if j == None || m.is.IsDone(i) || !m.was.IsDone(j) {
			continue
		}
		like := m.was.signatureOf(j, sameHeadings)
		if len(spare[like]) == 0 {
			continue
		}
		open := spare[like][0]
		ticked := m.later[open]
		spare[like], m.later[j] = spare[like][1:], None
		m.pair(i, open)
		if ticked != None {
			m.pair(ticked, j)
		}
	}
}

// undoCopies corrects the pairing when someone added a ticked copy of an open box, next to it or with the same id.
// The old box is paired with the box that is still open, and the copy counts as new.
func (m *matcher) undoCopies() {
	for i, b := range m.is.Boxes {
		if m.earlier[i] != None || !m.is.IsOpen(i) {
			continue
		}
		twins := []int{max(i-1, 0), min(i+1, len(m.earlier)-1)}
		if first, _ := m.is.Index(b.Stem); b.OwnID {
			twins = append(twins, first)
		}
		for _, twin := range twins {
			isTwin := m.is.signatureOf(twin, sameHeadings|sameID) == m.is.signatureOf(i, sameHeadings|sameID)
			if j := m.earlier[twin]; isTwin && j != None && m.is.IsDone(twin) && !m.was.IsDone(j) {
				m.earlier[twin] = None
				m.pair(i, j)
				break
			}
		}
	}
}

// byID pairs the unpaired boxes that have the same written id, if agree accepts the pair.
func (m *matcher) byID(agree func(i, j int) bool) {
	for i, b := range m.is.Boxes {
		if m.earlier[i] != None || !b.OwnID {
			continue
		}
		if j, found := m.was.Index(b.ID); found && m.later[j] == None && m.was.Boxes[j].OwnID && agree(i, j) {
			m.pair(i, j)
		}
	}
}

// maxCompared bounds how many boxes one box is compared with, so that a rewritten list is matched
// in linear time.
const maxCompared = 20

// byPlace pairs each unpaired new box with the most similar old box between the same two paired neighbours. least
// is the lowest title similarity accepted, from 0 to 1. If within is set, headings and parent must agree too.
func (m *matcher) byPlace(least float64, within bool) {
	from := 0
	for i := range m.is.Boxes {
		best, bestFit := None, 0.0
		for j := from; m.earlier[i] == None && j < min(from+maxCompared, len(m.later)) && m.later[j] == None; j++ {
			if fit := m.likeness(i, j); fit >= least && fit > bestFit && (!within || m.is.Boxes[i].within == m.was.Boxes[j].within) {
				best, bestFit = j, fit
			}
		}
		if best != None {
			m.pair(i, best)
		}
		if m.earlier[i] != None {
			from = m.earlier[i] + 1
		}
	}
}

// byWords pairs each unpaired ticked box with the ticked box whose title is closest, so that rewording a done task
// does not count as completing it. Open boxes are paired only if their titles are very similar.
func (m *matcher) byWords() {
	spare := map[bool][]int{}
	for i, j := range m.earlier {
		if j == None {
			spare[m.is.IsDone(i)] = append(spare[m.is.IsDone(i)], i)
		}
	}
	for j, i := range m.later {
		done := m.was.IsDone(j)
		candidates := spare[done]
		if i != None || len(candidates) == 0 {
			continue
		}
		best, bestFit := 0, 0.0
		for k, i := range candidates[:min(len(candidates), maxCompared)] {
			if fit := m.likeness(i, j); fit > bestFit {
				best, bestFit = k, fit
			}
		}
		if done || bestFit >= plan.Alike {
			m.pair(candidates[best], j)
			candidates[best], spare[done] = candidates[0], candidates[1:]
		}
	}
}

// A Diff is what a change did to the boxes of a list. It names each box by its index.
type Diff struct {
	// Earlier has, for each box of the later version, its index in the earlier version or None. Unlike Match, it
	// also pairs boxes that are only probably the same task.
	Earlier []int
	// Completed and Added are indexes into the later version. A box that is added already ticked is in both, but
	// only in Added if it duplicates a box that is still open.
	Completed, Added []int
	// Reopened and Removed index the earlier version. A box that is made optional is in Removed, and a
	// box that stops being optional is in Added.
	Reopened, Removed []int
}

// Compare finds the difference between two versions of a list.
func Compare(was, is *List) Diff {
	m := match(was, is, true)
	d := Diff{Earlier: m.earlier}
	stillOpen := m.stillOpen()
	for i, j := range m.earlier {
		if is.Counts(i) && (j == None || !was.Counts(j)) {
			d.Added = append(d.Added, i)
		}
		if is.IsDone(i) && (j == None && !stillOpen[is.signatureOf(i, sameHeadings)] || j != None && !was.IsDone(j)) {
			d.Completed = append(d.Completed, i)
		}
	}
	for j, i := range m.later {
		if was.IsDone(j) && i != None && !is.IsDone(i) {
			d.Reopened = append(d.Reopened, j)
		}
		if was.Counts(j) && (i == None || !is.Counts(i)) {
			d.Removed = append(d.Removed, j)
		}
	}
	return d
}

// stillOpen returns the title and headings of each box that is open in both versions.
func (m *matcher) stillOpen() map[signature]bool {
	open := map[signature]bool{}
	if m.was.Layout == m.is.Layout {
		return open // the set is used only to check added boxes, and none were added
	}
	for i, j := range m.earlier {
		if j != None && m.is.IsOpen(i) && m.was.IsOpen(j) {
			open[m.is.signatureOf(i, sameHeadings)] = true
		}
	}
	return open
}
