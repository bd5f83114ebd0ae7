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

	// tip is the commit that the user's branch is at. The fields below are recomputed whenever the branch moves.
	tip git.ID
	// base is the user's branch plus the work of any carried steps. tree is what would land: base plus this
	// attempt's work, with a box ticked for each task that a trailer declares complete.
	base, tree git.ID
	// Where plans are kept out of git, plans is how landing would change the user's copy of them, and agentsPlans
	// is a git tree of the workspace's copy.
	plans       branch.PlanUpdate
	agentsPlans git.ID
	// changes are the files that landing would change, including plan files that git does not track.
	changes []git.EntryDiff
	review  review

	// authored is the date of the squashed commit. STATE.md shows that date, so it must stay the
	// same when the commit is built again, or the checks would have run on another tree.
	authored time.Time
	// passed is the content on which the checks last passed, so that a rebuilt commit need not be checked again.
	passed checked
	// isFlaky is set if the checks have passed on this code, but have also failed on it.
	isFlaky bool
	// putBack lists the test and check files that the work changes, if the checks fail with their old versions.
	putBack []string
}

// checked is all that the checks see of a commit: its tree, and the untracked plans.
type checked struct{ tree, plans git.ID }

// passGate collects, judges and checks the work, and lands it if all is well. It leaves the result in c.facts.
func (c *candidate) passGate(ctx context.Context) error {
	if err := c.collectWork(); err != nil {
		return err
	}
	if c.isLost || c.facts.Question != "" {
		return nil
	}
	if c.facts.HasTrouble() && !c.facts.Committed && c.branch.Untracked == nil {
		return nil // a rate limit or the like stopped the agent before it had committed anything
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

// mayLand reports whether the work breaks no rule, and either completes its step or replaces it by new plans.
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

// publishWork puts unlanded commits on the step's work branch for the user to read, unless they hold a secret or a
// private file. Commits that only record failures and questions get no branch.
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
		// Build the commit again: its trailers must now say that the checks were flaky, or that old tests fail.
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

// checksToPass returns the checks that the work must pass. Work that only plans a phase needs none while the
// checks have never passed in this run, since the new plans may be the ones that make the checks work.
func (c *candidate) checksToPass() ([]shellCommand, error) {
	completesPlan := c.facts.Complete && c.attempt.step.IsPlan || len(c.review.others) > 0
	if !completesPlan && !changesBeyond(c.changes, c.branch.Project.Root()) && !c.HasEverPassed() {
		return nil, nil
	}
	lines := c.checkLines()
	if c.looksForCheck() {
		// The project has no test command so far, but this work may add one.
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

// changesBeyond reports whether any changed file lies outside all the places, which are files or folders.
func changesBeyond(changes []git.EntryDiff, places ...string) bool {
	return slices.ContainsFunc(changes, func(change git.EntryDiff) bool { return !isWithin(change.Path, places) })
}

// isWithin reports whether a path is one of the places, or lies in a folder that is one of them.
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

// mayBeCarried reports whether the step may leave failing checks for the next step to mend, as its agent has
// asked. Git must track the plans, since the step's ticked box has to wait on a branch together with its commits.
func (c *candidate) mayBeCarried() bool {
	isCompletePlan := c.facts.Complete && c.attempt.step.IsPlan
	return c.declared.checkLater != "" && isCompletePlan && c.review.hasNext && !c.attempt.mustPass && c.branch.Untracked == nil
}
