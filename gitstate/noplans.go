package gitstate

import (
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
)

func (r *Repo) stateOnDisk(p project.Project, head *git.Commit) (*state.State, error) {
	return r.reader.State(state.Request{Project: p, Commit: head, Source: state.WorkingFiles, Settings: r.projects.Settings})
}

// warnOfNoPlans says why a project has none, and what to do.
func (r *Repo) warnOfNoPlans(s *state.State) {
	starter := s.Plans.Starter
	if starter == nil {
		return
	}
	if onDisk, err := r.stateOnDisk(s.Project, s.Commit); err == nil && onDisk.Plans.Starter == nil {
		r.notify(notice.Warn("the plans in your working tree are not in this commit, so they do not count\n" +
			"hint: commit them; to keep them out of git, keep " + s.Project.State() + " out too"))
		return
	}
	r.notify(notice.Warn("there is no " + s.Project.File(starter.Path) + ", and no task list; `gsd-state init` writes a starter"))
	r.pointToOverlooked(s)
}

// pointToOverlooked names the likely task lists of a project that has no plans.
func (r *Repo) pointToOverlooked(s *state.State) {
	if files, _ := s.Plans.Overlooked(); len(files) > 0 { // it is only a hint
		r.notify(notice.Advise("there are open tasks in " + notice.Abridge(files, notice.Few) + "; to use them, name them with `gsd-state init --tasks GLOB`"))
	}
}
