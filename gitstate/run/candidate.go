package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A candidate is an attempt's work on its way through the gate.
type candidate struct {
	*run
	attempt *attempt
	facts   gate.Facts

	work     work
	leaks    leaks
	declared declarations
	// isLost is set if the workspace is gone, or is no longer a clone.
	isLost bool

	// tip is the commit of the user's branch. The fields below it are worked out again whenever that moves.
	tip git.ID
	// base is tip with the carried steps on top. tree adds this work, and the ticks that it has earned.
	base, tree git.ID
	// plans is what landing would do to the user's untracked plans. agentsPlans are those in the workspace.
	plans       branch.PlanUpdate
	agentsPlans git.ID
	// changes lead from tip to tree, and include the untracked plans.
	changes []git.EntryDiff
	review  review

	// authored is the date of the squashed commit. STATE.md shows that date, so it must stay the
	// same when the commit is built again, or the checks would have run on another tree.
	authored time.Time
	// passed is what the checks have last passed on.
	passed checked
	// isFlaky is set if the same code has also failed the checks.
	isFlaky bool
	// putBack are the tests and checks that the work has changed, and fails with once they are put back.
	putBack []string
}

// checked is all that the checks see of a commit: its tree, and the untracked plans.
type checked struct{ tree, plans git.ID }

// passGate lands the work if it may land. The facts then say what came of it.
func (c *candidate) passGate(ctx context.Context) error {
	if err := c.collectWork(); err != nil {
		return err
	}
	if c.isLost || c.facts.Question != "" {
		return nil
	}
	if c.facts.HasTrouble() && !c.facts.Committed && c.branch.Untracked == nil {
		return nil // the agent met a limit or the like before it had done anything
	}
	if err := c.judge(); err != nil {
		return err
	}
	if !c.mayLand() {
		return nil
	}
	c.landingTurn.Lock()
	defer c.landingTurn.Unlock()
	for c.mayLand() {
		if err := c.checkAndLand(ctx); !errors.Is(err, branch.ErrMoved) {
			return err
		}
		if err := c.judge(); err != nil {
			return err
		}
	}
	return nil
}

// mayLand reports whether the work breaks no rule, and either completes its step or splits it.
func (c *candidate) mayLand() bool {
	return c.facts.Refusal == nil && (c.facts.Complete || c.facts.Replaced)
}

