package gitstate

import (
	"errors"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// Report tells what happened in the project, up to HEAD. It takes no lock, and
// works before Init.
func (r *Repo) Report(options report.Options) (*report.Report, error) { return r.reportAt("", options) }

// reportAt tells what happened up to a revision, or up to HEAD and the working tree for "".
func (r *Repo) reportAt(revision string, options report.Options) (*report.Report, error) {
	return state.Query(r.reader, func(v state.View) (*report.Report, error) {
		s, err := r.derive(v, revision) // unlike r.state, this allows a deleted project, whose history can still be reported
		if err != nil {
			return nil, err
		}
		compiled, err := r.compile(s, options)
		if err != nil {
			return nil, err
		}
		compiled.Questions = r.statusReader().WholeNotes(s, s.AwaitedNotes().Unanswered())
		compiled.Run = r.runs().Live()
		compiled.AddBoard(r.boardItems())
		return compiled, nil
	})
}

// compile makes a report from the commits up to s.Commit, and from the logs of this clone's runs.
func (r *Repo) compile(s *state.State, options report.Options) (*report.Report, error) {
	compiled, err := report.Compile(r.reader, s, options)
	if err != nil {
		return nil, err
	}
	compiled.AddRuns(r.runs().Runs(compiled.Since), s)
	return compiled, nil
}

// LastReport reports on the last "gsd-state run" in this working tree, from the branch that the run worked on.
func (r *Repo) LastReport() (*report.Report, error) {
	runs := r.runs().Runs(time.Time{})
	if len(runs) == 0 {
		return nil, errors.New("no run has left its logs in this working tree; see `gsd-state report --since 12h`")
	}
	last := runs[len(runs)-1]
	compiled, err := r.reportAt(string(r.tipOfOtherBranch(last.Branch)), report.Options{Since: last.Started})
	if err != nil {
		return nil, err
	}
	compiled.NarrowToLastRun()
	return compiled, nil
}

// After returns the first second after a commit was authored, for a Report on
// what came later.
func (r *Repo) After(revision string) (time.Time, error) {
	commit, err := r.commitAt(revision)
	if err != nil {
		return time.Time{}, err
	}
	return commit.Time.Add(time.Second), nil
}

// Show describes the latest work on a task, which may be of an earlier milestone
// or an archived list. It takes no lock, and works before Init.
func (r *Repo) Show(task string) (report.Detail, error) {
	branch, step, err := r.locateTask(task, nil)
	if err != nil {
		return report.Detail{}, err
	}
	return withState(r, git.BranchRef(branch), func(s *state.State) (report.Detail, error) { return r.detail(s, step) })
}

// detail describes the latest work on a step, given by its full id, up to s.Commit.
func (r *Repo) detail(s *state.State, step string) (report.Detail, error) {
	compiled, err := r.compile(s, report.Options{Focus: report.FocusOn(step)})
	if err != nil {
		return report.Detail{}, err
	}
	detail := compiled.Detail(step)
	detail.Notes = r.statusReader().WholeNotes(s, s.Log.Notes().About(detail.ID))
	return detail, nil
}
