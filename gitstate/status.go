package gitstate

import (
	"os"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/migrate"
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

// workingStatus returns the project's status, and adds what no commit holds: the run under way, uncommitted plans
// and claims. It also warns of commands that were cut short.
func (r *Repo) workingStatus(s *state.State) status.Status {
	reader, home := r.statusReader(), r.runs()
	now := reader.Status(s)
	now.Run = home.Live()
	now.Uncommitted = reader.Uncommitted(s)
	now.Claims = reader.Claims()
	if migrate.Pending(string(home)) {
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

// unmerged describes the branch of `run --onto` that has work which the checkout lacks, if any.
func (r *Repo) unmerged() *status.Unmerged {
	// If there has never been a run here, avoid starting git to look for the runs' branches.
	if !ospath.Exists(string(r.runs())) {
		return nil
	}
	name := run.UnmergedOnto(r.reader)
	if name == "" {
		return nil
	}
	there, err := r.Status(git.BranchRef(name))
	if err != nil {
		return nil // a command that reads that branch reports the error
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

// Resume describes HEAD and the work in progress on top of it. If
// GSD_STATE_AGENT is set, the next step is that agent's own.
func (r *Repo) Resume() (status.Briefing, error) { return withState(r, "", r.briefing) }

func (r *Repo) briefing(s *state.State) (status.Briefing, error) {
	r.warnOfNoPlans(s)
	agent := strings.TrimSpace(os.Getenv(board.AgentVariable))
	now := r.workingStatus(s)
	next, unmerged := r.nextFor(agent, s, now)
	b := r.statusReader().Briefing(now, s, next, agent)
	b.Unmerged = append(b.Unmerged, unmerged...)
	var err error
	b.Dirty, err = r.git.Dirty()
	return b, err
}

// StatusFor returns the status of HEAD with this agent's own next step: the plan that it has claimed, or a free
// plan.
func (r *Repo) StatusFor(agent string) (status.Status, error) {
	return withState(r, "", func(s *state.State) (status.Status, error) {
		r.warnOfNoPlans(s)
		now := r.workingStatus(s)
		next, _ := r.nextFor(agent, s, now)
		r.statusReader().SetNext(&now, s, next)
		return now, nil
	})
}

// nextFor returns an agent's next step, and the plans that are finished on other branches.
func (r *Repo) nextFor(agent string, s *state.State, now status.Status) (plan.Step, []status.UnmergedPlan) {
	unmerged, err := status.UnmergedPlans(r.reader, s, now.Unmerged)
	r.warn(err)
	if agent == "" {
		return s.Progress.Next, unmerged
	}
	return status.NextFor(agent, s, now.Claims, unmerged), unmerged
}
