package gitstate

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/report"
)

// Report tells what happened in the project, up to HEAD. It takes no lock, and
// works before Init.
func (r *Repo) Report(options report.Options) (*report.Report, error) {
	p, head, err := r.current("")
	if err != nil {
		return nil, err
	}
	reading := func(count int) {
		if options.Reading != nil {
			options.Reading(count, 0)
		}
	}
	// Git walks the history while we read the plans at its end, unless those
	// have yet to tell which files to follow.
	var wait func() ([]git.LogEntry, error)
	if files := r.reader.Files(p); len(r.projects.Settings.Tasks) == 0 && !files.MayUseLists(files.At(head.ID)) {
		wait = r.git.StartLog(head.ID, string(p), reading)
	}
	request := r.reader.AtHead(p, head)
	request.Quick = true
	s, stateErr := r.reader.State(request)
	if wait == nil && s.Plans.Lists != nil {
		wait = r.git.StartLogOfFiles(head.ID, s.Plans.Lists.All(), reading)
	} else if wait == nil {
		wait = r.git.StartLog(head.ID, string(p), reading)
	}
	now := report.Standing{Tree: s.Plans, Progress: s.Progress, Rows: s.Log.All(), Doubts: doubtsOf(p, s.Progress)}
	log, err := wait()
	if err := cmp.Or(stateErr, err); err != nil {
		return nil, err
	}
	// A project that has been deleted still has a past to tell of.
	if s.Plans.Lists == nil && !r.projects.Disk.Has(string(p)) && !slices.ContainsFunc(log, func(commit git.LogEntry) bool { return len(commit.Changes) > 0 }) {
		return nil, p.ErrNoState()
	}
	source := report.Source{
		Options: options, Name: filepath.Base(r.git.Path(p.Owner())),
		Repo: r.git, Head: head.ID, Log: log, Limit: project.MaxState, Cache: r.planCache(),
	}
	if p.IsWorkstream() {
		source.Name += "/" + p.Name()
	}
	if len(r.projects.All(head)) > 1 {
		source.Owns = func(id git.ID) bool { return len(r.reader.Trailers(p, id)) > 0 }
	}
	compiled, err := report.Compile(source, now)
	if err := cmp.Or(err, s.Err()); err != nil {
		return nil, err
	}
	compiled.Work = report.WorkSince(options.Since, r.boardItems())
	r.addRuns(compiled, plansOf(s))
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
