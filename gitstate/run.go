package gitstate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/report"
	runner "github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// RunOptions are the flags of "gsd-state run". They have no defaults.
type RunOptions = runner.Options

// AgentNames are the values of RunOptions.Preset, in words.
const AgentNames = agent.Names

// A RunEvent is what RunOptions.Observe gets.
type RunEvent = runlog.Event

// A RunEventKind is what a RunEvent tells. Its values are those of "run --json".
type RunEventKind = runlog.Kind

// ErrRunOption is wrapped by the error of Run for an option that does not fit the project.
var ErrRunOption = errors.New("cannot use")

// ErrNoAgent is wrapped by the error of Run for an agent, or a shell for the
// checks, that cannot be started.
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
	defer r.viewUsersBranch()() // a killed run may have left the checkout on another
	s, err := r.writableState()
	if err == nil {
		err = r.canRun(s, options)
	}
	if err != nil {
		return runner.Site{}, nil, err
	}
	scope, err := scopeOf(s, r.git.Prefix, options.Only)
	if err != nil {
		return runner.Site{}, nil, err
	}
	protected, err := protectedFiles(r.git.Prefix, options.Protect)
	if err != nil {
		return runner.Site{}, nil, err
	}
	site := runner.Site{
		Top: r.git.Top, Here: r.git.Prefix, Planning: s.Project.Root(), Root: path.Dir(s.Project.Root()), Home: runner.HomeOf(r.git),
		Trailer: r.chosenWorkstream(s.Commit), Rows: []string{s.Project.State(), s.Project.Archive()},
		IsProtected: protected.Match,
	}
	if s.Project.IsWorkstream() {
		site.Workstream = s.Project.Name()
	}
	p := runProject{dir: r.git.Path(r.git.Prefix), project: s.Project, trailer: site.Trailer, scope: scope, planChecks: options.PlanChecks}
	return site, p.with, nil
}

func (r *Repo) canRun(s *derive.State, options RunOptions) error {
	const leaveOut = "leave out --jobs and --worktree"
	switch {
	case s.Commit.ID == "":
		return errors.New("there is no commit yet; commit the plans first")
	case os.Getenv("GIT_INDEX_FILE") != "":
		return errors.New("GIT_INDEX_FILE is set, so git would commit other files than it checks out; unset it")
	case !options.UsesWorktrees():
		return nil
	case !s.Tracked:
		return fmt.Errorf("git does not track %s, so a worktree would lack it; commit it, or %s", s.Project.State(), leaveOut)
	case options.Jobs > 1 && r.git.Config("merge.gsd-state.driver") == "":
		return errors.New("--jobs needs the merge driver; run `gsd-state install`")
	case os.Getenv("GIT_DIR")+os.Getenv("GIT_WORK_TREE") != "":
		return errors.New("GIT_DIR or GIT_WORK_TREE would lead the agents out of their worktrees; unset it, or " + leaveOut)
	}
	return nil
}

// protectedFiles reads the patterns of --protect as .gitignore would, from the
// user's directory: one without a slash holds at any depth, and a directory
// stands for all that is in it.
func protectedFiles(here string, patterns []string) (globs plan.Globs, err error) {
	for _, pattern := range patterns {
		glob := strings.TrimSuffix(filepath.ToSlash(pattern), "/")
		if !strings.Contains(glob, "/") && glob != "." && glob != ".." {
			glob = "**/" + glob
		}
		glob = path.Join(here, glob)
		if _, err := path.Match(glob, ""); err != nil || pattern == "" || filepath.IsAbs(pattern) || !fs.ValidPath(glob) {
			return nil, fmt.Errorf("%w --protect %q: give a pattern for files in the repository, such as Makefile or 'tests/**'", ErrRunOption, pattern)
		}
		globs = append(globs, glob, path.Join(glob, "**"))
	}
	return globs, nil
}

// addRuns gives a report the runs of its period. Steps that have been done
// since a run set them aside are no longer left.
func (r *Repo) addRuns(compiled *report.Report, plans runPlans) {
	compiled.Runs = runner.HomeOf(r.git).Runs(compiled.Since)
	compiled.Run = runner.HomeOf(r.git).Live()
	for i := range compiled.Runs {
		run := &compiled.Runs[i]
		run.Left = slices.DeleteFunc(run.Left, func(e runlog.Event) bool { return !plans.Awaits(e.Task) })
	}
}
