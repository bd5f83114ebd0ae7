package fold

import (
	"fmt"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/ledger"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// Pending returns the updates that a project's working files lack.
func Pending(repo *git.Repo, disk project.Disk, s *state.State) ([]Update, error) {
	if leavesAlone(repo, s) || project.IsAttempt(repo) {
		return nil, nil
	}
	if !disk.Has(s.Project.State()) {
		return nil, fmt.Errorf("%s is not in the working tree; run `gsd-state repair` to restore it", s.Project.State())
	}
	return updatesOf(tryOnDisk(disk, editsFor(s)))
}

// leavesAlone reports whether the `branches` setting keeps this branch from changing the
// state.
func leavesAlone(repo *git.Repo, s *state.State) bool {
	return s.Tracked && s.File.Adopted() && !s.Settings.KeepsStateOn(repo.Branch())
}

// Sync brings a project's working files up to head.
func (t *Turn) Sync(r state.Repo, p project.Project, head *git.Commit) ([]Update, error) {
	if err := t.Take(p.State()); err != nil {
		return nil, err
	}
	return state.Query(r, func(v state.View) ([]Update, error) { return t.sync(v, p, head) })
}

func (t *Turn) sync(r state.View, p project.Project, head *git.Commit) ([]Update, error) {
	request := r.AtHead(p, head)
	request.Tags = true
	s, err := r.State(request)
	if err != nil {
		return nil, err
	}
	d := Decision{Remarks: s.Remarks}
	if leavesAlone(r.Git, s) {
		d.Remarks = append(d.Remarks, notice.Advise("nothing is written here, since "+s.Settings.Elsewhere()))
	} else if project.IsAttempt(r.Git) {
		t.writer.Notify(notice.Advise("nothing is written here, since the run updates the state when this work lands"))
		return nil, nil
	}
	if d.Working, err = Pending(r.Git, r.Projects.Disk, s); err != nil {
		return nil, err
	}
	if !s.Tracked {
		d.Noted = []*state.State{s}
	}
	if _, err := t.Apply(d); err != nil {
		return nil, err
	}
	// Git cannot show when gsd-state began to write a STATE.md that it does not track. So
	// note HEAD in the ledger, and the commits before it get no rows.
	if !s.Tracked && !s.Adopted && head.ID != "" && r.Ledger.Settled(head.ID) == "" {
		r.Ledger.Settle(head.ID, ledger.Untracked)
	}
	return d.Working, nil
}
