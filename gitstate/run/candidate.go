package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// A candidate is an attempt's work on its way through the gate.
type candidate struct {
	*run
	a *attempt
	facts

	work  work
	leaks leaks
	said  declarations
	// isLost is set if the workspace is no longer a clone.
	isLost bool

	// The rest depends on tip, the commit of the user's branch, and is worked
	// out again whenever that has moved.
	tip git.ID
	// base is tip with the carried steps, and tree has this work and its ticks too.
	base, tree git.ID
	// plans is what landing does to the user's untracked plans, and agentsPlans
	// what the workspace has.
	plans       planUpdate
	agentsPlans git.ID
	// changes lead from tip to tree, and include the untracked plans.
	changes []git.EntryDiff
	review  review

	// authored is the date of a commit of our own. STATE.md shows it, so with a
	// later one the commit that is built after the checks would need them again.
	authored time.Time
	// passed is the last tree that the checks have passed on, with its untracked plans.
	passed [2]git.ID
	// isFlaky is set if the same code has also failed them, and putBack are the
	// files with which it has failed them as they were.
	isFlaky bool
	putBack []string
}

// errMoved has a candidate start over.
var errMoved = errors.New("the branch has moved")

// passGate lands the work if it may land. The facts then say what came of it.
func (c *candidate) passGate(ctx context.Context) error {
	if err := c.collectWork(); err != nil {
		return err
	}
	if c.isLost || c.question != "" {
		return nil
	}
	if c.trouble().Cause != "" && !c.worked && c.untracked == nil {
		return nil // nothing has happened but the trouble
	}
	if err := c.judgeOnTip(); err != nil {
		return err
	}
	if !c.mayLand() {
		return nil
	}
	c.landingTurn.Lock()
	defer c.landingTurn.Unlock()
	for {
		err := c.checkAndLand(ctx)
		if !errors.Is(err, errMoved) {
			return err
		}
		if err := c.judgeOnTip(); err != nil {
			return err
		}
		if !c.mayLand() {
			return nil
		}
	}
}

// mayLand is true of a complete step that breaks no rule, and of one that was split.
func (c *candidate) mayLand() bool { return c.objection == nil && (c.complete || c.replaced) }

// awaitsUser reports whether only the user can make room for the work.
func (c *candidate) awaitsUser() bool { return c.objection != nil && c.objection.kind == blocked }

func (c *candidate) collectWork() (err error) {
	a := c.a
	c.facts = facts{Exit: a.Exit}
	w, usable := c.origin.Open(a.record.Workspace)
	if !usable {
		c.isLost, c.objection = true, &objection{reason: "its workspace is gone, or is no longer a clone"}
		return nil
	}
	a.workspace = w
	w.Unlock()
	if c.work, err = c.collect(a.record, w); err != nil {
		return err
	}
	if c.leaks, err = c.leaksIn(c.work, w); err != nil {
		return err
	}
	a.record.Squash = a.record.Squash || c.leaks.any()
	c.said = readDeclarations(a.step, c.work, a.Prior)
	c.worked, c.question, c.notes, c.own = c.said.isNew, c.said.question, c.said.notes, c.said.failure
	return nil
}

// publishable returns the commit for the step's work branch, or "" if its commits
// only record outcomes and questions.
func (c *candidate) publishable() git.ID {
	if len(c.said.successes) == 0 && !slices.ContainsFunc(c.work.commits, func(commit *git.Commit) bool { return !isRecord(commit) }) {
		return ""
	}
	return c.work.tip()
}

