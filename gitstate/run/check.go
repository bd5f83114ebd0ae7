package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A checkRun is one run of the checks, in a workspace of its own.
type checkRun struct {
	// commit is what they see, and base what the user's branch is there.
	commit, base git.ID
	// plans is the tree of the untracked plans.
	plans  git.ID
	checks []shellCommand
	// hasFailed is set if the same code has failed before, and isMeantToFail if no flake is suspected.
	hasFailed, isMeantToFail bool
	// alter, if set, changes the workspace before its setup.
	alter func(*workspace.Workspace) error
}

// A checkResult is how a checkRun went.
type checkResult struct {
	// failure is nil if all passed.
	failure *objection
	// modified are the tracked files that the checks changed.
	modified []string
	// isFlaky is set if they passed on code that has also failed.
	isFlaky bool
}

// checksWith returns some lines of the run's as checks, after those of some plans.
func (r *run) checksWith(ofPlans, lines []string) []shellCommand {
	own := seq.Map(ofPlans, func(line string) shellCommand { return r.command(line, r.project.Owner()) })
	given := seq.Map(lines, func(line string) shellCommand { return r.command(line, r.here) })
	return seq.Distinct(slices.Concat(own, given))
}

// check also fails checks that change more tracked files than they did before the
// first agent, since what passed is then not what would land. The caller has the landingTurn.
func (r *run) check(ctx context.Context, a *attempt, request checkRun) (checkResult, error) {
	result, err := r.checkSteadily(ctx, a, request)
	if err != nil {
		return result, err
	}
	if result.failure != nil {
		return result, nil
	}
	changed := seq.Filter(result.modified, func(file string) bool { return !slices.Contains(r.checksModify, file) })
	if len(changed) > 0 {
		reason := fmt.Sprintf("the checks change %s, so what passed is not what was committed; commit the files as the checks leave them", notice.Abridge(changed, notice.Few))
		result.failure = &objection{kind: checkFailed, reason: reason, log: a.CheckLog}
	}
	return result, nil
}

// checkSteadily gives checks that fail a second chance. Code that has failed must
// then pass twice in a row, so that one lucky run lands nothing.
func (r *run) checkSteadily(ctx context.Context, a *attempt, request checkRun) (checkResult, error) {
	mayRetry, hasFailed := !request.isMeantToFail, request.hasFailed
	for passes := 0; ; {
		result, err := r.runChecks(ctx, a, request)
		switch failure := result.failure; {
		case err != nil:
			return result, err
		case failure == nil && (passes > 0 || !hasFailed):
			result.isFlaky = hasFailed
			return result, nil
		case failure == nil:
			passes++
		case failure.kind == checkFailed && mayRetry:
			// A setup that fails once, as on a bad network, says nothing of the code.
			passes, mayRetry, hasFailed = 0, false, hasFailed || !failure.isSetup
		default:
			return result, nil
		}
	}
}

func (r *run) runChecks(ctx context.Context, a *attempt, request checkRun) (checkResult, error) {
	w, err := r.newCheckWorkspace(a, request)
	if err != nil {
		return checkResult{}, err
	}
	hadSetup, failure, err := r.furnish(ctx, a, w, request.plans)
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
	if err != nil && failure == nil {
		failure = &objection{kind: checkFailed, reason: "the checks broke their clone: " + err.Error(), log: a.CheckLog}
	}
	byChecks := seq.Filter(modified, func(file string) bool { return !slices.Contains(bySetup, file) })
	return checkResult{failure: failure, modified: byChecks}, nil
}

// newCheckWorkspace makes it where the last one was, so that caches which hold its path still serve.
func (r *run) newCheckWorkspace(a *attempt, request checkRun) (*workspace.Workspace, error) {
	last, _ := r.origin.Open(r.checkDir)
	if err := last.Clear(); err != nil {
		r.note(fmt.Sprintf("%s is left on disk: %v", r.checkDir, err))
		r.checkDir = r.origin.Dir(checkName + "-" + checksum(r.newID()))
	}
	spec := workspace.Spec{Dir: r.checkDir, Branch: r.branch, Commit: request.commit}
	if a.record != nil {
		spec.Branch = a.record.workBranch()
	}
	if r.branch != "" && r.branch != spec.Branch {
		spec.Others = map[string]git.ID{r.branch: request.base}
	}
	w, err := r.origin.Create(spec)
	if err != nil {
		return nil, fmt.Errorf("cannot make a workspace for the checks: %w", err)
	}
	if request.alter != nil {
		return w, request.alter(w)
	}
	return w, nil
}

// checkName is that of the checks' workspace.
const checkName = "check"

func (r *run) removeCheckWorkspace() {
	last, _ := r.origin.Open(r.checkDir)
	if err := last.Remove(); err != nil {
		r.note(fmt.Sprintf("%s is left on disk: %v", r.checkDir, err))
	}
}
