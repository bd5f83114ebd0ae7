package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// An effect is what one commit did to a project.
type effect struct {
	plan.Diff
	trailers history.Trailers
	events   []history.Event
	// boundary is the phase that it ended, if any.
	boundary string
	// ticks are the boxes that SUCCESS trailers have named, and that are still open in the
	// commit's files.
	ticks map[plan.ID]bool
}

// sides gives a commit's plans, and their difference from its parent's. Both take the
// boxes that are to count as ticked.
type sides struct {
	plans func(ticks map[plan.ID]bool) *plan.Tree
	diff  func(ticks map[plan.ID]bool) plan.Diff
}

// effectOn works out what a commit did. Pending are the boxes that earlier commits'
// trailers named, and that no file has ticked yet.
func (w *walker) effectOn(s Snapshot, sides sides, pending map[plan.ID]bool) effect {
	e := effect{Diff: sides.diff(pending), trailers: w.trailersOf(s), ticks: maps.Clone(pending)}
	var tree *plan.Tree // most commits need none
	if len(e.trailers) > 0 {
		tree = sides.plans(pending)
		if tree.OfLists() {
			e.trailers = e.trailers.InFull(e.Diff, tree)
		}
		if tree.Boxes && earnTicks(e.ticks, e.trailers, tree, e.Removed) {
			e.Diff = sides.diff(e.ticks)
		}
	}
	if closeParents(e.ticks, e.Completed) {
		e.Diff = sides.diff(e.ticks)
		childrenFirst(e.Completed)
	}
	e.events = history.Events(s.Time, e.Completed, e.trailers, tree)
	e.boundary = cmp.Or(e.trailers.Boundary(), string(e.Finished))
	if len(e.ticks) > 0 {
		e.ticks = sides.plans(e.ticks).Unwritten
	}
	return e
}

// effectOf compares a commit with its first parent.
func (w *walker) effectOf(s Snapshot, parent *commitState, pending map[plan.ID]bool) effect {
	change := plan.Versions{Before: w.files.source(parent.Snapshot), After: w.files.source(s), Adopting: parent.State.ID == ""}
	change.Before.Ticks = parent.ticks.set()
	return w.effectOn(s, sides{
		plans: func(ticks map[plan.ID]bool) *plan.Tree {
			if len(ticks) == 0 {
				return w.files.Plans(s)
			}
			return w.files.plansWith(s, maps.Clone(ticks))
		},
		diff: func(ticks map[plan.ID]bool) plan.Diff {
			change.After.Ticks = ticks
			return w.files.diff(change)
		},
	}, pending)
}

// ownEffect is effectOf for a commit outside the walk.
func (w *walker) ownEffect(s Snapshot) effect {
	return w.effectOf(s, &commitState{Snapshot: w.files.FirstParent(s)}, map[plan.ID]bool{})
}

// earnTicks adds to ticks each open box that a SUCCESS trailer names, and drops each whose
// completion is taken back. It reports whether ticks changed. The box may be among those
// removed, if the same commit archives its list.
func earnTicks(ticks map[plan.ID]bool, trailers history.Trailers, tree *plan.Tree, removed []plan.Plan) (changed bool) {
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

// closeParents ticks each box that only groups others, once the last of those is
// completed. It reports whether there was any.
func closeParents(ticks map[plan.ID]bool, completed []plan.Plan) (changed bool) {
	for _, p := range completed {
		for _, parent := range p.Closes {
			ticks[parent], changed = true, true
		}
	}
	return changed
}

// childrenFirst sorts the boxes that only group others to the end of each list, so that
// the list's row in the history is named after real work.
func childrenFirst(completed []plan.Plan) {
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

// Trailers returns those of a commit's trailers that are meant for a project.
func (v View) Trailers(p project.Project, id git.ID) history.Trailers {
	w := v.walker(Request{Project: p})
	v.watch(w.files)
	return w.trailersOf(w.files.At(id))
}

func (w *walker) trailersOf(s Snapshot) history.Trailers {
	return slices.DeleteFunc(history.ParseTrailers(s.Message), func(d history.Declaration) bool { return !w.owns(s, d) })
}

// owns reports whether a commit's trailers are meant for the walker's project. Of
// several projects it prefers the one that they name, then one that the commit
// changed, and then one that has the task.
func (w *walker) owns(s Snapshot, d history.Declaration) bool {
	projects, err := w.sources.Worktree.All(s.Commit)
	w.files.fail(err)
	task, _ := d.Task()
	isNamed := func(f *Files) bool { return f.project.Name() == d.Workstream }
	isChanged := func(f *Files) bool { return f.At(s.ID).Dir != f.FirstParent(s).Dir }
	hasTask := func(f *Files) bool {
		_, found := f.Plans(f.At(s.ID)).Find(task)
		return found
	}
	for _, passes := range []func(*Files) bool{isNamed, isChanged, hasTask} {
		if len(projects) <= 1 {
			break
		}
		// A project that cannot be read fails the test, and does not hold up this one.
		passing := seq.Filter(projects, func(p project.Project) bool { return passes(w.sources.files(p)) })
		if len(passing) > 0 {
			projects = passing
		}
	}
	// A planning directory changes whenever one of its workstreams does. Those sort after it, and win.
	return len(projects) == 0 || projects[len(projects)-1] == w.request.Project
}

// remarks returns what the author of a commit should hear of its trailers.
func remarks(trailers history.Trailers, state *State) (remarks []notice.Notice) {
	for _, d := range trailers {
		task, _ := d.Task()
		p, known := state.Plans.Find(task)
		completed := p.Complete || slices.ContainsFunc(state.Completed, func(done plan.Plan) bool { return done.ID == p.ID || done.IsCalled(task) })
		switch {
		case d.Invalid != nil:
			remarks = append(remarks, notice.Warn(history.OutcomeTrailer+" records nothing: "+d.Invalid.Error()+", with `git commit --amend`"))
		case d.Outcome == history.Success && known && !completed && !state.Plans.Boxes:
			remarks = append(remarks, notice.Advise(p.ID.String()+" is complete only once its SUMMARY is committed"))
		case d.Outcome == history.Success && !known && !completed && meansBox(d, state):
			remarks = append(remarks, notice.Warn("SUCCESS ticks no box: "+whichBox(task, state)))
		}
	}
	return remarks
}

// meansBox reports whether a SUCCESS trailer seems meant to tick a box, and not to record
// other work such as planning.
func meansBox(d history.Declaration, state *State) bool {
	if state.Plans.OfLists() {
		return d.TaskID != "" || len(state.Completed) == 0
	}
	_, isID := plan.ParseID(d.TaskID)
	return isID && state.Plans.Boxes
}

// whichBox says why a task names no single box, and which ones it may mean.
func whichBox(task string, state *State) string {
	const shown = 5
	candidates := state.Plans.Candidates(task)
	why := fmt.Sprintf("%.60q names %d boxes", task, len(candidates))
	if len(candidates) == 0 {
		why = fmt.Sprintf("there is no task %.60q", task)
		candidates = state.Progress.Current.Incomplete()
	}
	if len(candidates) == 0 {
		return why + ", and none is open"
	}
	ids := plan.IDs(candidates[:min(len(candidates), shown)])
	if more := len(candidates) - shown; more > 0 {
		ids = append(ids, fmt.Sprintf("and %d more", more))
	}
	return why + "; the candidates are " + strings.Join(ids, ", ") + "\nhint: tick the box, or run `gsd-state record success --task ID`"
}
