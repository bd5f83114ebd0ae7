package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

const checkWorkspaceName = "check"

// checkState is what a run keeps from one run of the checks to the next.
type checkState struct {
	// dir is the clone that the checks run in. It keeps its path, since some build caches are keyed by path.
	dir string
	// modify are the tracked files that the checks rewrote even before any agent had worked. They may do so again.
	modify []string
	// ignoreWorkspace is set if the checks pass even with the workspace's source files deleted.
	ignoreWorkspace bool
	// onBranch counts how often the user's branch itself was checked. passedTip is its last commit that passed.
	onBranch  int
	passedTip git.ID
}

// A checkRequest asks for the checks to be run in a new workspace.
type checkRequest struct {
	// commit is the one to check. base is where the user's branch points in the clone that the checks run in.
	commit, base git.ID
	// plans is a git tree of the plan files to put in the workspace, if the plans are kept out of git.
	plans  git.ID
	checks []shellCommand
	// hasFailedBefore is set if the same code has failed the checks in an earlier attempt.
	hasFailedBefore bool
	// isMeantToFail is set if a failure is expected, and so not worth a second try.
	isMeantToFail bool
	// without are files to delete from the workspace first.
	without []string
}

type checkResult struct {
	// failure is nil if all checks passed.
	failure *gate.Refusal
	// modified are the tracked files that the checks changed.
	modified []string
	// isFlaky is set if the checks passed, but have also failed on the same code.
	isFlaky bool
}

// checkCommands turns command lines into checks. Those from plan files (--plan-checks) come first, and run in the
// project's directory. Those of --check run in the directory that the user started the run in.
func (r *run) checkCommands(ofPlans, ofRun []string) []shellCommand {
	first := seq.Map(ofPlans, func(line string) shellCommand { return r.command(line, r.branch.Project.Owner()) })
	second := seq.Map(ofRun, func(line string) shellCommand { return r.command(line, r.branch.Here) })
	return seq.Distinct(slices.Concat(first, second))
}

// check runs the checks. It also fails them if they rewrite a tracked file, since what passed is then not what
// would land. Files that they rewrote before any agent had worked are exempt. The caller holds landingTurn.
func (r *run) check(ctx context.Context, a *attempt, request checkRequest) (checkResult, error) {
	result, err := r.checkWithRetry(ctx, a, request)
	if err != nil {
		return result, err
	}
	changed := seq.Filter(result.modified, func(file string) bool { return !slices.Contains(r.checks.modify, file) })
	if result.failure == nil && len(changed) > 0 {
		reason := fmt.Sprintf("the checks change %s, so what passed is not what was committed; commit the files as the checks leave them", notice.Abridge(changed, notice.Few))
		result.failure = &gate.Refusal{Kind: gate.CheckFailed, Reason: reason, Log: a.CheckLog}
	}
	return result, nil
}

// checkWithRetry runs failed checks a second time. Code that has failed must then pass twice
// in a row, so that one lucky run lands nothing.
func (r *run) checkWithRetry(ctx context.Context, a *attempt, request checkRequest) (checkResult, error) {
	mayRetry, hasFailed, passes := !request.isMeantToFail, request.hasFailedBefore, 0
	for {
		result, err := r.checkOnce(ctx, a, request)
		switch {
		case err != nil:
			return result, err
		case result.failure == nil && (passes > 0 || !hasFailed):
			result.isFlaky = hasFailed
			return result, nil
		case result.failure == nil:
			passes++
		case result.failure.Is(gate.CheckFailed) && mayRetry:
			passes, mayRetry = 0, false
			// A setup that fails once, as on a bad network, does not make the code flaky.
			hasFailed = hasFailed || !result.failure.InSetup
		default:
			return result, nil
		}
	}
}

func (r *run) checkOnce(ctx context.Context, a *attempt, request checkRequest) (checkResult, error) {
	w, err := r.newCheckWorkspace(a, request)
	if err != nil {
		return checkResult{}, fmt.Errorf("cannot make a workspace for the checks: %w", err)
	}
	hadSetup, failure, err := r.setUp(ctx, a, w, request.plans)
	if err != nil {
		return checkResult{}, err
	}
	if failure != nil {
		return checkResult{failure: failure}, nil
	}
	var bySetup []string
	if hadSetup {
		if bySetup, err = w.Modified(); err != nil {
			return checkResult{}, err
		}
	}
	if failure, err = r.runAll(ctx, a, w, runlog.Check, request.checks); err != nil {
		return checkResult{}, err
	}
	modified, err := w.Modified()
	if err != nil {
		broken := &gate.Refusal{Kind: gate.CheckFailed, Reason: "the checks broke their clone: " + err.Error(), Log: a.CheckLog}
		return checkResult{failure: cmp.Or(failure, broken)}, nil
	}
	byChecks := seq.Filter(modified, func(file string) bool { return !slices.Contains(bySetup, file) })
	return checkResult{failure: failure, modified: byChecks}, nil
}

// newCheckWorkspace makes a fresh clone for the checks, in the old clone's folder if that can be deleted.
func (r *run) newCheckWorkspace(a *attempt, request checkRequest) (*workspace.Workspace, error) {
	last, _ := r.origin.Open(r.checks.dir)
	if err := last.Clear(); err != nil {
		r.noteLeftOnDisk(r.checks.dir, err)
		r.checks.dir = r.origin.Dir(checkWorkspaceName + "-" + checksum(r.newID()))
	}
	users := r.branch.Name
	spec := workspace.Spec{Dir: r.checks.dir, Branch: users, Commit: request.commit}
	if a.record != nil {
		spec.Branch = a.record.workBranch()
	}
	if users != "" && users != spec.Branch {
		spec.Others = map[string]git.ID{users: request.base}
	}
	w, err := r.origin.Create(spec)
	if err != nil {
		return nil, err
	}
	for _, file := range request.without {
		if err := os.RemoveAll(w.Path(file)); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func (r *run) removeCheckWorkspace() {
	last, _ := r.origin.Open(r.checks.dir)
	if err := last.Remove(); err != nil {
		r.noteLeftOnDisk(r.checks.dir, err)
	}
}
