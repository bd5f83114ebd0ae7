package gitstate

import (
	"cmp"
	"path"
	"path/filepath"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/report"
)

// Report tells what happened in the project, up to HEAD. It takes no lock, and
// works before Init.
func (r *Repo) Report(options report.Options) (*report.Report, error) {
	v, err := r.look("")
	if err != nil {
		return nil, err
	}
	p := v.project
	now := report.Standing{Tree: v.tree, Progress: v.standing(), Rows: v.log.All()}
	if v.err != nil {
		return nil, v.err
	}
	source := report.Source{
		Options: options, Name: filepath.Base(r.git.Path(path.Dir(p.root()))),
		Repo: r.git, Head: v.ID, Dir: string(p), Limit: maxState, Cache: r.planCache(),
	}
	if p.root() != string(p) {
		source.Name += "/" + p.name()
	}
	if len(r.projects(v.snapshot.Commit)) > 1 {
		source.Owns = func(id git.ID) bool { return v.trailersOf(v.at(id)).Outcome != "" }
	}
	compiled, err := report.Compile(source, now)
	return compiled, cmp.Or(err, v.err)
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
