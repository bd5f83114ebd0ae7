package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// judgeOnTip merges the work with the user's branch as it is now, and judges the whole change.
func (c *candidate) judgeOnTip() (err error) {
	if c.isLost {
		return nil
	}
	if c.tip, err = c.run.tip(); err != nil {
		return err
	}
	c.objection, c.complete, c.replaced, c.with, c.also = nil, false, false, nil, nil
	return c.read(func(reader state.View) error {
		if err := c.merge(reader.Git); err != nil {
			return err
		}
		if c.objection != nil {
			return nil
		}
		before, err := c.stateWith(reader, c.tip, c.plans.From)
		if err != nil {
			return err
		}
		// It is charged to the work if the plans cannot be read after it.
		if err := reader.View(func(v state.View) error { return c.reviewPlans(v, before) }); err != nil {
			c.review = review{Plans: gate.Plans{Unreadable: err.Error()}}
		}
		if err := c.readChanges(); err != nil {
			return err
		}
		return c.applyRules(reader.Git, before)
	})
}

// merge finds the tree and the untracked plans that landing would lead to.
func (c *candidate) merge(repo *git.Repo) (err error) {
	c.base, err = c.stack(repo, c.tip, c.a.carried)
	if err == nil {
		c.tree, err = c.treeOn(repo, c.work, c.base)
	}
	if isConflict(err) {
		c.objection = &objection{reason: "it does not merge: " + err.Error()}
		return nil
	} else if err != nil {
		return err
	}
	users, usersErr := c.untrackedPlans(repo, repo.Top, c.tip)
	agents, agentsErr := c.untrackedPlans(repo, c.a.workspace.Git.Top, c.tip)
	if err := errors.Join(usersErr, agentsErr); err != nil {
		return err
	}
	merged, err := c.mergePlans(repo, c.a.record.Plans, users, agents)
	c.plans, c.agentsPlans = planUpdate{users, merged}, agents
	if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
		reason := fmt.Sprintf("you and the agent have both changed %s; make your copy and the one in %s agree, and the next run goes on",
			strings.Join(conflict.Paths, ", "), c.a.workspace.Git.Top)
		c.objection = &objection{kind: blocked, reason: reason}
		return nil
	}
	return err
}

// reviewPlans also writes the ticks that the work's trailers have earned.
func (c *candidate) reviewPlans(reader state.View, before *state.State) error {
	after, err := c.stateAfter(reader, before, c.tree, c.plans.To, slices.Concat(idsOf(c.a.carried), c.said.successes))
	if err != nil {
		return err
	}
	if c.review, err = c.run.review(c.a.step, before, after); err != nil {
		return err
	}
	draft := reader.Git.Draft()
	ticked, err := fold.Ticks(reader.Git, draft, after)
	if err != nil {
		return err
	}
	var inTree, inPlans []git.Entry
	for _, file := range ticked {
		if untracked, _ := reader.Git.Lookup(c.plans.To, file.Name); untracked.ID != "" {
			inPlans = append(inPlans, file)
		} else {
			inTree = append(inTree, file)
		}
	}
	tree, treeErr := draft.Tree(c.tree, inTree)
	plans, plansErr := draft.Tree(c.plans.To, inPlans)
	if err := errors.Join(treeErr, plansErr, draft.Store()); err != nil {
		return err
	}
	c.tree = tree
	if len(inPlans) > 0 {
		c.plans.To = plans
	}
	return nil
}

// readChanges finds what the work does, and whether this attempt got any further.
func (c *candidate) readChanges() (err error) {
	a, v := c.a, c.review
	if c.changes, err = c.diff(c.tip, c.tree, c.plans); err != nil {
		return err
	}
	c.complete, c.replaced, c.person = v.complete, v.Replaced, v.person
	isCarried := func(id string) bool { return slices.Contains(idsOf(a.carried), id) }
	c.with, c.also = seq.Filter(v.others, isCarried), slices.DeleteFunc(slices.Clone(v.others), isCarried)
	c.worked = c.worked || c.agentsPlans != a.Plans
	if c.complete || !c.worked {
		return nil
	}
	own, err := c.diff(a.Start, cmp.Or(c.work.tip(), a.Start), planUpdate{a.Plans, c.agentsPlans})
	c.progressed = changesCode(own, a.step.State...) || len(c.also) > 0 || v.planned || v.Replaced
	return err
}

