// Package gitstate keeps a project's STATE.md true to git.
//
// Nothing is ever incremented. Progress is computed from a commit's tree, and
// history from its parents' history and the commit itself, so running twice
// equals running once and the next run puts right what an earlier one missed.
package gitstate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// A Repo is a git working tree, opened for one operation or a few in a row.
// It is not safe for concurrent use.
type Repo struct {
	git      *git.Repo
	projects *project.Finder
	reader   state.Repo
	writer   *fold.Writer
	notify   func(notice.Notice)
}

// Open opens the working tree that holds dir. Notify gets what a person should
// be told along the way, such as warnings, and may be nil.
func Open(dir string, notify func(message string)) (*Repo, error) {
	reader, err := state.Open(dir)
	if err != nil {
		return nil, err
	}
	tell := func(n notice.Notice) {
		if notify != nil {
			notify(n.String())
		}
	}
	return &Repo{git: reader.Git, projects: reader.Projects, reader: reader, writer: fold.NewWriter(reader, tell), notify: tell}, nil
}

// Git returns the repository beneath, for the board and the waves.
func (r *Repo) Git() *git.Repo { return r.git }

// Close releases what reading has opened, and saves the cache.
func (r *Repo) Close() { r.reader.Close() }

// PlanningDirs returns the planning directories, from the top of the working
// tree. With none yet, it is where Init would make one.
func (r *Repo) PlanningDirs() []string { return r.projects.Roots() }

// ProjectDir returns the directory of the plans that a command is about.
func (r *Repo) ProjectDir() (string, error) {
	p, _, err := r.current("")
	if err != nil {
		return "", err
	}
	return r.git.Path(string(p)), nil
}

// inTurn waits until no other gsd-state is writing to this working tree, and then calls
// work with HEAD as it is by then.
func (r *Repo) inTurn(patience time.Duration, work func(turn *fold.Turn, head *git.Commit) error) error {
	turn := r.writer.Turn(patience)
	defer turn.End()
	if err := turn.Take(); err != nil {
		return err
	}
	head, err := r.commitAt("")
	if err != nil {
		return err
	}
	return work(turn, head)
}

// commitAt reads the commit that a revision names, or HEAD for "". Before the
// first commit HEAD is the zero Commit.
func (r *Repo) commitAt(revision string) (*git.Commit, error) {
	resolve := r.git.Head
	if cmp.Or(revision, "HEAD") != "HEAD" {
		resolve = func() (git.ID, error) { return r.git.Resolve(revision) }
	}
	id, err := resolve()
	if err != nil {
		return nil, err
	}
	if id == "" {
		return &git.Commit{}, nil
	}
	return r.git.Commit(id)
}

// current returns the project that a command is about, and the commit that a
// revision names.
func (r *Repo) current(revision string) (project.Project, *git.Commit, error) {
	commit, err := r.commitAt(revision)
	if err != nil {
		return "", nil, err
	}
	p, err := r.projects.Current(commit)
	return p, commit, err
}

// withState returns what use makes of the current project's state, as of a
// revision, or of HEAD and the working tree for "". The State is valid only
// within use. It takes no lock and changes no file of the project.
func withState[T any](r *Repo, revision string, use func(*state.State) (T, error)) (T, error) {
	return state.Query(r.reader, func(v state.View) (result T, _ error) {
		s, err := r.state(v, revision)
		if err != nil {
			return result, err
		}
		return use(s)
	})
}

// state derives the State of withState.
func (r *Repo) state(v state.View, revision string) (*state.State, error) {
	p, commit, err := r.current(revision)
	if err != nil {
		return nil, err
	}
	request, err := r.shownAt(revision, p, commit)
	if err != nil {
		return nil, err
	}
	if revision == "" && !r.projects.Disk.Has(p.State()) {
		// Before init, show the lists that init would find.
		here, err := r.listsHere(commit)
		if err != nil {
			return nil, err
		}
		request.Settings.Tasks = slices.Concat(request.Settings.Tasks, here)
	}
	s, err := v.State(request)
	if err != nil {
		return nil, err
	}
	dir, err := r.git.Lookup(commit.Tree, string(p))
	if err != nil {
		return nil, err
	}
	switch {
	case dir.IsDir(), s.Plans.OfLists(): // task lists need no planning directory
	case revision != "":
		return nil, fmt.Errorf("%s has no %s and no task list; name a later commit", revision, p)
	case !r.projects.Disk.Has(string(p)):
		r.pointToOverlooked(s)
		return nil, p.ErrNoState()
	}
	for _, remark := range s.Notices {
		r.notify(remark)
	}
	return s, nil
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

// shownAt returns the request for a state that is shown or acted on, and is written into
// no file. Without a revision it follows the working tree's settings.
func (r *Repo) shownAt(revision string, p project.Project, commit *git.Commit) (state.Request, error) {
	if revision == "" {
		request := r.reader.AtHead(p, commit)
		request.Quick, request.Whole = true, true
		request.Checkout = r.reader.Checkout()
		return request, nil
	}
	request, err := r.reader.AtCommit(p, commit)
	request.Whole = true
	return request, err
}

// TaskLists returns the patterns for the project's task lists. It returns none if the
// project has a roadmap instead, or cannot be read.
func (r *Repo) TaskLists() []string {
	head, err := r.commitAt("")
	if err != nil {
		return nil
	}
	lists, _ := withStateOnDisk(r, r.projects.Default(), head, func(s *state.State) (plan.Globs, error) { return s.Plans.Lists, nil })
	return lists
}
