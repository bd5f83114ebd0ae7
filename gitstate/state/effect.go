package state

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A boxSet is a set of a task list's or a roadmap's boxes.
type boxSet = map[plan.ID]bool

// An effect is what one commit did to a project.
type effect struct {
	plan.Diff
	trailers history.Trailers
	events   []history.Event
	// boundary is the phase that the commit ended, if any.
	boundary string
	// ticks are the boxes that SUCCESS trailers have named, and that are still open in the
	// commit's files.
	ticks boxSet
}

// effectOn works out which plans a commit completed and which outcomes it recorded. pending are the boxes that
// earlier SUCCESS trailers named but the files still show as open. The callbacks return the commit's plans and
// their difference from the parent's, counting the boxes in ticks as ticked.
func (f *Files) effectOn(s Snapshot, plans func(ticks boxSet) *plan.Tree, diff func(ticks boxSet) plan.Diff, pending boxSet) effect {
	e := effect{Diff: diff(pending), trailers: f.trailersOf(s), ticks: maps.Clone(pending)}
	var tree *plan.Tree // the plans, which are read only if the commit has trailers
	if len(e.trailers) > 0 {
		tree = plans(pending)
		if tree.OfLists() {
			e.trailers = e.trailers.InFull(e.Diff, tree)
		}
		if tree.Boxes && tickDeclared(e.ticks, e.trailers, tree, e.Removed) {
			e.Diff = diff(e.ticks)
		}
	}
	if tickGroups(e.ticks, e.Completed) {
		e.Diff = diff(e.ticks)
		sortGroupsLast(e.Completed)
	}
	e.events = history.Events(s.Time, e.Completed, e.trailers, tree)
	e.boundary = cmp.Or(e.trailers.Boundary(), string(e.Finished))
	if len(e.ticks) > 0 {
		e.ticks = plans(e.ticks).Unwritten
	}
	return e
}

// effectOf works out what a commit did to plans that git tracks, by comparing the commit with its first parent.
func (f *Files) effectOf(s Snapshot, parent *commitState, pending boxSet) effect {
	change := plan.Versions{Before: f.source(parent.Snapshot), After: f.source(s), Adopting: parent.State.ID == ""}
	change.Before.Ticks = parent.ticks.set()
	plans := func(ticks boxSet) *plan.Tree {
		if len(ticks) == 0 {
			return f.Plans(s)
		}
		return f.plansWith(s, maps.Clone(ticks))
	}
	diff := func(ticks boxSet) plan.Diff {
		change.After.Ticks = ticks
		return f.diff(change)
	}
	return f.effectOn(s, plans, diff, pending)
}

// ownEffect works out what a commit did when taken alone. It ignores boxes that only earlier commits' trailers
// mark as done.
func (f *Files) ownEffect(s Snapshot) effect {
	return f.effectOf(s, &commitState{Snapshot: f.FirstParent(s)}, boxSet{})
}

// tickDeclared adds to ticks each open box that a SUCCESS trailer names, and removes each box that a "chore: take
// back …" commit reopens. It reports whether ticks changed. It searches the plans that the commit removed too,
// since a commit may finish a box and archive its list at once.
func tickDeclared(ticks boxSet, trailers history.Trailers, tree *plan.Tree, removed []plan.Plan) (changed bool) {
	for _, d := range trailers {
		task, _ := d.Task()
		p, found := tree.Find(task)
		if i := slices.IndexFunc(removed, func(p plan.Plan) bool { return p.InList && p.ID.Text == task }); !found && i >= 0 {
			p, found = removed[i], true
		}
		switch {
		case found && d.TakesBack() && ticks[p.ID]:
			delete(ticks, p.ID)
			changed = true
		case found && d.Outcome == history.Success && !p.Complete:
			ticks[p.ID], changed = true, true
		}
	}
	return changed
}

// tickGroups adds to ticks each parent box that has no work of its own, once its last child is completed. It
// reports whether it added any.
func tickGroups(ticks boxSet, completed []plan.Plan) (changed bool) {
	for _, p := range completed {
		for _, parent := range p.Closes {
			ticks[parent], changed = true, true
		}
	}
	return changed
}

// sortGroupsLast moves boxes that only group subtasks behind the other completed boxes of their task list. Those
// boxes share a history row that is named after the first, which should be real work.
func sortGroupsLast(completed []plan.Plan) {
	slices.SortStableFunc(completed, func(a, b plan.Plan) int {
		if a.ID.Phase != b.ID.Phase || a.Groups == b.Groups {
			return a.ID.Phase.Compare(b.ID.Phase)
		}
		if a.Groups {
			return 1
		}
		return -1
	})
}
