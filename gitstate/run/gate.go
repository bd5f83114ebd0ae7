package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// maxCollections bounds how often the checks may commit before they pass.
const maxCollections = 3

// A passage is one attempt's way through the gate. It starts over whenever the
// user's branch or the step's has moved meanwhile.
type passage struct {
	*run
	a *attempt
	facts

	// base is the user's branch, and changes lead from there to merged.
	base, merged git.ID
	changes      []worktree.Change
	review       Review
	// passed is the commit that checks have passed on.
	passed git.ID
	checks []check

	// later is the agent's reason for red checks, and ownCommit the one with its last outcome.
	later     string
	ownCommit git.ID

	hasTurn     bool
	collections int
}

// errMoved has a passage start over.
var errMoved = errors.New("a branch has moved")

// gate decides what comes of an attempt, and lands its work if that may land.
func (r *run) gate(ctx context.Context, a *attempt) (verdict, error) {
	if !r.hasPlace(a) {
		return judge(facts{Exit: a.Exit, objection: &objection{reason: "its worktree is gone"}}), nil
	}
	p := &passage{run: r, a: a}
	defer p.endTurn()
	for {
		if err := p.pass(ctx); !errors.Is(err, errMoved) {
			return judge(p.facts), err
		}
	}
}

// pass goes through the five stages, as far as the work gets.
func (p *passage) pass(ctx context.Context) (err error) {
	p.facts, p.later = facts{Exit: p.a.Exit}, ""
	if err := p.collectIfChanged(); err != nil || p.objection != nil {
		return err
	}
	if p.base, err = p.userTip(p.a); err != nil {
		return err
	}
	if err := p.readCommits(); err != nil || p.question != "" || p.trouble().Cause != "" && !p.worked && p.a.Plans == "" {
		return err
	}
	if err := p.merge(); err != nil || p.objection != nil {
		return err
	}
	if err := p.judgeChange(); err != nil || p.objection != nil || !p.wantsToLand() {
		return err
	}
	if err := p.mergeIfUndone(); err != nil {
		return err
	}
	if err := p.takeTurn(); err != nil {
		return err
	}
	if err := p.check(ctx); err != nil || p.objection != nil {
		return err
	}
	return p.land(ctx)
}

// collectIfChanged collects the agent's work, and again whatever has been
// committed in its place since.
func (p *passage) collectIfChanged() error {
	if p.a.Stage != working {
		if changed, err := p.placeHasChanged(p.a); !changed || err != nil {
			return err
		}
	}
	p.collections++
	if p.collections > maxCollections {
		p.objection = &objection{reason: "new commits kept coming while the checks ran"}
	}
	return p.collect(p.a)
}

// placeHasChanged reports whether HEAD or the step's branch is not where the gate left it.
func (r *run) placeHasChanged(a *attempt) (bool, error) {
	tree := r.treeOf(a)
	head, headErr := tree.Position()
	tip, tipErr := tree.Tip(a.workBranch())
	known := head.Branch == a.workBranch() || head.Branch == "" && head.Commit == a.Merged
	return !known || tip != a.Tip || tree.IsBusy(), errors.Join(headErr, tipErr)
}

// merge makes the commit that would land. A fast-forward stays one.
func (p *passage) merge() error {
	err := p.refuseDropped(p.a.Base, p.base)
	if err == nil {
		p.merged, err = p.tree.Merge(p.base, p.a.Tip, p.mergeMessage())
	}
	if refusal, refused := errors.AsType[*worktree.Refusal](err); refused {
		p.objection = &objection{reason: "it does not merge: " + refusal.Reason}
		return nil
	}
	return err
}

func (p *passage) mergeMessage() string { return "Merge branch '" + p.a.workBranch() + "'" }

// mergeIfUndone turns a fast-forward into a merge if the agent has taken a completion
// back. On the user's line that would get a row, which ends a step's questions and failures.
func (p *passage) mergeIfUndone() (err error) {
	if p.review.Undone && p.merged == p.a.Tip {
		p.merged, err = p.tree.NewCommit(p.a.Tip, p.mergeMessage(), p.base, p.a.Tip)
	}
	return err
}

// wantsToLand lets unfinished work land from the user's checkout, where they
// would have had it anyway. Work that trouble has cut short waits for the rest,
// and so does all under --strict, whose flags are about a step's whole change.
func (p *passage) wantsToLand() bool {
	if p.complete || p.replaced {
		return true
	}
	return p.a.inOwnCheckout() && !p.Strict && p.trouble().Cause == "" && (p.progressed || p.worked && p.person != "")
}

// takeTurn waits until no other job is checking or landing.
func (p *passage) takeTurn() error {
	if p.hasTurn {
		return nil
	}
	p.landingTurn.Lock()
	p.hasTurn = true
	if now, err := p.userTip(p.a); err != nil || now != p.base {
		return cmp.Or(err, errMoved)
	}
	return nil
}

func (p *passage) endTurn() {
	if p.hasTurn {
		p.landingTurn.Unlock()
	}
}

// check runs the checks on the merged commit, unless they have nothing new to see.
func (p *passage) check(ctx context.Context) error {
	a := p.a
	if !a.inOwnCheckout() || p.merged != a.Tip {
		p.emit(a.event(runlog.Merge, a.workBranch()))
	}
	p.checks = nil
	if p.complete && a.Step.IsPlan || len(p.review.Others) > 0 || changesCode(p.changes, p.site.Planning) {
		p.checks = p.checksWith(p.review.Checks)
	}
	if len(p.checks) == 0 {
		return nil
	}
	if p.passed != "" {
		// Another job's row is no reason to check again.
		if since, err := p.tree.Diff(p.passed, p.merged); err != nil || !changesCode(since, p.site.Planning) {
			return err
		}
	}
	if err := p.checkOutMerged(); err != nil {
		return err
	}
	objected, err := p.runChecks(ctx, a, p.checks)
	if err != nil {
		return err
	}
	if objected == nil {
		p.passed = p.merged
	} else {
		p.unlock(a, time.Now()) // a check may have been cut off
	}
	if changed, err := p.placeHasChanged(a); changed || err != nil {
		return cmp.Or(err, errMoved)
	}
	p.objection = objected
	if objected != nil && objected.kind == checkFailed && p.mayBeCarried() {
		p.objection = &objection{kind: deferred, reason: p.later}
	}
	return nil
}

// atOnce does two things that need not wait for each other, such as asking git twice.
func atOnce(first, second func() error) error {
	done := make(chan error)
	go func() { done <- second() }()
	return errors.Join(first(), <-done)
}

func changesCode(changes []worktree.Change, state ...string) bool {
	return slices.ContainsFunc(changes, func(c worktree.Change) bool { return !worktree.IsWithin(c.Path, state) })
}

func (p *passage) checkOutMerged() error {
	a, at := p.a, worktree.Position{Commit: p.merged}
	if p.merged == a.Tip {
		at.Branch = a.workBranch()
	}
	if now, err := p.treeOf(a).Position(); err != nil || now == at {
		return err
	}
	a.Merged = p.merged
	if err := p.site.Home.save(a, judging); err != nil {
		return err
	}
	return p.moveTo(a, at)
}

// mayBeCarried reports whether red checks can wait for the next step. Plans that
// git does not track cannot wait on a branch.
func (p *passage) mayBeCarried() bool {
	return p.later != "" && p.complete && p.a.Step.IsPlan && p.review.HasNext && !p.a.MustPass && p.a.Plans == ""
}
