package run

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// uncheckedWords say why checks that pass show nothing.
const uncheckedWords = "the checks pass without the project's source files too, so they do not read the workspace, and the work is unchecked"

func (r *run) hasEverPassed() bool { return len(r.checkLines()) == 0 || r.hasPassed.Load() }

// tipCheck returns what it takes to run the checks on the user's branch, with no step.
func (r *run) tipCheck() (*attempt, checkRun, error) {
	r.tipChecks++
	a := &attempt{Number: r.tipChecks, Agent: r.agentName(r.programs[0], 0)}
	tip, err := r.tip()
	if err != nil {
		return nil, checkRun{}, err
	}
	plans, err := git.Read(r.git, func(repo *git.Repo) (git.ID, error) { return r.untrackedPlans(repo, repo.Top, tip) })
	return a, checkRun{commit: tip, base: tip, plans: plans, checks: r.checksWith(nil, r.checkLines())}, err
}

// firstCheck runs the checks before the first agent. It returns why they fail, if they do.
func (r *run) firstCheck(ctx context.Context) (*objection, error) {
	r.landingTurn.Lock()
	defer r.landingTurn.Unlock()
	if len(r.checkLines()) == 0 {
		return nil, nil
	}
	a, request, err := r.tipCheck()
	if err != nil {
		return nil, err
	}
	result, err := r.checkSteadily(ctx, a, request)
	if err != nil {
		return nil, err
	}
	r.noteFlake(result)
	r.checksModify = result.modified
	if len(result.modified) > 0 {
		r.note("the checks change " + notice.Abridge(result.modified, notice.Few) + ", which is not held against any work")
	}
	if result.failure != nil {
		return r.explainRed(result.failure)
	}
	r.hasPassed.Store(true)
	r.checkedTip = request.commit
	return nil, r.tryWithoutSources(ctx, a, request)
}

// explainRed adds to a failure before the first agent what the workspace lacks.
func (r *run) explainRed(failure *objection) (*objection, error) {
	if failure.isSetup && r.Setup != "" {
		return nil, errors.New(failure.withLog().reason)
	}
	r.red = failure.withLog()
	w, _ := r.origin.Open(r.checkDir)
	lacking, err := r.ignored.Lacking(w)
	if len(lacking) > 0 {
		r.red.reason += "; unlike your checkout, its workspace lacks " + strings.Join(lacking, "; ")
	}
	return r.red, err
}

// tryWithoutSources finds out whether the checks read their workspace at all. One
// that runs in a container which is up already reads the user's checkout.
func (r *run) tryWithoutSources(ctx context.Context, a *attempt, request checkRun) error {
	sources, err := r.sourceFiles(request.commit)
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return nil
	}
	request.alter = func(w *workspace.Workspace) (err error) {
		for _, file := range sources {
			if removeErr := os.Remove(w.Path(file)); !errors.Is(removeErr, os.ErrNotExist) {
				err = errors.Join(err, removeErr)
			}
		}
		return err
	}
	r.note("the checks run once without the source files, and should fail")
	result, err := r.runChecks(ctx, a, request)
	if err != nil {
		return err
	}
	if result.failure != nil {
		return nil
	}
	r.isUnchecked = true
	r.note(uncheckedWords)
	return nil
}

// sourceFiles lists a commit's code, but for its tests and what the checks name.
// A test runner that finds no tests may well pass.
func (r *run) sourceFiles(id git.ID) ([]string, error) {
	out, err := r.git.Run("ls-tree", "-r", "-z", "--name-only", "--full-tree", string(id))
	files := seq.Filter(git.Records(out), func(file string) bool {
		return !slices.ContainsFunc(r.checkLines(), func(check string) bool { return strings.Contains(check, path.Base(file)) })
	})
	if sources := seq.Filter(files, evidence.IsSource); len(sources) > 0 {
		return sources, err
	}
	// Beside other code, scripts are more likely part of the checks.
	return seq.Filter(files, func(file string) bool { return path.Ext(file) == ".sh" }), err
}

// checkTip runs the checks on the user's branch, between other jobs' checks. It
// returns why they fail, if they do.
func (r *run) checkTip(ctx context.Context) (*objection, error) {
	r.landingTurn.Lock()
	defer r.landingTurn.Unlock()
	if len(r.checkLines()) == 0 {
		return nil, nil
	}
	a, request, err := r.tipCheck()
	if err != nil {
		return nil, err
	}
	result, err := r.check(ctx, a, request)
	if err != nil {
		return nil, err
	}
	if result.failure != nil {
		return result.failure.withLog(), nil
	}
	r.noteFlake(result)
	r.checkedTip = request.commit
	return nil, nil
}

func (r *run) noteFlake(result checkResult) {
	if result.isFlaky {
		r.note("the checks are flaky: on " + r.target() + " they failed, and then passed twice")
	}
}

// confirmDone returns why a scope with no open step is not done, if it is not. It
// checks the last landing once more, since a check may depend on the checkout.
func (r *run) confirmDone(ctx context.Context) (*objection, error) {
	if !r.hasStartedAgent.Load() && r.tipChecks == 0 {
		return r.firstCheck(ctx)
	}
	// The user may commit during a check, but not so often that the run never ends.
	const maxRounds = 3
	for range maxRounds {
		tip, err := r.tip()
		if err != nil {
			return nil, err
		}
		if tip == r.checkedTip || len(r.checkLines()) == 0 {
			break
		}
		failure, err := r.checkTip(ctx)
		if err != nil {
			return nil, err
		}
		if failure != nil {
			return failure, nil
		}
	}
	return nil, nil
}
