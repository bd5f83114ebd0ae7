package gitstate

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/report"
)

// Report tells what happened in the project, up to HEAD. It takes no lock, and
// works before Init.
func (r *Repo) Report(options report.Options) (*report.Report, error) { return r.report(options, nil) }

func (r *Repo) report(options report.Options, focus *report.Focus) (*report.Report, error) {
	defer r.viewUsersBranch()()
	p, head, err := r.current("")
	if err != nil {
		return nil, err
	}
	reading := func(count int) {
		if options.Reading != nil {
			options.Reading(count, 0)
		}
	}
	s, err := r.reader.State(r.shownAtHead(p, head))
	if err != nil {
		return nil, err
	}
	var wait func() ([]git.LogEntry, error)
	if s.Plans.OfLists() {
		wait = r.git.StartLogOfFiles(head.ID, slices.Concat(s.Plans.Lists, s.Plans.Archive), reading)
	} else {
		wait = r.git.StartLog(head.ID, string(p), reading)
	}
	now := report.Standing{Tree: s.Plans, Progress: s.Progress, Rows: s.Log.All(), Doubts: doubtsOf(p, s.Progress)}
	log, err := wait()
	projects, projectsErr := r.projects.All(head)
	if err := cmp.Or(err, projectsErr); err != nil {
		return nil, err
	}
	// A project that has been deleted still has a past to tell of.
	if !s.Plans.OfLists() && !r.projects.Disk.Has(string(p)) && !slices.ContainsFunc(log, func(commit git.LogEntry) bool { return len(commit.Changes) > 0 }) {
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
		source.Owns = func(id git.ID) bool { return len(r.reader.Trailers(p, id)) > 0 }
	}
	compiled, err := report.Compile(source, now)
	if err := cmp.Or(err, s.Err()); err != nil {
		return nil, err
	}
	compiled.Questions = r.wholeNotes(s, awaitedNotes(s).Unanswered())
	compiled.Work = report.WorkSince(options.Since, r.boardItems())
	r.addRuns(compiled, plansOf(s))
	heedRuns(compiled, s.Log.Notes())
	return compiled, nil
}

// After returns the first second after a commit was authored, for a Report on
// what came later.
func (r *Repo) After(revision string) (time.Time, error) {
	defer r.viewUsersBranch()()
	commit, err := r.commitAt(revision)
	if err != nil {
		return time.Time{}, err
	}
	return commit.Time.Add(time.Second), nil
}
