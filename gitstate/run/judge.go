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
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// judge merges the work with the user's branch as it is now, and applies the gate's rules to the result.
func (c *candidate) judge() (err error) {
	if c.isLost {
		return nil
	}
	if c.tip, err = c.branch.Tip(); err != nil {
		return err
	}
	f := &c.facts
	f.Refusal, f.Complete, f.Replaced, f.With, f.Also = nil, false, false, nil, nil
	return c.branch.Read(func(v state.View) error {
		if f.Refusal, err = c.merge(v.Git); err != nil {
			return err
		}
		if f.Refusal != nil {
			return nil
		}
		before, err := c.branch.StateWith(v, c.tip, c.plans.From)
		if err != nil {
			return err
		}
		if c.attempt.wasReworded(before) {
			f.Refusal = &gate.Refusal{Kind: gate.Reworded, Reason: "the task was reworded or renumbered while its agent worked"}
			return nil
		}
		// The plans could be read before the work, so a failure to read them now is the work's fault.
		if err := v.View(func(v state.View) error { return c.reviewPlans(v, before) }); err != nil {
			c.review = review{Plans: gate.Plans{Unreadable: err.Error()}}
		}
		if err := c.readChanges(); err != nil {
			return err
		}
		if !f.Committed && !f.Complete {
			return nil
		}
		change, err := c.describe(v.Git, before)
		if err != nil {
			return err
		}
		f.Refusal = gate.Refuse(change)
		return nil
	})
}

// wasReworded reports whether the step's id now names an open task with a different title than the agent was
// given, as after the user has inserted a new T1 before it. The agent's work must not complete that other task.
func (a *attempt) wasReworded(s *state.State) bool {
	// A carried step may have reworded the task itself, which the user's branch does not show yet.
	if a.record.Title == "" || len(a.carried) > 0 {
		return false
	}
	own, found := s.Plans.Find(a.step.ID)
	return found && !own.Complete && own.Title != a.record.Title
}

// merge merges the work into the user's branch, without moving it, and sets c.tree and c.plans to the result. It
// returns a refusal if they conflict.
func (c *candidate) merge(repo *git.Repo) (_ *gate.Refusal, err error) {
	a := c.attempt
	if c.base, err = c.stack(repo, c.tip, a.carried); err == nil {
		c.tree, err = c.treeOn(repo, c.work, c.base)
	}
	if branch.IsConflict(err) {
		return &gate.Refusal{Kind: gate.BrokenRule, Reason: "it does not merge: " + err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	if c.plans.From, err = c.branch.PlansIn(c.git.Top, c.tip); err != nil {
		return nil, err
	}
	if c.agentsPlans, err = c.branch.PlansIn(a.workspace.Git.Top, c.tip); err != nil {
		return nil, err
	}
	c.plans.To, err = c.branch.MergePlans(a.record.Plans, c.plans.From, c.agentsPlans)
	if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
		reason := fmt.Sprintf("you and the agent have both changed %s; make your copy and the one in %s agree, and the next run goes on",
			strings.Join(conflict.Paths, ", "), a.workspace.Git.Top)
		return &gate.Refusal{Kind: gate.Blocked, Reason: reason}, nil
	}
	return nil, err
}

// reviewPlans finds what the work does to the plans, and ticks the boxes that its trailers call complete.
func (c *candidate) reviewPlans(v state.View, before *state.State) error {
	successes := slices.Concat(seq.Map(c.attempt.carried, carriedStep.Task), c.declared.successes)
	after, err := c.stateAfter(v, before, c.tree, c.plans.To, successes)
	if err != nil {
		return err
	}
	if c.review, err = c.reviewOf(c.attempt.step, before, after); err != nil {
		return err
	}
	draft := v.Git.Draft()
	ticked, err := fold.Ticks(v.Git, draft, after)
	if err != nil {
		return err
	}
	var tracked, untracked []git.Entry
	for _, file := range ticked {
		if inPlans, _ := v.Git.Lookup(c.plans.To, file.Name); inPlans.ID != "" {
			untracked = append(untracked, file)
		} else {
			tracked = append(tracked, file)
		}
	}
	tree, treeErr := draft.Tree(c.tree, tracked)
	plans, plansErr := draft.Tree(c.plans.To, untracked)
	if err := errors.Join(treeErr, plansErr, draft.Store()); err != nil {
		return err
	}
	c.tree = tree
	if len(untracked) > 0 {
		c.plans.To = plans
	}
	return nil
}

// readChanges finds what the work as a whole changes, and whether this attempt got any further than the last.
func (c *candidate) readChanges() (err error) {
	a, f := c.attempt, &c.facts
	if c.changes, err = diff(c.git, c.tip, c.tree, c.plans); err != nil {
		return err
	}
	f.Complete, f.Replaced, f.Person = c.review.complete, c.review.Replaced, c.review.person
	for _, id := range c.review.others {
		if slices.Contains(seq.Map(a.carried, carriedStep.Task), id) {
			f.With = append(f.With, id)
		} else {
			f.Also = append(f.Also, id)
		}
	}
	f.Committed = f.Committed || c.agentsPlans != a.Plans
	if f.Complete || !f.Committed {
		return nil
	}
	// Only the workspace is sure to have the commit that the attempt started from, since "git gc" may prune it in the user's clone.
	own, err := diff(a.workspace.Git, a.Start, cmp.Or(c.work.tip(), a.Start), branch.PlanUpdate{From: a.Plans, To: c.agentsPlans})
	if err != nil {
		return err
	}
	f.Progressed = changesBeyond(own, a.step.State...) || len(f.Also) > 0 || c.review.addsPlans || f.Replaced
	return nil
}

// diff lists the files that differ between two trees, and those that differ between plans.From and plans.To.
func diff(in git.Client, from, to git.ID, plans branch.PlanUpdate) ([]git.EntryDiff, error) {
	tracked, trackedErr := in.DiffTrees(from, to)
	untracked, untrackedErr := in.DiffTrees(plans.From, plans.To)
	return slices.Concat(tracked, untracked), errors.Join(trackedErr, untrackedErr)
}

// describe gathers the facts by which gate.Refuse judges the work, such as its changed files.
func (c *candidate) describe(repo *git.Repo, before *state.State) (change gate.Change, err error) {
	change = gate.Change{Step: c.attempt.step.ID, Plans: c.review.Plans}
	if change.Files, err = c.describeFiles(); err != nil {
		return change, err
	}
	if change.GaveUp, err = c.whyGivenUp(); err != nil {
		return change, err
	}
	if c.leaks.any() {
		// A squash will drop any secret or private file that was committed and then deleted, so search only the
		// final tree.
		left, err := c.leaksInTree(repo, c.tip, c.tree, c.attempt.workspace)
		if err != nil {
			return change, err
		}
		change.Private, change.Secrets = left.files, left.secrets
	}
	if !c.mayLand() || c.review.Unreadable != "" {
		return change, nil
	}
	expectsWork, err := c.expectsWork(repo, before)
	if err != nil {
		return change, err
	}
	if c.Strict {
		change.Flags, err = c.flags(repo, before, expectsWork)
		return change, err
	}
	hasWork := slices.ContainsFunc(c.changes, func(file git.EntryDiff) bool { return !before.Plans.IsState(file.Path) })
	change.IsIdle = expectsWork && !hasWork && c.declared.remarks.NoChange == ""
	return change, nil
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
			IsDangling: change.New.IsSubmodule() && !c.attempt.workspace.CanFollow(change.Path, c.work.tip(), change.New.ID),
		}
	}
	return files, nil
}

