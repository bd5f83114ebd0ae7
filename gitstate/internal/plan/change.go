package plan

import "slices"

// A Change is what a commit did to a project's plans.
type Change struct {
	Completed []Plan
	// Finished is the highest phase that the commit finished.
	Finished Number
	// Anchor is the highest phase in which it completed a plan, else the first
	// finished phase that it reopened. Among task lists it is the likeliest of
	// those that it Touched: changed, and left with an open box.
	Anchor  Number
	Touched []Number
}

// comparePlans finds the change from one tree to the next. isNew judges a plan
// that arrives already complete: it may be new work, or old work that was
// moved, renamed or taken out of the archive.
func comparePlans(before, after *Tree, isNew func(Plan) bool) Change {
	var change Change
	var reopened Number
	for _, n := range after.numbers() {
		was, is := before.Phase(n), after.Phase(n)
		if slices.EqualFunc(was.Plans, is.Plans, func(a, b Plan) bool { return a.key() == b.key() && a.Complete == b.Complete }) {
			continue
		}
		complete := make(map[planKey]bool, len(was.Plans))
		for _, p := range was.Plans {
			complete[p.key()] = p.Complete
		}
		for _, p := range is.Plans {
			wasComplete, known := complete[p.key()]
			if !p.Complete || wasComplete || !known && !isNew(p) {
				continue
			}
			change.Completed, change.Anchor = append(change.Completed, p), n
		}
		if change.Anchor == n && is.Finished() {
			change.Finished = n
		}
		if reopened == "" && was.Finished() && !is.Finished() && len(is.Plans) > 0 {
			reopened = n
		}
	}
	if change.Anchor == "" {
		change.Anchor = reopened
	}
	return change
}

// A planKey tells apart plans that share an id.
type planKey struct {
	dir, file string
	id        ID
}

func (p Plan) key() planKey {
	if p.File == "" {
		return planKey{id: p.ID}
	}
	return planKey{dir: p.Dir, file: p.File}
}
