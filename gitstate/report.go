package gitstate

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/status"
)

// Report tells what happened in the project, up to HEAD. It takes no lock, and
// works before Init.
func (r *Repo) Report(options report.Options) (*report.Report, error) {
	return r.report("", options, nil)
}

// report tells what happened up to a revision, or up to HEAD and the working tree for "".
func (r *Repo) report(revision string, options report.Options, focus *report.Focus) (*report.Report, error) {
	return state.Query(r.reader, func(v state.View) (*report.Report, error) { return r.compile(v, revision, options, focus) })
}

func (r *Repo) compile(v state.View, revision string, options report.Options, focus *report.Focus) (*report.Report, error) {
	p, head, err := r.current(revision)
	if err != nil {
		return nil, err
	}
	reading := func(count int) {
		if options.Reading != nil {
			options.Reading(count, 0)
		}
	}
	request, err := r.shownAt(revision, p, head)
	if err != nil {
		return nil, err
	}
	s, log, err := stateAndLog(v, request, reading)
	if err != nil {
		return nil, err
	}
	now := report.Standing{Tree: s.Plans, Progress: s.Progress, Rows: s.Log.All(), Doubts: status.DoubtsOf(p, s.Progress)}
	projects, err := r.projects.All(head)
	if err != nil {
		return nil, err
	}
	// A project that has been deleted still has a past to tell of.
	hasPast := slices.ContainsFunc(log, func(commit git.LogEntry) bool { return len(commit.Changes) > 0 })
	if !hasPast && !s.Plans.OfLists() && !r.projects.Disk.Has(string(p)) {
		return nil, p.ErrNoState()
	}
	source := report.Source{
		Options: options, Name: filepath.Base(r.git.Path(p.Owner())),
		Repo: r.git, Head: head.ID, Log: log, Diff: s.DiffAt, Dir: p.Owner(), Focus: focus,
	}
	if p.IsWorkstream() {
		source.Name += "/" + p.Name()
	}
	if len(projects) > 1 {
		source.Owns = func(id git.ID) bool { return len(v.Trailers(p, id)) > 0 }
	}
	compiled, err := report.Compile(source, now)
	if err != nil {
		return nil, err
	}
	compiled.Questions = r.statusReader().WholeNotes(s, s.AwaitedNotes().Unanswered())
	compiled.Work = report.WorkSince(options.Since, r.boardItems())
	r.addRuns(compiled, s)
	heedRuns(compiled, s.Log.Notes())
	return compiled, nil
}

// stateAndLog returns a state, and the commits that changed its plans. Where the
// plans are in the planning directory, git lists those commits while the state is
// derived. Otherwise the state must first tell which files hold the plans.
func stateAndLog(v state.View, request state.Request, reading func(count int)) (*state.State, []git.LogEntry, error) {
	p, head := request.Project, request.Commit
	var early func() ([]git.LogEntry, error)
	if files := v.Files(p); files.HasPlansInPlanning(files.At(head.ID)) {
		early = v.Git.StartLog(head.ID, string(p), reading)
	}
	s, err := v.State(request)
	var log []git.LogEntry
	var logErr error
	if early != nil {
		log, logErr = early()
	}
	switch {
	case err != nil:
		return nil, nil, err
	case s.Plans.OfLists():
		log, logErr = v.Git.StartLogOfFiles(head.ID, slices.Concat(s.Plans.Lists, s.Plans.Archive), reading)()
	case early == nil:
		log, logErr = v.Git.StartLog(head.ID, string(p), reading)()
	}
	return s, log, logErr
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
