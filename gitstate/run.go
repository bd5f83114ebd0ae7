package gitstate

import (
	"cmp"
	"context"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// RunOptions are the flags of "gsd-state run". They have no defaults.
type RunOptions = run.Options

// A RunEvent is what RunOptions.Observe gets.
type RunEvent = runlog.Event

// Run has an agent work through the project, until nothing is left that it can
// do or the context ends. The last event says which.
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
		return run.HomeOf(r.git).Send(schedule.Command{Kind: schedule.StopNow})
	}
	return run.HomeOf(r.git).Send(schedule.Command{Kind: schedule.Stop})
}

// StopStep tells the run in this working tree to skip a step, and to end any attempt at
// it. It returns the step's full id.
func (r *Repo) StopStep(task string) (step string, err error) {
	home := run.HomeOf(r.git)
	live := home.Live()
	if live == nil {
		return "", run.ErrNoRun
	}
	inHand := seq.Map(live.Attempts, func(a runlog.LiveAttempt) string { return a.Task })
	if _, step, err = r.locateTask(task, func(*state.State) []string { return inHand }); err != nil {
		return "", err
	}
	return step, home.Send(schedule.Command{Kind: schedule.PassOver, Task: step})
}

// takeUp tells a live run that a step has been answered on a branch, or in the checkout for "".
func (r *Repo) takeUp(branch, step string) error {
	return run.HomeOf(r.git).TakeUp(cmp.Or(branch, r.git.Branch()), step)
}

// addRuns adds the runs of its period to a report. A step that a run left undone is not
// listed if it has been done since.
func (r *Repo) addRuns(compiled *report.Report, s *state.State) {
	home := run.HomeOf(r.git)
	compiled.Runs, compiled.Run = home.Runs(compiled.Since), home.Live()
	for i := range compiled.Runs {
		left := &compiled.Runs[i].Left
		*left = slices.DeleteFunc(*left, func(e runlog.Event) bool { return !s.Awaits(e.Task) })
	}
}