// diff lists what differs between two trees, and between two of untracked plans.
func (r *run) diff(from, to git.ID, plans planUpdate) ([]git.EntryDiff, error) {
	tracked, trackedErr := r.git.DiffTrees(from, to)
	untracked, untrackedErr := r.git.DiffTrees(plans.From, plans.To)
	return slices.Concat(tracked, untracked), errors.Join(trackedErr, untrackedErr)
}

func (c *candidate) applyRules(repo *git.Repo, before *state.State) (err error) {
	if !c.worked && !c.complete {
		return nil
	}
	change := gate.Change{Step: c.a.step.ID, Plans: c.review.Plans}
	if change.Files, err = c.describeFiles(); err != nil {
		return err
	}
	if change.GaveUp, err = c.gaveUp(); err != nil {
		return err
	}
	if c.leaks.any() {
		tip, err := repo.Commit(c.tip)
		if err != nil {
			return err
		}
		left, err := c.leaksBetween(tip, c.tree, c.a.workspace)
		if err != nil {
			return err
		}
		change.Private, change.Secrets = left.files, left.secrets
	}
	if c.mayLand() && c.review.Unreadable == "" {
		expectsWork, err := c.expectsWork(repo, before)
		if err != nil {
			return err
		}
		isWork := func(change git.EntryDiff) bool { return !before.Plans.IsState(change.Path) }
		change.IsIdle = !c.Strict && expectsWork && !slices.ContainsFunc(c.changes, isWork) && c.said.remarks.NoChange == ""
		if change.Flags, err = c.strictFlags(repo, before, expectsWork); err != nil {
			return err
		}
	}
	if reason := gate.Refusal(change); change.GaveUp != "" {
		c.objection = &objection{kind: givenUp, reason: reason}
	} else if reason != "" {
		c.objection = &objection{reason: reason}
	}
	return nil
}

func (c *candidate) describeFiles() ([]gate.File, error) {
	protected, err := matchProtected(c.git, c.protected, c.changes)
	if err != nil {
		return nil, err
	}
	files := make([]gate.File, len(c.changes))
	for i, change := range c.changes {
		files[i] = gate.File{
			Path: change.Path, IsNew: change.Old.ID == "", IsSettings: change.Path == project.SettingsFile, IsProtected: protected[i],
			IsDangling: change.New.IsSubmodule() && !c.a.workspace.CanFollow(change.Path, c.work.tip(), change.New.ID),
		}
	}
	return files, nil
}

// gaveUp returns the agent's reason, if its own last outcome for the step is a
// failure. To complete the step after that is a later outcome.
func (c *candidate) gaveUp() (string, error) {
	if c.said.failedAt == "" {
		return "", nil
	}
	later, err := c.git.DiffTrees(c.said.failedAt, c.work.tip())
	if err != nil {
		return "", err
	}
	touchesPlans := func(change git.EntryDiff) bool {
		return isWithin(change.Path, append(c.a.step.State, c.project.Root()))
	}
	if c.complete && slices.ContainsFunc(later, touchesPlans) {
		return "", nil
	}
	return cmp.Or(c.said.failure.Why, "the agent gave no reason"), nil
}

// expectsWork reports whether the work completes a plan that asks for more than a change of plans.
func (c *candidate) expectsWork(repo *git.Repo, before *state.State) (bool, error) {
	asked, isPlan := before.Plans.Find(c.a.step.ID)
	if !isPlan || !c.complete || asked.Complete || asked.Groups {
		return false, nil
	}
	if asked.Line > 0 {
		return true, nil
	}
	planned, err := gather.Planned(repo, before.Commit.ID, c.project.File(asked.Path()), c.project.Owner(), before.Plans.IsState)
	return !planned.NoWork, err
}

// strictFlags returns what a report would flag in the work, if the run refuses that.
func (c *candidate) strictFlags(repo *git.Repo, before *state.State, expectsWork bool) ([]string, error) {
	if !c.Strict {
		return nil, nil
	}
	change := evidence.Work{Checks: c.checkLines(), Dir: c.here}
	if expectsWork {
		change.IsState = before.Plans.IsState
	}
	after, err := commitWithPlans(repo, c.tree, "", "Try the work\n", c.tip)
	if err != nil {
		return nil, err
	}
	flags, err := gather.Between(repo, c.tip, after, change)
	reasons := seq.Map(flags, evidence.Flag.String)
	if len(c.also) > 0 {
		reasons = append(reasons, "it completes "+strings.Join(c.also, ", ")+", unasked")
	}
	return reasons, err
}
