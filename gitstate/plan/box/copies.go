package box

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

var doneHeading = lazyregexp.New(`(?im)^\W*(?:done|completed?|finished)(?: (?:tasks|work|items))?\W*$`)

// Copies returns, for each open box that has one, the ticked box that seems to
// be the same task. Agents add such a copy where they should have ticked.
func (l *List) Copies() map[int]int {
	type name struct{ id, title string }
	nameOf := func(b *Box) name { return name{strings.ToLower(b.Stem), b.Title} }
	// Only a twin has another ID than its Stem, and most lists have none.
	ticked := map[name][]int{}
	for i := range l.Boxes {
		if b := &l.Boxes[i]; b.ID != b.Stem {
			ticked[nameOf(b)] = nil
		}
	}
	if len(ticked) == 0 {
		return nil
	}
	for i := range l.Boxes {
		if twins, isTwin := ticked[nameOf(&l.Boxes[i])]; isTwin && l.IsDone(i) {
			ticked[nameOf(&l.Boxes[i])] = append(twins[max(len(twins)-maxCompared, 0):], i)
		}
	}
	copies := map[int]int{}
	for i := range l.Boxes {
		for _, twin := range ticked[nameOf(&l.Boxes[i])] {
			if l.IsOpen(i) && l.isCopy(i, twin) {
				copies[i] = twin
			}
		}
	}
	return copies
}

// isCopy reports whether a ticked box is a copy of an open one with its title. It is not
// if the work recurs, as "Run the tests" does in each phase, or "1." in each section.
func (l *List) isCopy(open, ticked int) bool {
	b, twin := &l.Boxes[open], &l.Boxes[ticked]
	isNumber := strings.Trim(b.Stem, "0123456789.") == ""
	switch {
	case b.OwnID && !isNumber:
		return true
	case b.within != twin.within:
		return doneHeading().MatchString(twin.Headings) && b.Parent == None && twin.Parent == None
	}
	return b.OwnID || ticked >= open-1
}
