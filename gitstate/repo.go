// Package gitstate keeps a project's STATE.md true to git.
//
// Nothing is ever incremented. Progress is computed from a commit's tree, and
// history from its parents' history and the commit itself, so running twice
// equals running once and the next run puts right what an earlier one missed.
package gitstate

import (
	"cmp"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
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

// Git returns the underlying git repository, for packages such as board and wave.
func (r *Repo) Git() *git.Repo { return r.git }

// Close closes the files and git processes that were opened for reading, and saves the cache.
func (r *Repo) Close() { r.reader.Close() }

// PlanningDirs returns the planning directories, relative to the top of the working tree. If there is none yet, it
// returns the directory that Init would make.
func (r *Repo) PlanningDirs() []string { return r.projects.Roots() }

// ProjectDir returns the directory of the plans that a command is about.
func (r *Repo) ProjectDir() (string, error) {
	p, _, err := r.current("")
	if err != nil {
		return "", err
	}
	return r.git.Path(string(p)), nil
}

func (r *Repo) warn(err error) {
	if err != nil {
		r.notify(notice.Warn(err.Error()))
	}
}

// inTurn waits until no other gsd-state is writing to this working tree, and then calls work with HEAD as it is by
// then. patience is the longest wait, unless gsd-state.lockTimeout is set.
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
