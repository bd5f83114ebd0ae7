package box

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// None is the index of a box that the other version lacks.
const None = -1

func nones(count int) []int { return slices.Repeat([]int{None}, count) }

// Match returns, for each box of a list, its index in an earlier version or None.
// It pairs only what is surely the same task, so that a mark may be carried over.
func Match(was, is *List) []int {
	m := newMatcher(was, is)
	m.pairAll(false)
	return m.earlier
}

// A matcher pairs the boxes of two versions, from the surest sign to the least.
type matcher struct {
	was, is *List
	// earlier has the index in was for each box of is, and later the reverse.
	earlier, later []int
}

func newMatcher(was, is *List) *matcher {
	return &matcher{was, is, nones(len(is.Boxes)), nones(len(was.Boxes))}
}

func (m *matcher) pair(i, j int) { m.earlier[i], m.later[j] = j, i }

func (m *matcher) isDoneAlike(i, j int) bool { return m.is.IsDone(i) == m.was.IsDone(j) }

func (m *matcher) likeness(i, j int) float64 {
	return plan.Likeness(m.is.Boxes[i].Title, m.was.Boxes[j].Title)
}

// signs say what, besides their title, two boxes must have in common.
type signs uint

const (
	sameHeadings signs = 1 << iota
	sameID
	sameBefore
	sameAfter
	sameState
)

// twinSigns tell boxes with the same title apart, in the order in which they are tried.
// Ids count for little, since people renumber. Ticks count for least, since ticking is the
// usual change.
var twinSigns = [...]signs{
	sameHeadings | sameID | sameBefore | sameAfter, sameHeadings | sameBefore | sameAfter, sameHeadings | sameBefore, sameHeadings | sameAfter,
	sameHeadings | sameID, sameHeadings, sameBefore | sameAfter, sameBefore, sameAfter,
}

// pairAll pairs the boxes that are surely the same. With guess it also pairs likely ones.
// That is safe for the history, where a wrong guess costs a row, but not for writing
// ticks.
func (m *matcher) pairAll(guess bool) {
	if m.was.Layout == m.is.Layout {
		for i := range m.earlier {
			m.pair(i, i)
		}
		return
	}
	m.byTitle(0, true)
	for _, signs := range twinSigns {
		m.byTitle(signs, true)
		m.byTitle(signs|sameState, false)
	}
	if guess {
		m.byTitle(0, true)
		m.byTitle(sameState, false)
		m.byTitle(0, false)
	}
	m.keepStates()
	m.keepOpen()
	m.byID(m.isReworded)
	m.byPlace(1, true)
	if guess {
		m.byPlace(1, false)
		m.byID(func(i, j int) bool { return m.isDoneAlike(i, j) && !m.hasRival(i, j) })
		m.byPlace(plan.Alike, false)
		m.byWords()
		m.byID(func(int, int) bool { return true })
	}
}

// isReworded reports whether a box is surely one that had its id.
func (m *matcher) isReworded(i, j int) bool {
	return m.is.Boxes[i].within == m.was.Boxes[j].within && m.likeness(i, j) >= plan.Alike && !m.hasRival(i, j)
}

// hasRival reports whether a box near i is more like j, as after a renumbering.
func (m *matcher) hasRival(i, j int) bool {
	least := max(m.likeness(i, j), plan.Alike)
	for k := max(i-maxCompared/2, 0); k < min(i+maxCompared/2, len(m.earlier)); k++ {
		if m.earlier[k] == None && m.likeness(k, j) > least {
			return true
		}
	}
	return false
}

// A likeness is the parts of a box that some signs compare.
type likeness struct {
	title, within, id, before, after string
	done                             bool
}

func (l *List) likenessOf(i int, signs signs) likeness {
	b := &l.Boxes[i]
	like := likeness{title: b.Title, done: signs&sameState != 0 && l.IsDone(i)}
	if signs&sameHeadings != 0 {
		like.within = b.within
	}
	if signs&sameID != 0 && b.OwnID {
		like.id = b.Stem
	}
	if signs&sameBefore != 0 && i > 0 {
		like.before = l.Boxes[i-1].Title
	}
	if signs&sameAfter != 0 && i+1 < len(l.Boxes) {
		like.after = l.Boxes[i+1].Title
	}
	return like
}

func (l *List) unpaired(paired []int, signs signs) map[likeness][]int {
	groups := map[likeness][]int{}
	for i := range l.Boxes {
		// That two boxes both come first, or last, is no sign by itself.
		isAtEdge := signs&^sameState == sameBefore && i == 0 || signs&^sameState == sameAfter && i == len(l.Boxes)-1
		if paired[i] == None && !isAtEdge {
			like := l.likenessOf(i, signs)
			groups[like] = append(groups[like], i)
		}
	}
	return groups
}

// byTitle pairs, in order, the boxes that have the same title and signs. With asMany it
// skips a title if the versions have different numbers of it, or if several boxes have it
// and headings are not among the signs.
func (m *matcher) byTitle(signs signs, asMany bool) {
	olds := m.was.unpaired(m.later, signs)
	for like, news := range m.is.unpaired(m.earlier, signs) {
		if asMany && (len(news) != len(olds[like]) || len(news) > 1 && signs&sameHeadings == 0) {
			continue
		}
		for k := range min(len(news), len(olds[like])) {
			m.pair(news[k], olds[like][k])
		}
	}
}

// keepStates corrects the pairs among boxes with one title and heading. If one seems to be
// reopened while another is ticked or deleted, they were more likely reordered.
func (m *matcher) keepStates() {
	spare := map[likeness][]int{}
	for j, i := range m.later {
		if !m.was.IsDone(j) && (i == None || m.is.IsDone(i)) {
			like := m.was.likenessOf(j, sameHeadings)
			spare[like] = append(spare[like], j)
		}
	}
	for i, j := range m.earlier {
		if j == None || m.is.IsDone(i) || !m.was.IsDone(j) {
			continue
		}
		like := m.was.likenessOf(j, sameHeadings)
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

// keepOpen corrects a pair where a box seems to be ticked, but an open one just like it is
// still there, next to it or with the same id. The open one is then the old box, and the
// ticked one a copy.
func (m *matcher) keepOpen() {
	for i, b := range m.is.Boxes {
		if m.earlier[i] != None || !m.is.IsOpen(i) {
			continue
		}
		twins := []int{max(i-1, 0), min(i+1, len(m.earlier)-1)}
		if first, _ := m.is.Index(b.Stem); b.OwnID {
			twins = append(twins, first)
		}
		for _, twin := range twins {
			isTwin := m.is.likenessOf(twin, sameHeadings|sameID) == m.is.likenessOf(i, sameHeadings|sameID)
			if j := m.earlier[twin]; isTwin && j != None && m.is.IsDone(twin) && !m.was.IsDone(j) {
				m.earlier[twin] = None
				m.pair(i, j)
				break
			}
		}
	}
}

// byID pairs the boxes that were reworded and kept their own id, if they agree.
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

// maxCompared keeps the work for a rewritten list linear.
const maxCompared = 20

// byPlace pairs a reworded box with the one most like it that stood between the
// same neighbours, and if asked under the same headings.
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

// byWords pairs each ticked box that is left with the most similar ticked one, so that
// rewording a done task does not count as completing it. Open boxes are paired only if
// their titles are Alike.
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
