package state

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A tickSet is the boxes that SUCCESS trailers have named as of a commit. A walk keeps one
// for every commit, so each shares memory with its parent's.
type tickSet struct {
	shared *[]plan.ID
	count  int
}

func (t tickSet) ids() []plan.ID {
	if t.count == 0 {
		return nil
	}
	return (*t.shared)[:t.count]
}

func (t tickSet) set() map[plan.ID]bool {
	set := make(map[plan.ID]bool, t.count)
	for _, id := range t.ids() {
		set[id] = true
	}
	return set
}

// grownTo returns the tickSet of a child commit.
func (t tickSet) grownTo(ticks map[plan.ID]bool) tickSet {
	if t.count == 0 || t.count < len(*t.shared) || slices.ContainsFunc(t.ids(), func(id plan.ID) bool { return !ticks[id] }) {
		t = tickSet{shared: new([]plan.ID)}
	}
	had := t.set()
	for id := range ticks {
		if !had[id] {
			*t.shared = append(*t.shared, id)
		}
	}
	return tickSet{t.shared, len(*t.shared)}
}