func (c *candidate) collectWork() (err error) {
	a := c.attempt
	c.facts = gate.Facts{Exit: a.Exit}
	w, usable := c.origin.Open(a.record.Workspace)
	if !usable {
		c.isLost = true
		c.facts.Refusal = &gate.Refusal{Kind: gate.BrokenRule, Reason: "its workspace is gone, or is no longer a clone"}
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
	c.declared = readDeclarations(a.step, c.work, a.Prior)
	c.facts.Committed, c.facts.OwnFailure = c.declared.hasNewCommits, c.declared.failure
	c.facts.Question, c.facts.Notes = c.declared.question, c.declared.notes
	return nil
}

// publishWork puts work that has not landed on the step's work branch, unless it has a leak. If the
// commits only record failures and questions, the user has nothing to read, and the step gets no branch.
func (c *candidate) publishWork() error {
	rec := c.attempt.record
	if c.isLost {
		return nil
	}
	mayPublish, err := c.mayPublish(c.attempt, c.work.tip())
	if err != nil {
		return err
	}
	if !mayPublish {
		return nil
	}
	if c.work.onlyRecords() && len(c.declared.successes) == 0 {
		return c.publish(rec, "")
	}
	rec.FirstCommit = c.work.commits[0].ID
	return c.publish(rec, c.work.tip())
}

// checkAndLand builds the commit that would land, runs the checks on that very tree, and moves the branch.
func (c *candidate) checkAndLand(ctx context.Context) error {
	if err := c.branch.RequireTip(c.tip); err != nil {
		return err
	}
	if len(c.changes) == 0 {
		return nil // someone has put the work on the branch already
	}
	c.Emit(c.attempt.event(runlog.Merge, c.attempt.record.workBranch()))
	checks, err := c.checksToPass()
	if err != nil {
		return err
	}
	c.authored = time.Now()
	for {
		built, err := c.build(checks)
		if err != nil {
			return err
		}
		seen := checked{built.Tree, c.plans.To}
		if len(checks) == 0 || seen == c.passed {
			return c.land(ctx, built)
		}
		failure, err := c.passChecks(ctx, checkRequest{commit: built.Commit, base: c.tip, plans: c.plans.To, checks: checks})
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
		// The commit's trailers must tell of a flake or of changed tests, so it is built again.
	}
}

func (c *candidate) passChecks(ctx context.Context, request checkRequest) (*gate.Refusal, error) {
	rec := c.attempt.record
	request.hasFailedBefore = slices.ContainsFunc(rec.FailedTrees, c.hasSameCodeAs)
	request.isMeantToFail = c.mayBeCarried()
	result, err := c.check(ctx, c.attempt, request)
	if err != nil {
		return nil, err
	}
	if result.failure.Is(gate.CheckFailed) && !result.failure.InSetup {
		rec.FailedTrees = append(rec.FailedTrees, c.tree)
	}
	if result.failure != nil {
		return result.failure, nil
	}
	c.hasPassed.Store(true)
	c.isFlaky = result.isFlaky
	if c.isFlaky && c.Strict {
		return &gate.Refusal{Kind: gate.BrokenRule, Reason: "--strict refuses it: the same code has both failed and passed the checks"}, nil
	}
	return c.checkAsTheyWere(ctx, request)
}

// hasSameCodeAs reports whether the work differs from a tree only in plans and state.
func (c *candidate) hasSameCodeAs(tree git.ID) bool {
	changes, err := c.git.DiffTrees(tree, c.tree)
	if err != nil {
		return false // git has pruned the old tree
	}
	code := seq.Filter(changes, func(change git.EntryDiff) bool { return !c.branch.IsPlanFile(change.Path) })
	return !changesBeyond(code, c.attempt.step.State...)
}

// checksToPass returns none for work that only plans a phase while the checks have never
// passed, since those plans may be the ones that make the checks work.
func (c *candidate) checksToPass() ([]shellCommand, error) {
	completesPlan := c.facts.Complete && c.attempt.step.IsPlan || len(c.review.others) > 0
	if !completesPlan && !changesBeyond(c.changes, c.branch.Project.Root()) && !c.HasEverPassed() {
		return nil, nil
	}
	lines := c.checkLines()
	if c.looksForCheck() {
		// The work may bring the project's first test command.
		var err error
		if lines, err = git.Read(c.git, c.ownCheckOfWork); err != nil {
			return nil, err
		}
	}
	return c.checkCommands(c.review.checks, lines), nil
}

func (c *candidate) ownCheckOfWork(repo *git.Repo) ([]string, error) {
	commit, err := c.trialCommit(repo)
	if err != nil {
		return nil, err
	}
	line, err := gather.OwnCheck(repo, commit, c.branch.Here)
	if line == "" {
		return nil, err
	}
	return []string{line}, err
}

// trialCommit stores a throwaway commit that has the work, on the tip of the user's branch.
func (c *candidate) trialCommit(repo *git.Repo) (git.ID, error) {
	draft := repo.Draft()
	return draft.Scratch(c.tree, "Try the work\n", c.tip), draft.Store()
}

// changesBeyond reports whether any changed file lies outside some files and folders.
func changesBeyond(changes []git.EntryDiff, places ...string) bool {
	return slices.ContainsFunc(changes, func(change git.EntryDiff) bool { return !isWithin(change.Path, places) })
}

// isWithin reports whether a path is one of some files and folders, or lies below one.
func isWithin(path string, places []string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(path+"/", place+"/") })
}

// refuseFor records why the checks have kept the work from landing.
func (c *candidate) refuseFor(failure *gate.Refusal) error {
	c.facts.Refusal = failure
	c.attempt.CheckLog = cmp.Or(failure.Log, c.attempt.CheckLog)
	if !failure.Is(gate.CheckFailed) {
		return nil
	}
	if c.mayBeCarried() {
		c.facts.Refusal = &gate.Refusal{Kind: gate.CheckLater, Reason: c.declared.checkLater}
		return nil
	}
	ignored, err := c.attempt.workspace.ChangedIgnored()
	if len(ignored) > 0 {
		failure.Reason += "; it did not have the ignored files that the agent made or changed: " + notice.Abridge(ignored, notice.Few)
	}
	return err
}

// mayBeCarried reports whether failing checks may be left for the next step to mend. That needs
// plans that git tracks, since the step's tick must wait on a branch with its commits.
func (c *candidate) mayBeCarried() bool {
	isCompletePlan := c.facts.Complete && c.attempt.step.IsPlan
	return c.declared.checkLater != "" && isCompletePlan && c.review.hasNext && !c.attempt.mustPass && c.branch.Untracked == nil
}