// whyGivenUp returns the reason of a failure that the agent has recorded for the step, or "".
// The failure no longer counts if a later commit completes the step in the plans.
func (c *candidate) whyGivenUp() (string, error) {
	if c.declared.failedAt == "" {
		return "", nil
	}
	later, err := c.git.DiffTrees(c.declared.failedAt, c.work.tip())
	if err != nil {
		return "", err
	}
	plans := append([]string{c.branch.Project.Root()}, c.attempt.step.State...)
	if c.facts.Complete && slices.ContainsFunc(later, func(change git.EntryDiff) bool { return isWithin(change.Path, plans) }) {
		return "", nil
	}
	return cmp.Or(c.declared.failure.Why, "the agent gave no reason"), nil
}

// expectsWork reports whether the work completes a plan that should change more than plans and state.
func (c *candidate) expectsWork(repo *git.Repo, before *state.State) (bool, error) {
	asked, isPlan := before.Plans.Find(c.attempt.step.ID)
	if !isPlan || !c.facts.Complete || asked.Complete || asked.Groups {
		return false, nil
	}
	if asked.Line > 0 {
		return true, nil // a box in a list does not say which files it will change
	}
	p := c.branch.Project
	planned, err := gather.Planned(repo, before.Commit.ID, p.File(asked.Path()), p.Owner(), before.Plans.IsState)
	return !planned.NoWork, err
}

// flags returns the warnings that "gsd-state report" would give about the work, for --strict to refuse.
func (c *candidate) flags(repo *git.Repo, before *state.State, expectsWork bool) ([]string, error) {
	change := evidence.Work{Checks: c.checkLines(), Dir: c.branch.Here}
	if expectsWork {
		change.IsState = before.Plans.IsState
	}
	after, err := c.trialCommit(repo)
	if err != nil {
		return nil, err
	}
	flags, err := gather.Between(repo, c.tip, after, change)
	if err != nil {
		return nil, err
	}
	reasons := seq.Map(flags, evidence.Flag.String)
	if len(c.facts.Also) > 0 {
		reasons = append(reasons, "it completes "+strings.Join(c.facts.Also, ", ")+", unasked")
	}
	return reasons, nil
}
