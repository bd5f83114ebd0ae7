package gitstate

import (
	"fmt"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// withStateOnDisk is withState for a project as its working files have it.
func withStateOnDisk[T any](r *Repo, p project.Project, head *git.Commit, use func(*state.State) (T, error)) (T, error) {
	return state.Query(r.reader, func(v state.View) (result T, _ error) {
		s, err := v.State(r.onDisk(p, head))
		if err != nil {
			return result, err
		}
		return use(s)
	})
}

func (r *Repo) onDisk(p project.Project, head *git.Commit) state.Request {
	return state.Request{Project: p, Commit: head, Source: state.WorkingFiles, Settings: r.projects.Settings}
}

// warnOfNoPlans warns if a project has no plans, and says why and what to do.
func (r *Repo) warnOfNoPlans(s *state.State) {
	starter := s.Plans.Starter
	// A tool's settings may be committed while git ignores its lists.
	awaitsLists := s.Plans.OfLists() && len(s.Plans.Phases) == 0
	if starter == nil && !awaitsLists {
		return
	}
	// Working files that cannot be read count as having no plans.
	hasUncommitted, _ := withStateOnDisk(r, s.Project, s.Commit, func(onDisk *state.State) (bool, error) {
		return onDisk.Plans.Starter == nil && (!awaitsLists || len(onDisk.Plans.Phases) > 0), nil
	})
	if hasUncommitted {
		r.notify(notice.Warn("the plans in your working tree are not in this commit, so they do not count\n" +
			"hint: commit them; to keep them out of git, keep " + s.Project.State() + " out too"))
		return
	}
	if awaitsLists {
		return
	}
	r.notify(notice.Warn("there is no " + s.Project.File(starter.Path) + ", and no task list; `gsd-state init` writes a starter"))
	r.pointToOverlooked(s)
}

// pointToOverlooked suggests files that look like task lists, for a project that has no
// plans.
func (r *Repo) pointToOverlooked(s *state.State) {
	likely, _ := s.Plans.Overlooked() // it is only a hint
	for _, tool := range likely.Foreign {
		r.notify(notice.Advise("this project keeps tasks in " + tool + ", which gsd-state does not read"))
	}
	for _, pattern := range likely.Patterns[:min(len(likely.Patterns), notice.Few)] {
		fromHere, err := filepath.Rel(r.git.Prefix, pattern)
		if err != nil {
			continue // both paths start at the top, so there is always a way
		}
		command := "gsd-state init --tasks " + shell.Word(filepath.ToSlash(fromHere))
		r.notify(notice.Advise(textfile.Visible("there are open tasks in " + pattern + "; to use them, run `" + command + "`")))
	}
	if more := len(likely.Patterns) - notice.Few; more > 0 {
		r.notify(notice.Advise(fmt.Sprintf("%d more files have open tasks", more)))
	}
}
