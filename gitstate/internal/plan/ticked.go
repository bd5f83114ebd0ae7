package plan

import (
	"maps"
	"slices"
)

// Ticked returns a project of boxes as it is once these are ticked.
func (t *Tree) Ticked(ids map[ID]bool) *Tree {
	if !t.Checklist || len(ids) == 0 {
		return t
	}
	ticked, marks := t.clone(), map[Number]map[string]byte{}
	for id := range ids {
		if marks[id.Phase] == nil {
			marks[id.Phase] = map[string]byte{}
		}
		marks[id.Phase][id.local()] = 'x'
	}
	for n := range marks {
		switch phase := t.phases[n]; {
		case phase == nil:
		case phase.list != nil:
			ticked.phases[n] = phase.list.marked(marks[n]).phase()
		default:
			ticked.phases[n] = phase.with(func(p Plan) bool { return p.Complete || ids[p.ID] })
		}
	}
	return ticked
}

// Reopened returns the tree as it was before some of its plans were complete.
func (t *Tree) Reopened(wasOpen func(Plan) bool) *Tree {
	before := t.clone()
	for n, phase := range t.phases {
		if phase.list == nil {
			before.phases[n] = phase.with(func(p Plan) bool { return p.Complete && !wasOpen(p) })
			continue
		}
		marks := map[string]byte{}
		for _, p := range phase.All() {
			if p.Complete && wasOpen(p) {
				marks[p.ID.local()] = ' '
			}
		}
		if len(marks) > 0 {
			before.phases[n] = phase.list.marked(marks).phase()
		}
	}
	return before
}

// OpenBoxes returns those of some plans that are boxes yet to be ticked.
func (t *Tree) OpenBoxes(ids map[ID]bool) map[ID]bool {
	open, seen := map[ID]bool{}, map[Number]bool{}
	for id := range ids {
		phase := t.phases[id.Phase]
		if phase == nil || seen[id.Phase] || !t.Checklist {
			continue
		}
		seen[id.Phase] = true
		for _, p := range phase.Plans {
			if ids[p.ID] && !p.Complete {
				open[p.ID] = true
			}
		}
		if phase.list == nil {
			continue
		}
		for _, b := range phase.list.text().boxes {
			if own := phase.list.idOf(b); ids[own] && !b.isDone() {
				open[own] = true
			}
		}
	}
	return open
}

func (t *Tree) clone() *Tree {
	copied := *t
	copied.phases, copied.resolved = maps.Clone(t.phases), nil
	return &copied
}

func (p Phase) with(isComplete func(Plan) bool) *Phase {
	p.Plans = slices.Clone(p.Plans)
	for i := range p.Plans {
		p.Plans[i].Complete = isComplete(p.Plans[i])
	}
	return &p
}
