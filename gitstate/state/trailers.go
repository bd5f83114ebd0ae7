package state

import (
	"fmt"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Trailers returns those of a commit's trailers that are meant for a project.
func (v View) Trailers(p project.Project, id git.ID) history.Trailers {
	files := v.Files(p)
	return files.trailersOf(files.At(id))
}

func (f *Files) trailersOf(s Snapshot) history.Trailers {
	return slices.DeleteFunc(history.ParseTrailers(s.Message), func(d history.Declaration) bool { return !f.isMeant(s, d) })
}

// isMeant reports whether a commit's trailers are meant for this project. Of several
// projects it prefers the project that GSD-Workstream names, then a project that the commit
// changed, and then a project that has the task.
func (f *Files) isMeant(s Snapshot, d history.Declaration) bool {
	projects, err := f.repo.Projects.All(s.Commit)
	f.fail(err)
	task, _ := d.Task()
	isNamed := func(other *Files) bool { return other.project.Name() == d.Workstream }
	isChanged := func(other *Files) bool { return other.At(s.ID).Dir != other.FirstParent(s).Dir }
	hasTask := func(other *Files) bool {
		_, found := other.Plans(other.At(s.ID)).Find(task)
		return found
	}
	for _, passes := range []func(*Files) bool{isNamed, isChanged, hasTask} {
		if len(projects) <= 1 {
			break
		}
		// Read each project through a new Files, so that an unreadable project is passed over and causes no error.
		passing := seq.Filter(projects, func(p project.Project) bool { return passes(f.repo.files(p)) })
		if len(passing) > 0 {
			projects = passing
		}
	}
	// A change to a workstream is also a change to the planning directory around it. The
	// workstream sorts last, and wins.
	return len(projects) == 0 || projects[len(projects)-1] == f.project
}

// trailerNotices returns warnings and hints about trailers that do not do what their author
// expects, such as a SUCCESS for a task that does not exist.
func trailerNotices(trailers history.Trailers, state *State) (notices []notice.Notice) {
	for _, d := range trailers {
		task, _ := d.Task()
		p, known := state.Plans.Find(task)
		completed := p.Complete || slices.ContainsFunc(state.Completed, func(done plan.Plan) bool { return done.ID == p.ID || done.IsCalled(task) })
		switch {
		case d.Invalid != nil:
			notices = append(notices, notice.Warn(history.OutcomeTrailer+" records nothing: "+d.Invalid.Error()+", with `git commit --amend`"))
		case d.Outcome == history.Success && known && !completed && !state.Plans.Boxes:
			notices = append(notices, notice.Advise(p.ID.String()+" is complete only once its SUMMARY is committed"))
		case d.Outcome == history.Success && !known && !completed && meansBox(d, state):
			notices = append(notices, notice.Warn("SUCCESS ticks no box: "+whyNoBox(task, state)))
		}
	}
	return notices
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

// whyNoBox says why a task names no single box, and which boxes it may mean.
func whyNoBox(task string, state *State) string {
	candidates := state.Plans.Candidates(task)
	why := fmt.Sprintf("%.60q names %d boxes", task, len(candidates))
	if len(candidates) == 0 {
		why = fmt.Sprintf("there is no task %.60q", task)
		candidates = state.Progress.Current.Incomplete()
	}
	if len(candidates) == 0 {
		return why + ", and none is open"
	}
	return why + "; the candidates are " + notice.Abridge(plan.IDs(candidates), notice.Few) + "\nhint: tick the box, or run `gsd-state record success --task ID`"
}
