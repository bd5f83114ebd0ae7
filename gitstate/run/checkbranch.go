package run

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Besides the checks of each step's work, a run checks the user's branch itself.

// uncheckedWords is the warning for checks that still pass once the source files are deleted.
const uncheckedWords = "the checks pass without the project's source files too, so they do not read the workspace, and the work is unchecked"

// HasEverPassed reports whether any commit has passed the checks in this run, or there are none to pass.
func (r *run) HasEverPassed() bool { return len(r.checkLines()) == 0 || r.hasPassed.Load() }

// whyUnchecked says why the run's work cannot be called checked, or returns "".
func (r *run) whyUnchecked() string {
	switch {
	case r.checks.ignoreWorkspace:
		return uncheckedWords
	case r.hasNoCheck() && (r.hasStartedAgent.Load() || r.hasLanded.Load()):
		return noCheckWords
	}
	return ""
}

// A branchCheck runs the checks for a request, and returns why they fail, if they do. The attempt has no
// step, and only gives the logs their names.
type branchCheck func(ctx context.Context, a *attempt, request checkRequest) (*gate.Refusal, error)

// checkBranch calls check for the tip of the user's branch, while no work can land. It does nothing if the run has no checks.
func (r *run) checkBranch(ctx context.Context, check branchCheck) (*gate.Refusal, error) {
	r.landingTurn.Lock()
	defer r.landingTurn.Unlock()
	if len(r.checkLines()) == 0 {
		return nil, nil
	}
	r.checks.onBranch++
	a := &attempt{Number: r.checks.onBranch, Agent: r.agentName(r.programs[0], 0)}
	tip, err := r.branch.Tip()
	if err != nil {
		return nil, err
	}
	plans, err := r.branch.PlansIn(r.git.Top, tip)
	if err != nil {
		return nil, err
	}
	return check(ctx, a, checkRequest{commit: tip, base: tip, plans: plans, checks: r.checkCommands(nil, r.checkLines())})
}

// CheckFirst runs the checks before the first agent. It returns why they fail, if they do.
func (r *run) CheckFirst(ctx context.Context) (*gate.Refusal, error) {
	return r.checkBranch(ctx, r.checkBeforeAgents)
}

func (r *run) checkBeforeAgents(ctx context.Context, a *attempt, request checkRequest) (*gate.Refusal, error) {
	result, err := r.checkWithRetry(ctx, a, request)
	if err != nil {
		return nil, err
	}
	r.noteIfFlaky(result)
	r.checks.modify = result.modified
	if len(result.modified) > 0 {
		r.note("the checks change " + notice.Abridge(result.modified, notice.Few) + ", which is not held against any work")
	}
	if result.failure != nil {
		return r.explainFirstFailure(result.failure.WithLog())
	}
	r.hasPassed.Store(true)
	r.checks.passedTip = request.commit
	return nil, r.checkWithoutSources(ctx, a, request)
}

// explainFirstFailure handles checks that fail before any agent has worked. It adds to the reason which of the
// user's files the workspace lacks, the usual cause. A failure of --setup becomes an error.
func (r *run) explainFirstFailure(failure *gate.Refusal) (*gate.Refusal, error) {
	if failure.InSetup && r.Setup != "" {
		return nil, errors.New(failure.Reason)
	}
	w, _ := r.origin.Open(r.checks.dir)
	lacking, err := r.ignored.Lacking(w)
	if len(lacking) > 0 {
		failure.Reason += "; unlike your checkout, its workspace lacks " + strings.Join(lacking, "; ")
	}
	r.firstFailure = failure
	return failure, err
}

// checkWithoutSources finds out whether the checks read their workspace at all, by deleting its
// source files. "docker compose exec", for one, tests the user's checkout wherever it is started.
func (r *run) checkWithoutSources(ctx context.Context, a *attempt, request checkRequest) (err error) {
	if request.without, err = r.sourceFiles(request.commit); err != nil {
		return err
	}
	if len(request.without) == 0 {
		return nil
	}
	r.note("the checks run once without the source files, and should fail")
	result, err := r.checkOnce(ctx, a, request)
	if err != nil {
		return err
	}
	if result.failure == nil {
		r.checks.ignoreWorkspace = true
		r.note(uncheckedWords)
	}
	return nil
}

// sourceFiles lists a commit's source files. It leaves out files that a check's command line names, and test
// files, since a runner that finds no tests may pass.
func (r *run) sourceFiles(commit git.ID) ([]string, error) {
	out, err := r.git.Run("ls-tree", "-r", "-z", "--name-only", "--full-tree", string(commit))
	if err != nil {
		return nil, err
	}
	checks := strings.Join(r.checkLines(), "\n")
	files := seq.Filter(git.Records(out), func(file string) bool { return !strings.Contains(checks, path.Base(file)) })
	if sources := seq.Filter(files, evidence.IsSource); len(sources) > 0 {
		return sources, nil
	}
	// Shell scripts count only in a project with no other code. Elsewhere they are likely to be part of the checks.
	return seq.Filter(files, func(file string) bool { return path.Ext(file) == ".sh" }), nil
}

// CheckAgain runs the checks on the user's branch as it is now. It returns why they fail, if they do.
func (r *run) CheckAgain(ctx context.Context) (*gate.Refusal, error) {
	return r.checkBranch(ctx, r.checkAfterAgents)
}

func (r *run) checkAfterAgents(ctx context.Context, a *attempt, request checkRequest) (*gate.Refusal, error) {
	result, err := r.check(ctx, a, request)
	if err != nil {
		return nil, err
	}
	if result.failure != nil {
		return result.failure.WithLog(), nil
	}
	r.noteIfFlaky(result)
	r.checks.passedTip = request.commit
	return nil, nil
}

func (r *run) noteIfFlaky(result checkResult) {
	if result.isFlaky {
		r.note("the checks are flaky: on " + r.branch.String() + " they failed, and then passed twice")
	}
}

// CheckLast checks the user's branch before the run says "done". The last step passed before it landed, but a
// check that reads the user's checkout instead of its workspace sees that step's work only now.
func (r *run) CheckLast(ctx context.Context) (*gate.Refusal, error) {
	if !r.hasStartedAgent.Load() && r.checks.onBranch == 0 {
		return r.CheckFirst(ctx)
	}
	// If the user commits during the check, the new tip is checked too, but only this many times in all.
	const maxRounds = 3
	for range maxRounds {
		tip, err := r.branch.Tip()
		if err != nil {
			return nil, err
		}
		if tip == r.checks.passedTip || len(r.checkLines()) == 0 {
			break
		}
		failure, err := r.CheckAgain(ctx)
		if err != nil {
			return nil, err
		}
		if failure != nil {
			return failure, nil
		}
	}
	return nil, nil
}
