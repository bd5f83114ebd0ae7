package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// version1 is an attempt as commit 33d6558 saved it. Its stage shows in which
// fields are empty, and without --jobs it worked on the user's branch.
type version1 struct {
	ID     string
	Number int
	Step   struct {
		Step
		Phase string
	}
	Agent                      string
	Began                      time.Time
	Base, Start, Tip           git.ID
	Log, CheckLog, Output      string
	Worktree, Target, Branches string
	Keep                       bool
	Verdict                    *struct {
		Outcome        runlog.Kind
		Reason, Person string
		Row            Row
		Recorded, Undo bool
	}
}

func parseVersion1(data []byte) (*attempt, error) {
	var old version1
	if err := json.Unmarshal(data, &old); err != nil {
		return nil, err
	}
	a := &attempt{
		ID: old.ID, Number: old.Number, Step: old.Step.Step, Agent: old.Agent, Began: old.Began, Base: old.Base, Start: old.Start,
		Log: old.Log, CheckLog: old.CheckLog, Worktree: old.Worktree, Target: old.Target, Branches: old.Branches, Keep: old.Keep, Tip: old.Tip,
	}
	a.Step.List = old.Step.Phase
	switch {
	case old.Worktree == "":
		a.Stage = unguarded
	case old.Start == "":
		a.Stage = opening
	case old.Verdict != nil:
		v := old.Verdict
		a.Stage, a.Verdict = closing, verdict{Outcome: v.Outcome, Reason: v.Reason, Person: v.Person, Output: old.Output, Complete: old.Tip != ""}
		if v.Row.Outcome != "" {
			a.Verdict.Rows = []Row{v.Row}
		}
	default:
		a.Stage = working // collecting also ends a merge that was under way
	}
	if old.Worktree != "" {
		a.Loan.Base = a.Start
	}
	return a, nil
}

// recoverUnguarded finishes an attempt whose commits are on the user's branch
// already. If they complete the step and fail the checks, a new commit takes
// them off that, and they wait on the step's branch like any refused work.
func (r *run) recoverUnguarded(ctx context.Context, a *attempt) error {
	a.Target = r.tree.Branch()
	a.Branches = r.branchPrefix(a.Target, a.Step)
	head, err := r.tree.Head()
	if err != nil {
		return err
	}
	if here, err := r.tree.Holds(a.Start, head); err != nil {
		return err
	} else if !here || a.Start == "" {
		return r.site.Home.forget(a)
	}
	if r.tree.IsBusy() {
		return errBusy
	}
	review, err := r.project.Review(a.Step, a.Start, head)
	if err != nil {
		return err
	}
	changes, err := r.tree.Diff(a.Start, head)
	if err != nil {
		return err
	}
	f := facts{Exit: Exit{Cut: killed}, complete: review.Complete, worked: head != a.Start, progressed: changesCode(changes, a.Step.State...)}
	if f.complete {
		if f.objection, err = r.runChecks(ctx, a, r.checksWith(review.Checks)); err != nil {
			return err
		}
	}
	a.Verdict = judge(f)
	switch {
	case f.objection != nil && f.objection.kind == unchecked:
		return nil // the next run tries again
	case f.objection != nil && r.isUntracked(review.Summary, head):
		if err := r.reject(review.Summary); err != nil {
			return err
		}
	case f.objection != nil:
		if err := r.takeOff(a, head); err != nil {
			return err
		}
	}
	result, err := r.finishAs(ctx, a)
	remember(r.last, result.event)
	return err
}

func (r *run) isUntracked(file string, head git.ID) bool {
	if file == "" {
		return false
	}
	content, err := r.tree.Content(head, file)
	return content == nil && err == nil
}

// reject renames a summary that git does not track, as version 1 would have.
// Nothing tells which commits were its agent's, so those stay.
func (r *run) reject(summary string) error {
	return r.project.Edit(summary, func(content []byte) ([]byte, error) {
		return nil, r.project.Edit(summary+".rejected", func([]byte) ([]byte, error) { return content, nil })
	})
}

// takeOff reverts the commits up to the one that completed the step. Later ones
// may be a person's. The commit is the attempt's row too.
func (r *run) takeOff(a *attempt, head git.ID) error {
	byHand := fmt.Errorf("%s still counts as complete, though %s; reopen it by hand", a.Step.ID, a.Verdict.Reason)
	last, err := r.completingCommit(a, head)
	if err != nil || last == "" {
		return cmp.Or(err, byHand)
	}
	undo, err := r.tree.Diff(last, a.Start)
	if err != nil {
		return err
	}
	// STATE.md and the archive keep their rows.
	undo = slices.DeleteFunc(undo, func(c worktree.Change) bool { return slices.Contains(r.site.Rows, c.Path) })
	if undo, _, err = r.tree.Replay(undo, last, head); err != nil {
		return err
	}
	files, err := r.tree.Apply(head, undo)
	if err != nil {
		return err
	}
	message := fmt.Sprintf("%s%s\n\n%s: %s\n%s: %[2]s: %[6]s\n%s: %s", history.TakeBackSubject, a.Step.ID,
		history.OutcomeTrailer, history.Failure, history.TaskTrailer, a.Verdict.Reason, AttemptTrailer, a.ID)
	reverted, err := r.tree.NewCommit(files, message, head)
	if err != nil {
		return err
	}
	if review, err := r.project.Review(a.Step, a.Start, reverted); err != nil || review.Complete {
		return cmp.Or(err, byHand)
	}
	if err := r.tree.Advance(head, reverted, func(string) bool { return true }, r.project); err != nil {
		return fmt.Errorf("cannot take back %s: %w", a.Step.ID, err)
	}
	r.fold(reverted)
	return r.reapply(a, undo)
}

func (r *run) completingCommit(a *attempt, head git.ID) (git.ID, error) {
	commits, err := r.tree.Commits(head, a.Start)
	if err != nil {
		return "", err
	}
	for _, commit := range slices.Backward(commits) {
		if review, err := r.project.Review(a.Step, a.Start, commit.ID); err != nil || review.Complete {
			return commit.ID, err
		}
	}
	return "", nil
}

// reapply puts the work that was reverted on the step's branch.
func (r *run) reapply(a *attempt, undo []worktree.Change) error {
	head, err := r.tree.Head()
	if err != nil || len(undo) == 0 {
		return err
	}
	for i, c := range undo {
		undo[i].Old, undo[i].New = c.New, c.Old
	}
	files, err := r.tree.Apply(head, undo)
	if err != nil {
		return err
	}
	work, err := r.tree.NewCommit(files, "Bring back the work on "+a.Step.ID, head)
	if err != nil {
		return err
	}
	if r.tree.MoveBranch(a.workBranch(), "", work, "keep refused work") == nil {
		return nil
	}
	_, err = r.keep(a, failedName, work) // the step has other work already
	return err
}
