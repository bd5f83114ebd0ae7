package checkbox

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

var doneHeading = lazyregexp.New(`(?im)^\W*(?:done|completed?|finished)(?: (?:tasks|work|items))?\W*$`)

// Copies maps each open box that seems to have a ticked duplicate to that duplicate. Agents often
// add a ticked copy of a task where they should have ticked the task itself.
func (l *List) Copies() map[int]int {
	type name struct{ id, title string }
	nameOf := func(b *Box) name { return name{strings.ToLower(b.Stem), b.Title} }
	// First collect the ids that occur twice; most lists have none. A repeat has ID T012-2 and Stem T012.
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

// isCopy reports whether a ticked box duplicates an open box with the same title. Work that recurs
// is no duplicate, such as "Run the tests" in each phase.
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
