package lists

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/plan/box"
)

// A family knows which parents of a list wait for their children.
type family struct {
	*box.List
	// waits is worked out at its first use, since most lists are flat.
	waits func() []bool
	// copies are as box.List.Copies has them.
	copies func() map[int]int
}

func familyOf(list *box.List) family {
	f := family{List: list, copies: sync.OnceValue(list.Copies)}
	f.waits = sync.OnceValue(func() []bool {
		waits := make([]bool, len(list.Boxes))
		for i := range slices.Backward(waits) { // a child comes after its parent
			b := &list.Boxes[i]
			if b.Parent != box.None && (waits[i] || list.IsOpen(i) && !b.Groups) {
				waits[b.Parent] = true
			}
		}
		return waits
	})
	return f
}

// isDue reports whether a box is an open parent of which nothing is left to do.
func (f family) isDue(i int) bool {
	return f.IsOpen(i) && f.Boxes[i].Groups && f.Boxes[i].Person == "" && !f.waits()[i]
}

// isLeftOver reports whether a box without an id was left open when its parent was
// ticked. People do that with acceptance criteria, and seldom come back to them.
func (f family) isLeftOver(i int) bool {
	b := &f.Boxes[i]
	return !b.OwnID && b.Parent != box.None && (f.IsDone(b.Parent) || f.isLeftOver(b.Parent))
}

// isCopied reports whether an open box may have been done, since it has a ticked copy.
func (f family) isCopied(i int) bool {
	_, found := f.copies()[i]
	return found
}

// unmet returns a box that one needs, itself or by its parents, or None.
func (f family) unmet(i int) int {
	for ; i != box.None; i = f.Boxes[i].Parent {
		for _, need := range f.Boxes[i].Needs {
			if f.IsOpen(need) && !f.isDue(need) {
				return need
			}
		}
	}
	return box.None
}

// inOrder returns the open boxes by rank and then as they are written, but
// children before their parent.
func (f family) inOrder() (open []int) {
	leave := func(last, parent int) {
		for ; last != parent; last = f.Boxes[last].Parent {
			if f.IsOpen(last) {
				open = append(open, last)
			}
		}
	}
	for i := range f.Boxes {
		leave(i-1, f.Boxes[i].Parent)
	}
	leave(len(f.Boxes)-1, box.None)
	slices.SortStableFunc(open, func(a, b int) int { return cmp.Compare(f.Boxes[a].Rank, f.Boxes[b].Rank) })
	return open
}

// work returns the boxes that an agent can do now, side by side, and those that
// wait for a person. If each box needs those before it, one that is passed over
// still holds up the rest.
func (f family) work(holdsUp bool, isPassedOver func(i int) bool) (ready, forPerson []int) {
	batchEnded := false
	for _, i := range f.inOrder() {
		b := &f.Boxes[i]
		switch {
		case b.WithParent && f.Boxes[b.Parent].Person != "": // the parent speaks for it
		case b.Person != "" && i+1 < len(f.Boxes) && f.Boxes[i+1].WithParent && f.Boxes[i+1].Parent == i:
			forPerson = append(forPerson, i)
		case b.Person != "" || f.isDue(i) || f.isLeftOver(i) || f.isCopied(i):
			if !f.waits()[i] {
				forPerson = append(forPerson, i)
			}
		case batchEnded:
		case !holdsUp && isPassedOver(i):
		case len(ready) > 0 && (b.Batch == 0 || b.Batch != f.Boxes[ready[0]].Batch):
			batchEnded = true
		case !f.waits()[i] && f.unmet(i) == box.None:
			ready = append(ready, i)
		}
	}
	return slices.DeleteFunc(ready, isPassedOver), slices.DeleteFunc(forPerson, isPassedOver)
}
