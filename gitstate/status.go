package gitstate

import (
	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/upgrade"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/notice"
)

func (r *Repo) describer() status.Reader {
	return status.Reader{Repo: r.reader, Disk: r.projects.Disk, Notify: r.notify}
}

// Status describes a revision, or HEAD and the working tree for "". It works before Init.
func (r *Repo) Status(revision string) (status.Status, error) {
	return withState(r, revision, func(s *state.State) (status.Status, error) {
		r.warnOfNoPlans(s)
		if revision != "" {
			return r.describer().Status(s), nil
		}
		return r.workingStatus(s), nil
	})
}

// workingStatus adds to a status what only the working tree knows.
func (r *Repo) workingStatus(s *state.State) status.Status {
	describer, home := r.describer(), run.HomeOf(r.git)
	now := describer.Status(s)
	now.Run, now.Uncommitted, now.Claims = home.Live(), describer.Uncommitted(s), describer.Claims()
	if upgrade.Pending(string(home)) {
		r.notify(notice.Warn("a run of an earlier gsd-state has not ended its attempt, and may have your checkout\nhint: a new `gsd-state run` gives that back"))
	}
	// A run folds when it lands, whatever the hooks do.
	now.HooksMissed = now.Run == nil && !project.IsAttempt(r.git) && fold.HooksMissed(r.reader, s)
	return now
}

// History returns the table's rows as of HEAD, newest first, and with all
// those of the archive too.
func (r *Repo) History(all bool) ([]status.Row, error) {
	return withState(r, "", func(s *state.State) ([]status.Row, error) {
		if all {
			return status.RowsOf(s.Log.All()), nil
		}
		return status.RowsOf(s.Log.Table()), nil
	})
}
