package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// furnish gives a new workspace the untracked plans and the copies, and runs its
// setup. It reports whether there was one, and why that failed.
func (r *run) furnish(ctx context.Context, a *attempt, w *workspace.Workspace, plans git.ID) (hadSetup bool, failure *objection, err error) {
	if err := r.givePlans(w, plans); err != nil {
		return false, nil, err
	}
	found := r.findSetup(w)
	if err := r.copyIgnored(w, found); err != nil {
		return false, nil, err
	}
	commands := seq.Map(found.Steps, func(step workspace.SetupStep) shellCommand { return r.command(step.Command, step.Dir) })
	if r.Setup != "" {
		commands = []shellCommand{r.command(r.Setup, r.here)}
	}
	if len(commands) == 0 {
		return false, nil, nil
	}
	failure, err = r.runAll(ctx, a, w, runlog.Setup, commands)
	if err != nil {
		return false, nil, err
	}
	if len(found.Steps) > 0 && r.givesUpOn(found, failure) {
		r.note(fmt.Sprintf("%s, so the workspaces get copies of what it would install; see %s", failure.reason, failure.log))
		failure, err = nil, r.copyIgnored(w, workspace.Setup{})
	}
	if err != nil {
		return false, nil, err
	}
	return true, failure, w.ExcludeNewFiles()
}

func (r *run) givePlans(w *workspace.Workspace, plans git.ID) error {
	if plans == "" {
		return nil
	}
	if err := w.Exclude(r.untracked); err != nil {
		return err
	}
	_, err := git.Read(r.git, func(repo *git.Repo) ([]string, error) { return r.writePlans(repo, w.Git.Top, planUpdate{To: plans}) })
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

// findSetup returns what a workspace's tree calls for, unless the user has chosen.
func (r *run) findSetup(w *workspace.Workspace) workspace.Setup {
	if r.Setup != "" || r.NoSetup {
		return workspace.Setup{}
	}
	found := w.FindSetup(r.ignored, r.here)
	if works, tried := r.setups.get(describeSetup(found)); tried && !works {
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

// givesUpOn reports whether a found setup has failed at its first try, before any
// agent could have broken it. It is then not tried again.
func (r *run) givesUpOn(found workspace.Setup, failure *objection) bool {
	if failure != nil && failure.kind == unchecked {
		return false
	}
	works, _ := r.setups.set(describeSetup(found), failure == nil || r.hasStartedAgent.Load())
	return failure != nil && !works
}
