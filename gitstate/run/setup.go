package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// setUp gives a new workspace the untracked plans and copies of the ignored files, and runs its
// setup, such as "npm ci". It reports whether there was a setup, and why that failed if it did.
func (r *run) setUp(ctx context.Context, a *attempt, w *workspace.Workspace, plans git.ID) (hadSetup bool, failure *gate.Refusal, err error) {
	if err := r.givePlans(w, plans); err != nil {
		return false, nil, err
	}
	found := r.findSetup(w)
	if err := r.copyIgnored(w, found); err != nil {
		return false, nil, err
	}
	commands := seq.Map(found.Steps, func(step workspace.SetupStep) shellCommand { return r.command(step.Command, step.Dir) })
	if r.Setup != "" {
		commands = []shellCommand{r.command(r.Setup, r.branch.Here)}
	}
	if len(commands) == 0 {
		return false, nil, nil
	}
	if failure, err = r.runAll(ctx, a, w, runlog.Setup, commands); err != nil {
		return false, nil, err
	}
	if len(found.Steps) > 0 && r.givesUpOn(found, failure) {
		r.note(fmt.Sprintf("%s, so the workspaces get copies of what it would install; see %s", failure.Reason, failure.Log))
		if err := r.copyIgnored(w, workspace.Setup{}); err != nil {
			return false, nil, err
		}
		failure = nil
	}
	return true, failure, w.ExcludeNewFiles()
}

func (r *run) givePlans(w *workspace.Workspace, plans git.ID) error {
	if plans == "" {
		return nil
	}
	if err := w.Exclude(r.branch.Untracked); err != nil {
		return err
	}
	_, err := r.branch.WritePlans(w.Git.Top, branch.PlanUpdate{To: plans})
	return err
}

func (r *run) copyIgnored(w *workspace.Workspace, found workspace.Setup) error {
	leftOut, err := w.Copy(r.ignored, found)
	if err != nil {
		return fmt.Errorf("cannot copy the ignored files to %s: %w", w.Git.Top, err)
	}
	if len(leftOut) > 0 {
		names := seq.Map(leftOut, func(left workspace.LeftOut) string { return left.Path + " (" + left.Why + ")" })
		r.note("the workspaces get no copy of " + notice.Abridge(names, 2*notice.Few))
	}
	return nil
}

// findSetup returns the install commands, such as "npm ci", that the workspace's lock files call for. It returns
// none under --setup or --no-setup, or if the run has given up on these commands.
func (r *run) findSetup(w *workspace.Workspace) workspace.Setup {
	if r.Setup != "" || r.NoSetup {
		return workspace.Setup{}
	}
	found := w.FindSetup(r.ignored, r.branch.Here)
	r.mu.Lock()
	works, wasTried := r.setupWorks[describeSetup(found)]
	r.mu.Unlock()
	if wasTried && !works {
		return workspace.Setup{}
	}
	if len(found.Steps) > 0 {
		r.note("the setup is " + describeSetup(found) + "; --setup names another")
	}
	return found
}

func describeSetup(found workspace.Setup) string {
	steps := seq.Map(found.Steps, func(step workspace.SetupStep) string {
		return strings.TrimSuffix("`"+step.Command+"` in "+step.Dir, " in .")
	})
	return strings.Join(slices.Compact(steps), ", then ")
}

// givesUpOn records how the detected install commands have ended, and reports whether to stop using them. It stops
// if they failed at their first try, before any agent could have broken them.
func (r *run) givesUpOn(found workspace.Setup, failure *gate.Refusal) bool {
	if failure.Is(gate.Interrupted) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	name := describeSetup(found)
	if _, wasTried := r.setupWorks[name]; !wasTried {
		r.setupWorks[name] = failure == nil || r.hasStartedAgent.Load()
	}
	return failure != nil && !r.setupWorks[name]
}
