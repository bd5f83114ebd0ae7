package derive

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
)

// An effect is what one commit did to a project.
type effect struct {
	plan.Change
	trailers history.Trailers
	events   []history.Event
	// boundary is the phase that it ended, if any.
	boundary string
	// ticks are the earned boxes that its files still lack.
	ticks map[plan.ID]bool
}

// judge is the one place that says what a commit did. Before and after are the
// plans on either side of it, and pending the ticks that earlier commits earned.
// If adopting, plans that arrive complete are the past and not its work.
func (w *walker) judge(s Snapshot, before, after *plan.Tree, pending map[plan.ID]bool, adopting bool) effect {
	compare := func(ticks map[plan.ID]bool) plan.Change {
		change, err := plan.Compare(before, after.Ticked(ticks), adopting)
		w.files.fail(err)
		return change
	}
	e := effect{trailers: w.trailersOf(s)}
	if after.Lists != nil && len(e.trailers) > 0 {
		e.trailers = e.trailers.InFull(compare(pending).Completed, after.Ticked(pending))
	}
	e.ticks = earnedTicks(pending, e.trailers, after)
	e.Change = compare(e.ticks)
	e.events = history.Events(s.Time, e.Completed, e.trailers, after)
	e.boundary = cmp.Or(e.trailers.Boundary(), string(e.Finished))
	return e
}

// effectOf judges a commit against its first parent.
func (w *walker) effectOf(s Snapshot, parent *commitState, pending map[plan.ID]bool) effect {
	return w.judge(s, w.files.Plans(parent.Snapshot).Ticked(parent.ticks.set()), w.files.Plans(s), pending, parent.State.ID == "")
}

// ownEffect is effectOf for a commit outside the walk.
func (w *walker) ownEffect(s Snapshot) effect {
	return w.effectOf(s, &commitState{Snapshot: w.files.FirstParent(s)}, nil)
}

// earnedTicks adds the box that a success ticks, and drops those that are taken
// back, or ticked by now.
func earnedTicks(pending map[plan.ID]bool, trailers history.Trailers, tree *plan.Tree) map[plan.ID]bool {
	ticks := maps.Collect(maps.All(pending))
	for _, d := range trailers {
		if d.Outcome != history.Success && !d.TakesBack() {
			continue
		}
		task, _ := d.Task()
		if p, ok := tree.Find(task); ok && d.TakesBack() {
			delete(ticks, p.ID)
		} else if ok {
			ticks[p.ID] = true
		}
	}
	return tree.OpenBoxes(ticks)
}

// Trailers returns those of a commit's trailers that are meant for a project.
func (r Reader) Trailers(p project.Project, id git.ID) history.Trailers {
	w := r.walker(Request{Project: p})
	return w.trailersOf(w.files.At(id))
}

func (w *walker) trailersOf(s Snapshot) history.Trailers {
	return slices.DeleteFunc(history.ParseTrailers(s.Message), func(d history.Declaration) bool { return !w.owns(s, d) })
}

func (w *walker) owns(s Snapshot, d history.Declaration) bool {
	projects := w.reader.Projects.All(s.Commit)
	task, _ := d.Task()
	// Each test that some projects pass narrows them down.
	for _, passes := range []func(f *Files) bool{
		func(f *Files) bool { return f.project.Name() == d.Workstream },
		func(f *Files) bool { return f.At(s.ID).Dir != f.FirstParent(s).Dir },
		func(f *Files) bool { _, ok := f.Plans(f.At(s.ID)).Find(task); return ok },
	} {
		if len(projects) <= 1 {
			break
		}
		if some := slices.DeleteFunc(slices.Clone(projects), func(p project.Project) bool { return !passes(w.reader.Files(p)) }); len(some) > 0 {
			projects = some
		}
	}
	// A planning directory changes with its workstreams, which sort after it.
	return len(projects) == 0 || projects[len(projects)-1] == w.request.Project
}

// remarks returns what the author of a commit should hear of its trailers.
func remarks(trailers history.Trailers, state *State) (remarks []string) {
	for _, d := range trailers {
		task, _ := d.Task()
		p, known := state.Plans.Find(task)
		completed := p.Complete || slices.ContainsFunc(state.Completed, func(done plan.Plan) bool { return done.ID == p.ID || done.IsCalled(task) })
		switch {
		case d.Invalid != nil:
			remarks = append(remarks, "warning: "+history.OutcomeTrailer+" records nothing: "+d.Invalid.Error()+", with `git commit --amend`")
		case d.Outcome == history.Success && known && !completed && !state.Plans.Checklist:
			remarks = append(remarks, "hint: "+p.ID.String()+" is complete only once its SUMMARY is committed")
		case d.Outcome == history.Success && !known && !completed && meansBox(d, state):
			remarks = append(remarks, "warning: SUCCESS ticks no box: "+whichBox(task, state))
		}
	}
	return remarks
}

// meansBox leaves alone a success at other work, such as planning.
func meansBox(d history.Declaration, state *State) bool {
	if state.Plans.Lists != nil {
		return d.TaskID != "" || len(state.Completed) == 0
	}
	_, isID := plan.ParseID(d.TaskID)
	return isID && state.Plans.Checklist
}

// whichBox says why a task names no single box, and which ones it may mean.
func whichBox(task string, state *State) string {
	const shown = 5
	candidates := state.Plans.Candidates(task)
	why := fmt.Sprintf("%.60q is in %d lists", task, len(candidates))
	if len(candidates) == 0 {
		why = fmt.Sprintf("there is no task %.60q", task)
		candidates = slices.DeleteFunc(slices.Clone(state.Progress.Current.All()), func(p plan.Plan) bool { return p.Complete })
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
