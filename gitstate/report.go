package gitstate

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/report"
)

// Report tells what happened in the project, up to HEAD. It takes no lock, and
// works before Init.
func (r *Repo) Report(options report.Options) (*report.Report, error) {
	head, err := r.commitAt("")
	if err != nil {
		return nil, err
	}
	p, err := r.current(head)
	if err != nil {
		return nil, err
	}
	// Git walks the history while we read the plans at its end.
	wait := r.git.StartLog(head.ID, string(p), func(count int) {
		if options.Reading != nil {
			options.Reading(count, 0)
		}
	})
	v := r.glanceAt(p, head)
	now := report.Standing{Tree: v.tree, Progress: v.standing(), Rows: v.log.All()}
	log, err := wait()
	if err := cmp.Or(v.err, err); err != nil {
		return nil, err
	}
	// A project that has been deleted still has a past to tell of.
	if !r.onDisk(string(p)) && !slices.ContainsFunc(log, func(commit git.LogEntry) bool { return len(commit.Changes) > 0 }) {
		return nil, errNoState(p)
	}
	source := report.Source{
		Options: options, Name: filepath.Base(r.git.Path(path.Dir(p.root()))),
		Repo: r.git, Head: head.ID, Log: log, Limit: maxState, Cache: r.planCache(),
	}
	if p.root() != string(p) {
		source.Name += "/" + p.name()
	}
	if len(r.projects(head)) > 1 {
		source.Owns = func(id git.ID) bool { return len(v.trailersOf(v.at(id))) > 0 }
	}
	compiled, err := report.Compile(source, now)
	if err := cmp.Or(err, v.err); err != nil {
		return nil, err
	}
	compiled.Work = report.WorkSince(options.Since, r.boardItems())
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
