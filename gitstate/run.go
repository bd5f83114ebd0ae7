package gitstate

import (
	"cmp"
	"context"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// RunOptions are the flags of "gsd-state run". The caller must set them: this package applies none of the flags'
// defaults.
type RunOptions = run.Options

// A RunEvent is an entry of a run's log, such as the start of an attempt. RunOptions.Observe gets each.
type RunEvent = runlog.Event

// Run has an agent work through the project, until nothing is left that it can do or ctx ends. The last event
// passed to options.Observe says why the run ended.
func (r *Repo) Run(ctx context.Context, options RunOptions) error {
	return run.Run(ctx, r.git, options)
}

// FirstPrompt returns what Run would tell its first agent, or "" if it would
// start none. It changes nothing.
func (r *Repo) FirstPrompt(options RunOptions) (string, error) {
	return run.FirstPrompt(r.git, options)
}

// StopRun tells the run in this working tree to stop: at once if now is set, and else
// after its current attempts. It does not wait for the run to end.
func (r *Repo) StopRun(now bool) error {
	if now {
		return r.runs().Send(schedule.Command{Kind: schedule.StopNow})
	}
	return r.runs().Send(schedule.Command{Kind: schedule.Stop})
}

// StopStep tells the run in this working tree to skip a step, and to end any attempt at
// it. It returns the step's full id.
func (r *Repo) StopStep(task string) (step string, err error) {
	live := r.runs().Live()
	if live == nil {
		return "", run.ErrNoRun
	}
	attempted := seq.Map(live.Attempts, func(a runlog.LiveAttempt) string { return a.Task })
	if _, step, err = r.locateTask(task, func(*state.State) []string { return attempted }); err != nil {
		return "", err
	}
	return step, r.runs().Send(schedule.Command{Kind: schedule.PassOver, Task: step})
}

// takeUp tells the run under way, if any, that a step has been answered or reopened on a branch,
// or in the checkout for "". The run then attempts the step again.
func (r *Repo) takeUp(branch, step string) error {
	return r.runs().TakeUp(cmp.Or(branch, r.git.Branch()), step)
}

// Clean removes the files and branches that runs have left. Without force it keeps any
// that holds the only copy of some work.
func (r *Repo) Clean(force bool) (run.Cleaning, error) { return run.Clean(r.reader, force) }

// Elsewhere returns the branch on which runs have work that the checkout lacks, or "".
func (r *Repo) Elsewhere() string { return run.Elsewhere(r.reader) }

// runs returns the folder with the logs and workspaces of this working tree's runs.
func (r *Repo) runs() run.Home { return run.HomeOf(r.git) }

// undoKilledUpdate restores the user's files, if a "gsd-state reject" or "answer" was killed while changing them.
func (r *Repo) undoKilledUpdate() error {
	return branch.UndoKilledUpdate(r.git, git.Client{Top: r.git.Top})
}

// tipOfOtherBranch returns the commit that a branch is at. It returns "" if the branch is checked
// out, or is gone because it was merged or given up.
func (r *Repo) tipOfOtherBranch(branch string) git.ID {
	if branch == r.git.Branch() {
		return ""
	}
	tip, _ := git.Client{Top: r.git.Top}.BranchTip(branch) // a branch that cannot be read counts as gone
	return tip
}

func (r *Repo) tellOfBranch(branch string) {
	r.notify(notice.Tell("this is about " + branch + ", where the run's work is"))
}
