package plan

import "slices"

// A boxPairing tells which boxes of two versions of a list are the same task.
type boxPairing struct {
	was, is []box
	// earlier has the index in was for each box of is, or -1.
	earlier []int
	taken   []bool
}

type boxLikeness struct {
	id, title string
	done      bool
}

// pairBoxes goes by the title before the id, since people renumber. Among boxes
// with one title, those whose state has not changed are paired first.
func pairBoxes(was, is []box) *boxPairing {
	p := &boxPairing{was, is, slices.Repeat([]int{-1}, len(is)), make([]bool, len(was))}
	for i := range min(len(was), len(is)) {
		// Most boxes stay as and where they are, and need no search.
		if was[i].id == is[i].id && was[i].title == is[i].title && was[i].isDone() == is[i].isDone() {
			p.pair(i, i)
		}
	}
	p.by(func(b box) boxLikeness { return boxLikeness{b.id, b.title, b.isDone()} })
	p.by(func(b box) boxLikeness { return boxLikeness{"", b.title, b.isDone()} })
	p.by(func(b box) boxLikeness { return boxLikeness{"", b.title, false} })
	return p
}

func (p *boxPairing) by(like func(box) boxLikeness) {
	spare := map[boxLikeness][]int{}
	for j, b := range p.was {
		if !p.taken[j] {
			spare[like(b)] = append(spare[like(b)], j)
		}
	}
	for i, b := range p.is {
		if key := like(b); p.earlier[i] < 0 && len(spare[key]) > 0 {
			p.pair(i, spare[key][0])
			spare[key] = spare[key][1:]
		}
	}
}

func (p *boxPairing) pair(i, j int) { p.earlier[i], p.taken[j] = j, true }

// byID pairs the boxes that were reworded and kept their own id, if they agree.
func (p *boxPairing) byID(agree func(was, is box) bool) {
	spare := map[string]int{}
	for j, b := range p.was {
		if !p.taken[j] && b.ownID {
			spare[b.id] = j
		}
	}
	for i, b := range p.is {
		if j, ok := spare[b.id]; ok && p.earlier[i] < 0 && agree(p.was[j], b) {
			p.pair(i, j)
		}
	}
}

// byWords pairs each ticked box that is left with the ticked one most like it,
// so that no rewording passes for a tick.
func (p *boxPairing) byWords() {
	const compared = 20 // keeps a rewritten list linear
	var spare []int
	for i, b := range p.is {
		if p.earlier[i] < 0 && b.isDone() {
			spare = append(spare, i)
		}
	}
	for j, old := range p.was {
		if p.taken[j] || !old.isDone() || len(spare) == 0 {
			continue
		}
		best, bestFit := 0, 0.0
		for k, i := range spare[:min(len(spare), compared)] {
			if fit := likeness(old.title, p.is[i].title); fit > bestFit {
				best, bestFit = k, fit
			}
		}
		p.pair(spare[best], j)
		spare[0], spare[best] = spare[best], spare[0]
		spare = spare[1:]
	}
}

// A boxDiff gathers what one commit did to the boxes of its lists.
type boxDiff struct {
	Step
	// moved counts, by title, the ticked boxes that left a list, and arrived has
	// the indexes in Completed of the boxes that came ticked.
	moved   map[string]int
	arrived []int
	// withWritten asks for Written, which only a report needs.
	withWritten bool
}

// add compares two versions of a list.
func (d *boxDiff) add(was, is []box, l *list) {
	p := pairBoxes(was, is)
	p.byID(func(was, is box) bool { return was.isDone() == is.isDone() })
	p.byWords()
	p.byID(func(_, _ box) bool { return true })
	for i, b := range is {
		switch j := p.earlier[i]; {
		case j < 0:
			if d.withWritten && b.counts() {
				d.Written = append(d.Written, l.plan(b))
			}
			if b.isDone() {
				d.arrived, d.Completed = append(d.arrived, len(d.Completed)), append(d.Completed, l.plan(b))
			}
		case b.isDone() && !was[j].isDone():
			d.Completed = append(d.Completed, l.plan(b))
		case !b.isDone() && was[j].isDone():
			d.Reopened = append(d.Reopened, l.plan(was[j]))
		}
	}
	for j, b := range was {
		if !p.taken[j] && b.isDone() {
			if d.moved == nil {
				d.moved = map[string]int{}
			}
			d.moved[b.title]++
		}
	}
}

// finish leaves out the ticked boxes that only moved from one list to another.
func (d *boxDiff) finish() Step {
	for _, i := range d.arrived {
		if title := d.Completed[i].Title; d.moved[title] > 0 {
			d.moved[title]--
			d.Completed[i].Complete = false
		}
	}
	d.Completed = slices.DeleteFunc(d.Completed, func(p Plan) bool { return !p.Complete })
	return d.Step
}

// A listChange is two versions of a list, either of which may be nil.
type listChange struct{ was, is *list }

// addAll compares the lists that a commit changed. One that left and one that
// came are the same list if they have one name, or most titles in common.
func (d *boxDiff) addAll(changes []listChange, boxesOf func(*list) []box) {
	gone := map[Number]*list{}
	for _, c := range changes {
		if c.is == nil {
			gone[c.was.name] = c.was
		}
	}
	for i, c := range changes {
		if c.was == nil && gone[c.is.name] != nil {
			changes[i].was = gone[c.is.name]
			delete(gone, c.is.name)
		}
	}
	homes := map[string]Number{}
	for _, c := range changes {
		if c.is == nil && gone[c.was.name] == c.was {
			for _, b := range boxesOf(c.was) {
				homes[b.title] = c.was.name
			}
		}
	}
	for _, c := range changes {
		if c.is == nil {
			continue
		}
		is := boxesOf(c.is)
		if c.was == nil {
			name := homeOfMost(is, homes)
			c.was = gone[name]
			delete(gone, name)
		}
		var was []box
		if c.was != nil {
			was = boxesOf(c.was)
		}
		d.add(was, is, c.is)
	}
	for _, l := range gone {
		d.add(boxesOf(l), nil, l)
	}
}

func homeOfMost(boxes []box, homes map[string]Number) Number {
	votes := map[Number]int{}
	for _, b := range boxes {
		if home := homes[b.title]; home != "" {
			if votes[home]++; 2*votes[home] >= len(boxes) {
				return home
			}
		}
	}
	return ""
}

// AlignMarks prepares three versions of a task list for a merge by lines. All
// get the marks that the merge should have, so that neighbouring ticks, or a
// tick and a new wording, do not conflict.
func AlignMarks(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	was := parseList(base).boxes
	sides := [2]*boxPairing{pairBoxes(was, parseList(ours).boxes), pairBoxes(was, parseList(theirs).boxes)}
	marks := make([][2]byte, len(was))
	for side, p := range sides {
		p.byID(func(was, is box) bool { return likeness(was.title, is.title) >= alike })
		for i, j := range p.earlier {
			if j >= 0 {
				marks[j][side] = p.is[i].mark
			}
		}
	}
	merged := func(j int, b box) byte {
		// A box that a side has added or deleted is for git to judge.
		if j < 0 || marks[j][0] == 0 || marks[j][1] == 0 {
			return b.mark
		}
		mine, other := marks[j][0], marks[j][1]
		if mine == was[j].mark || other != was[j].mark && !(box{mark: mine}).isDone() {
			return other
		}
		return mine
	}
	align := func(content []byte, p *boxPairing) []byte {
		return withMarks(content, p.is, func(i int, b box) byte { return merged(p.earlier[i], b) })
	}
	return withMarks(base, was, merged), align(ours, sides[0]), align(theirs, sides[1])
}
