package gitstate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/internal/process"
	"github.com/gsd-state/gsd-state/gitstate/internal/runner"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// RunOptions are the flags of "gsd-state run". They have no defaults.
type RunOptions = runner.Options

// ErrNoAgent is wrapped by the error of Run for a program that cannot be started.
var ErrNoAgent = process.ErrStart

// Run has an agent work through the project, until nothing is left that it can
// do or the context ends. The last event says which.
func (r *Repo) Run(ctx context.Context, options RunOptions) error {
	site, open, err := r.prepareRun(options)
	if err != nil {
		return err
	}
	return runner.Run(ctx, site, open, options)
}

// FirstPrompt returns what Run would tell its first agent, or "" if it would
// start none. It changes nothing.
func (r *Repo) FirstPrompt(options RunOptions) (string, error) {
	site, open, err := r.prepareRun(options)
	if err != nil {
		return "", err
	}
	return runner.FirstPrompt(site, open, options)
}

// prepareRun refuses now what would end the run at its first outcome.
func (r *Repo) prepareRun(options RunOptions) (runner.Site, func(runner.Tools) runner.Project, error) {
	s, err := r.writableState()
	switch {
	case err != nil:
	case s.Commit.ID == "":
		err = errors.New("there is no commit yet; commit the plans first")
	case r.git.AwaitedCommit() != "" || r.git.IsReplaying():
		err = errors.New("git is in the middle of a merge, a rebase or the like; see `git status`, and finish or abort it")
	case options.Jobs == 1:
	case !s.Tracked:
		err = fmt.Errorf("git does not track %s, so a worktree would lack it; commit it, or leave out --jobs", s.Project.State())
	case r.git.Config("merge.gsd-state.driver") == "":
		err = errors.New("--jobs needs the merge driver; run `gsd-state install`")
	case os.Getenv("GIT_DIR")+os.Getenv("GIT_WORK_TREE")+os.Getenv("GIT_INDEX_FILE") != "":
		err = errors.New("GIT_DIR, GIT_WORK_TREE or GIT_INDEX_FILE would lead the agents out of their worktrees; unset it, or leave out --jobs")
	}
	if err != nil {
		return runner.Site{}, nil, err
	}
	site := runner.Site{Top: r.git.Top, Here: r.git.Prefix, Planning: s.Project.Root(), Root: path.Dir(s.Project.Root()), Home: runner.HomeOf(r.git)}
	if s.Project.IsWorkstream() {
		site.Workstream = s.Project.Name()
	}
	p := runProject{dir: r.git.Path(r.git.Prefix), project: s.Project, trailer: r.chosenWorkstream(s.Commit)}
	return site, p.with, nil
}

// addRuns gives a report the runs of its period. Steps that have been done
// since a run set them aside are no longer left.
func (r *Repo) addRuns(compiled *report.Report, plans runner.Plans) {
	compiled.Runs = runner.HomeOf(r.git).Runs(compiled.Since)
	for i := range compiled.Runs {
		run := &compiled.Runs[i]
		run.Left = slices.DeleteFunc(run.Left, func(e runlog.Event) bool { return !plans.Awaits(e.Task) })
	}
}
