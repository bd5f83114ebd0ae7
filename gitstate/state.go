package gitstate

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// withState calls use with the current project's state at a revision, or at HEAD and the working tree for "". The
// State is valid only within use. It takes no lock and changes no file of the project.
func withState[T any](r *Repo, revision string, use func(*state.State) (T, error)) (T, error) {
	return state.Query(r.reader, func(v state.View) (result T, _ error) {
		s, err := r.state(v, revision)
		if err != nil {
			return result, err
		}
		return use(s)
	})
}

// withStateOnDisk calls use with a project's state as read from the working files, committed or not.
func withStateOnDisk[T any](r *Repo, p project.Project, head *git.Commit, use func(*state.State) (T, error)) (T, error) {
	return state.With(r.reader, state.Request{Project: p, Commit: head, Source: state.WorkingFiles, Settings: r.projects.Settings}, use)
}

// state returns the current project's state at a revision, or at HEAD for "". It fails if there is no project
// there.
func (r *Repo) state(v state.View, revision string) (*state.State, error) {
	s, err := r.derive(v, revision)
	if err != nil {
		return nil, err
	}
	dir, err := r.git.Lookup(s.Commit.Tree, string(s.Project))
	if err != nil {
		return nil, err
	}
	switch {
	case dir.IsDir(), s.Plans.OfLists(): // task lists need no planning directory
	case revision != "":
		return nil, fmt.Errorf("%s has no %s and no task list; name a later commit", revision, s.Project)
	case !r.projects.Disk.Has(string(s.Project)):
		r.pointToOverlooked(s)
		return nil, s.Project.ErrNoState()
	}
	for _, remark := range s.Notices {
		r.notify(remark)
	}
	return s, nil
}

// derive returns the state at a revision, to be shown and never written into STATE.md. For "" it uses HEAD, with
// the working tree's settings.
func (r *Repo) derive(v state.View, revision string) (*state.State, error) {
	p, commit, err := r.current(revision)
	if err != nil {
		return nil, err
	}
	if revision != "" {
		request, err := v.AtCommit(p, commit)
		if err != nil {
			return nil, err
		}
		request.Whole = true
		return v.State(request)
	}
	request := v.AtHead(p, commit)
	request.Quick, request.Whole = true, true
	request.Checkout = v.Checkout()
	if !r.projects.Disk.Has(p.State()) {
		// "gsd-state init" has not been run, so include the task lists that it would find.
		here, err := r.listsHere(commit)
		if err != nil {
			return nil, err
		}
		request.Settings.Tasks = slices.Concat(request.Settings.Tasks, here)
	}
	return v.State(request)
}

// eachState visits the state of every project, as of HEAD and the working tree's settings.
func (r *Repo) eachState(visit func(*state.State) error) error {
	head, err := r.commitAt("")
	if err != nil {
		return err
	}
	return r.projects.Each(head, func(p project.Project) error {
		return r.reader.View(func(v state.View) error {
			s, err := v.State(v.AtHead(p, head))
			if err != nil {
				return err
			}
			return visit(s)
		})
	})
}

// warnOfNoPlans warns if a project has no plans, and says why and what to do.
func (r *Repo) warnOfNoPlans(s *state.State) {
	starter := s.Plans.Starter
	// A tool such as Spec Kit may have its settings committed while git ignores its task lists.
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
	likely, _ := s.Plans.Overlooked() // the result only gives hints, so an error just means fewer of them
	for _, tool := range likely.Foreign {
		r.notify(notice.Advise("this project keeps tasks in " + tool + ", which gsd-state does not read"))
	}
	for _, pattern := range likely.Patterns[:min(len(likely.Patterns), notice.Few)] {
		fromHere, err := filepath.Rel(r.git.Prefix, pattern)
		if err != nil {
			continue // cannot happen: both paths are relative to the top of the working tree
		}
		command := "gsd-state init --tasks " + shell.Word(filepath.ToSlash(fromHere))
		r.notify(notice.Advise(textfile.Visible("there are open tasks in " + pattern + "; to use them, run `" + command + "`")))
	}
	if more := len(likely.Patterns) - notice.Few; more > 0 {
		r.notify(notice.Advise(fmt.Sprintf("%d more files have open tasks", more)))
	}
}
