package gitstate

import (
	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/upgrade"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

func (r *Repo) statusReader() status.Reader {
	return status.Reader{Repo: r.reader, Disk: r.projects.Disk, Notify: r.notify}
}

// Status describes a revision, or HEAD and the working tree for "". It works before Init.
func (r *Repo) Status(revision string) (status.Status, error) {
	return withState(r, revision, func(s *state.State) (status.Status, error) {
		r.warnOfNoPlans(s)
		if revision != "" {
			return r.statusReader().Status(s), nil
		}
		return r.workingStatus(s), nil
	})
}

// workingStatus adds to a status what only the working tree knows.
func (r *Repo) workingStatus(s *state.State) status.Status {
	reader, home := r.statusReader(), run.HomeOf(r.git)
	now := reader.Status(s)
	now.Run = home.Live()
	now.Uncommitted = reader.Uncommitted(s)
	now.Claims = reader.Claims()
	if upgrade.Pending(string(home)) {
		r.notify(notice.Warn("a run of an earlier gsd-state has not ended its attempt, and may have your checkout\nhint: a new `gsd-state run` gives that back"))
	}
	if branch.HasKilledUpdate(r.git) {
		r.notify(notice.Warn("a `reject` or an `answer` was killed, and may have changed your files in part\nhint: give it again, or take it back with `gsd-state clean`"))
	}
	now.Unmerged = r.unmerged()
	// A run updates the state by itself when work lands, so it needs no hooks.
	now.HooksMissed = now.Run == nil && !project.IsAttempt(r.git) && fold.HooksMissed(r.reader, s)
	return now
}

func (r *Repo) unmerged() *status.Unmerged {
	// That spares most calls a git process.
	if !ospath.Exists(string(run.HomeOf(r.git))) {
		return nil
	}
	name := run.UnmergedOnto(r.reader)
	if name == "" {
		return nil
	}
	there, err := r.Status(git.BranchRef(name))
	if err != nil {
		return nil // the commands that read that branch say why
	}
	return &status.Unmerged{Branch: name, Plans: there.Plans, Questions: there.Questions}
}

// History returns the rows of STATE.md's table as of HEAD, newest first. If all is set,
// the archived rows follow.
func (r *Repo) History(all bool) ([]status.Row, error) {
	return withState(r, "", func(s *state.State) ([]status.Row, error) {
		if all {
			return status.RowsOf(s.Log.All()), nil
		}
		return status.RowsOf(s.Log.Table()), nil
	})
}
