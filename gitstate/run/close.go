package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// close leaves of an attempt only its rows, and the branches with work that has
// not landed. It can be done twice.
func (r *run) close(ctx context.Context, a *attempt) error {
	if err := r.leave(a); err != nil {
		return err
	}
	if err := r.restorePlans(a); err != nil {
		return err
	}
	if err := r.record(ctx, a); err != nil {
		return err
	}
	if a.Step.ID == "" {
		return nil
	}
	return atOnce(func() error { return r.dropBranches(a) }, func() error { return r.updateBoard(a) })
}

func (r *run) updateBoard(a *attempt) error {
	if err := r.project.CloseItems(a.landedSteps()); err != nil {
		r.note("the board was not updated: " + err.Error())
	}
	if !a.hasClaim() {
		return nil
	}
	return r.project.Release(a.Step, a.Agent)
}

func (r *run) leave(a *attempt) error {
	if a.inOwnCheckout() {
		return r.goHome(a)
	}
	if err := r.unlink(a); err != nil {
		return err
	}
	return r.removeWorktree(a)
}

// unlink takes a worktree back to where it began if the work has links, so that
// the repositories behind them are seen to before it is removed.
func (r *run) unlink(a *attempt) error {
	if a.Tip == "" || a.Verdict.Landed || !r.hasPlace(a) {
		return nil
	}
	changes, err := r.tree.Diff(a.Base, a.Tip)
	if err != nil || !slices.ContainsFunc(changes, func(c worktree.Change) bool { return c.New.IsLink() }) {
		return err
	}
	return r.moveTo(a, worktree.Position{Commit: a.Base})
}

// restorePlans takes back what work that has not landed did to untracked plans.
func (r *run) restorePlans(a *attempt) error {
	if a.Plans == "" || a.Verdict.Landed || a.Stage == opening {
		return nil
	}
	aside := r.logName(a) + ".plans"
	changed, err := r.project.RestorePlans(a.Plans, aside)
	if changed {
		r.note(fmt.Sprintf("%s: git does not track the plans, so the attempt's changes to them are set aside in %s", a.Step.ID, aside))
	}
	if err != nil || a.Stage != closing {
		return err
	}
	a.Plans = "" // the rows are about to change STATE.md
	return r.site.Home.save(a, closing)
}

// record gives the user's branch the attempt's rows. The agent's own are copied
// with their times, so that they stay one row if its branch lands later.
func (r *run) record(ctx context.Context, a *attempt) error {
	if len(a.Verdict.Rows) == 0 {
		return nil
	}
	if err := r.awaitUser(ctx, a.Target); err != nil {
		r.note(fmt.Sprintf("%s: its outcome has no row: %v", a.Step.ID, err))
		return nil
	}
	r.branchTurn.Lock()
	defer r.branchTurn.Unlock()
	for i, row := range a.Verdict.Rows {
		row.Task, row.Attempt = a.Step.ID, a.ID
		if i > 0 || a.Verdict.Landed {
			row.Attempt += fmt.Sprintf(".%d", i+1)
		}
		if a.recovered {
			if done, err := r.isRecorded(a, row.Attempt); err != nil {
				return err
			} else if done {
				continue
			}
		}
		if err := untilUnlocked(func() error { return r.project.Record(row) }); err != nil {
			return err
		}
	}
	return nil
}

// isRecorded reports whether the user's branch has the commit with a value of AttemptTrailer.
func (r *run) isRecorded(a *attempt, value string) (bool, error) {
	tip, err := r.userTip(a)
	if err != nil {
		return false, err
	}
	commits, err := r.tree.Commits(tip, a.Base)
	return slices.ContainsFunc(commits, func(c *git.Commit) bool {
		return strings.Contains(c.Message, AttemptTrailer+": "+value+"\n")
	}), err
}

// dropBranches deletes those whose work has landed, or that have none.
func (r *run) dropBranches(a *attempt) error {
	tip, err := r.tree.Tip(a.workBranch())
	switch {
	case err != nil || tip == "":
		return err
	case a.Verdict.Landed && tip == a.Tip:
		for _, c := range a.Carried {
			if merged, err := r.tree.Holds(c.Tip, tip); err != nil {
				return err
			} else if !merged {
				continue
			}
			if err := r.tree.DeleteBranch(c.Branch); err != nil {
				return err
			}
		}
		return r.tree.DeleteBranch(a.workBranch())
	case a.Verdict.Outcome == runlog.Carried:
		return nil
	case tip == a.Start && a.Prior != "" && a.Verdict.Outcome != runlog.Success:
		return r.tree.SetBranch(a.workBranch(), a.Prior) // or each try would add a merge
	}
	if useless, err := r.holdsNothing(a, tip); !useless || err != nil {
		return err
	}
	return r.tree.DeleteBranch(a.workBranch())
}

// holdsNothing reports whether the step's branch has only what is elsewhere too:
// the user's commits, and outcomes that they have been given.
func (r *run) holdsNothing(a *attempt, tip git.ID) (bool, error) {
	if a.Verdict.Complete && a.Verdict.Outcome != runlog.Success {
		return false, nil
	}
	user, err := r.userTip(a)
	if err != nil {
		return false, err
	}
	if a.Prior == "" && tip == a.Start {
		_, stays, err := r.tree.Distance(a.Base, user) // unless someone has reset the user's branch
		return stays, err
	}
	commits, err := r.tree.Commits(tip, user)
	if err != nil || len(commits) > len(a.Verdict.Rows) {
		return false, err
	}
	for _, commit := range commits {
		if len(commit.Parents) != 1 {
			return false, nil
		}
		if same, err := r.tree.SameFiles(commit.ID, commit.Parents[0]); !same || err != nil {
			return false, err
		}
	}
	return true, nil
}