// checkAndLand builds the commit that would land, checks that very tree, and moves the branch.
func (c *candidate) checkAndLand(ctx context.Context) error {
	if err := c.requireTip(c.tip); err != nil {
		return err
	}
	if len(c.changes) == 0 {
		return nil // someone has put the work there already
	}
	c.emit(c.a.event(runlog.Merge, c.a.record.workBranch()))
	checks, err := c.checksToPass()
	if err != nil {
		return err
	}
	c.authored = time.Now()
	// What the checks find goes into the message, so the commit is built again after them.
	for {
		built, err := c.build(checks)
		if err != nil {
			return err
		}
		seen := [2]git.ID{built.Tree, c.plans.To}
		if len(checks) == 0 || seen == c.passed {
			return c.land(ctx, built)
		}
		failure, err := c.passChecks(ctx, checkRun{commit: built.commit, base: c.tip, plans: c.plans.To, checks: checks})
		if err != nil {
			return err
		}
		if failure != nil {
			return c.refuseFor(failure)
		}
		c.passed = seen
		if !c.isFlaky && len(c.putBack) == 0 {
			return c.land(ctx, built)
		}
	}
}

func (c *candidate) passChecks(ctx context.Context, request checkRun) (*objection, error) {
	rec := c.a.record
	request.hasFailed, request.isMeantToFail = slices.ContainsFunc(rec.FailedTrees, c.hasCodeOf), c.mayBeCarried()
	result, err := c.check(ctx, c.a, request)
	if err != nil {
		return nil, err
	}
	if failure := result.failure; failure != nil {
		if failure.kind == checkFailed && !failure.isSetup {
			rec.FailedTrees = append(rec.FailedTrees, c.tree)
		}
		return failure, nil
	}
	c.hasPassed.Store(true)
	c.isFlaky = result.isFlaky
	if c.isFlaky && c.Strict {
		return &objection{reason: "--strict refuses it: the same code has both failed and passed the checks"}, nil
	}
	return c.checkAsTheyWere(ctx, request)
}

// hasCodeOf reports whether the work differs from a tree only in plans and state.
func (c *candidate) hasCodeOf(tree git.ID) bool {
	changes, err := c.git.DiffTrees(tree, c.tree)
	return err == nil && !slices.ContainsFunc(changes, c.isWork)
}

func (c *candidate) isWork(change git.EntryDiff) bool {
	return !c.isPlanFile(change.Path) && !isWithin(change.Path, c.a.step.State)
}

// checksToPass lets a phase be planned while the checks have never passed, since its plans may bring them.
func (c *candidate) checksToPass() ([]shellCommand, error) {
	completesPlan := c.complete && c.a.step.IsPlan || len(c.review.others) > 0
	if !completesPlan && !changesCode(c.changes, c.project.Root()) && !c.hasEverPassed() {
		return nil, nil
	}
	lines, err := c.checkLinesOfWork()
	return c.checksWith(c.review.checks, lines), err
}

func (c *candidate) checkLinesOfWork() ([]string, error) {
	if !c.looksForCheck() {
		return c.checkLines(), nil
	}
	commit, err := git.Read(c.git, func(repo *git.Repo) (git.ID, error) {
		return commitWithPlans(repo, c.tree, "", "Try the work\n", c.tip)
	})
	if err != nil {
		return nil, err
	}
	return c.checkLinesAt(commit)
}

func changesCode(changes []git.EntryDiff, state ...string) bool {
	return slices.ContainsFunc(changes, func(change git.EntryDiff) bool { return !isWithin(change.Path, state) })
}

// refuseFor says what follows from checks that have not passed.
func (c *candidate) refuseFor(failure *objection) error {
	c.objection, c.a.CheckLog = failure, cmp.Or(failure.log, c.a.CheckLog)
	if failure.kind != checkFailed {
		return nil
	}
	if c.mayBeCarried() {
		c.objection = &objection{kind: deferred, reason: c.said.checkLater}
		return nil
	}
	ignored, err := c.a.workspace.ChangedIgnored()
	if len(ignored) > 0 {
		failure.reason += fmt.Sprintf("; it did not have the ignored files that the agent made or changed: %s", notice.Abridge(ignored, notice.Few))
	}
	return err
}

// mayBeCarried reports whether red checks can wait for the next step. Plans that
// git does not track cannot wait on a branch.
func (c *candidate) mayBeCarried() bool {
	return c.said.checkLater != "" && c.complete && c.a.step.IsPlan && c.review.hasNext && !c.a.mustPass && c.untracked == nil
}
