package lists

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
)

// A hierarchy answers questions about the parents and children among a list's boxes.
type hierarchy struct {
	*checkbox.List
	// waits reports for each box whether it has an open child. It is computed on first use, since most
	// lists are flat.
	waits func() []bool
	// copies maps each open box that has a ticked duplicate to that duplicate. It is computed on first use.
	copies func() map[int]int
}

func hierarchyOf(list *checkbox.List) hierarchy {
	h := hierarchy{List: list, copies: sync.OnceValue(list.Copies)}
	h.waits = sync.OnceValue(func() []bool {
		waits := make([]bool, len(list.Boxes))
		for i := range slices.Backward(waits) { // a child comes after its parent
			b := &list.Boxes[i]
			if b.Parent != checkbox.None && (waits[i] || list.IsOpen(i) && !b.Groups) {
				waits[b.Parent] = true
			}
		}
		return waits
	})
	return h
}

// isDue reports whether a box only groups its children, and is still open although they are all
// done.
func (h hierarchy) isDue(i int) bool {
	return h.IsOpen(i) && h.Boxes[i].Groups && h.Boxes[i].Person == "" && !h.waits()[i]
}

// isLeftOver reports whether a box without an id is still open although its parent is ticked.
// People leave acceptance criteria open like that, and seldom come back to them.
func (h hierarchy) isLeftOver(i int) bool {
	b := &h.Boxes[i]
	return !b.OwnID && b.Parent != checkbox.None && (h.IsDone(b.Parent) || h.isLeftOver(b.Parent))
}

// isCopied reports whether an open box may have been done, since it has a ticked copy.
func (h hierarchy) isCopied(i int) bool {
	_, found := h.copies()[i]
	return found
}

// unmet returns an open box on which box i, or one of its parents, depends. It returns None if there is none.
func (h hierarchy) unmet(i int) int {
	for ; i != checkbox.None; i = h.Boxes[i].Parent {
		for _, need := range h.Boxes[i].Needs {
			if h.IsOpen(need) && !h.isDue(need) {
				return need
			}
		}
	}
	return checkbox.None
}

// inOrder returns the open boxes in working order: by Rank, then by place in the file, but children before their
// parent.
func (h hierarchy) inOrder() (open []int) {
	leave := func(last, parent int) {
		for ; last != parent; last = h.Boxes[last].Parent {
			if h.IsOpen(last) {
				open = append(open, last)
			}
		}
	}
	for i := range h.Boxes {
		leave(i-1, h.Boxes[i].Parent)
	}
	leave(len(h.Boxes)-1, checkbox.None)
	slices.SortStableFunc(open, func(a, b int) int { return cmp.Compare(h.Boxes[a].Rank, h.Boxes[b].Rank) })
	return open
}

// work returns the boxes that agents can do now in parallel, and the boxes that wait for a person. Boxes for which
// isPassedOver is true are omitted; if the list is sequential, they also block the boxes after them.
func (h hierarchy) work(sequential bool, isPassedOver func(i int) bool) (ready, forPerson []int) {
	batchEnded := false
	for _, i := range h.inOrder() {
		b := &h.Boxes[i]
		switch {
		case b.WithParent && h.Boxes[b.Parent].Person != "": // skip a subtask of a person's task: ticking the parent completes it
		case b.Person != "" && i+1 < len(h.Boxes) && h.Boxes[i+1].WithParent && h.Boxes[i+1].Parent == i:
			forPerson = append(forPerson, i)
		case b.Person != "" || h.isDue(i) || h.isLeftOver(i) || h.isCopied(i):
			if !h.waits()[i] {
				forPerson = append(forPerson, i)
			}
		case batchEnded:
		case !sequential && isPassedOver(i):
		case len(ready) > 0 && (b.Batch == 0 || b.Batch != h.Boxes[ready[0]].Batch):
			batchEnded = true
		case !h.waits()[i] && h.unmet(i) == checkbox.None:
			ready = append(ready, i)
		}
	}
	return slices.DeleteFunc(ready, isPassedOver), slices.DeleteFunc(forPerson, isPassedOver)
}
