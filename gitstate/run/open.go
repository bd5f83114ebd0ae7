package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// worktreesDir is in the working tree, which ignores it. In the git directory,
// agents would refuse to edit and tools to look.
const worktreesDir = ".gsd-worktrees"

func (r *run) worktreeFor(a *attempt) string {
	return filepath.Join(r.site.Top, worktreesDir, slug(cmp.Or(a.Step.ID, "branch"))+"-"+checksum(a.ID)[:6])
}

// open gives an attempt its place, on the step's branch.
func (r *run) open(ctx context.Context, a *attempt) error {
	if err := r.takeStock(ctx, a); err != nil {
		return err
	}
	if a.inOwnCheckout() {
		if err := r.borrowCheckout(a); err != nil {
			return err
		}
	}
	if err := r.chooseStart(a); err != nil {
		return err
	}
	if err := r.site.Home.save(a, opening); err != nil {
		return err
	}
	at := worktree.Position{Branch: a.workBranch(), Commit: a.Start}
	if !a.inOwnCheckout() {
		return r.openWorktree(ctx, a, at)
	}
	if err := r.copyEdits(a); err != nil {
		return err
	}
	r.hasLent = true
	if err := r.tree.SetBranch(at.Branch, at.Commit); err != nil {
		return err
	}
	files, err := r.tree.Unchanged(a.Loan)
	if err != nil {
		return err
	}
	return r.switchTo(a, files, at, nil)
}

// takeStock notes where the branches are.
func (r *run) takeStock(ctx context.Context, a *attempt) (err error) {
	if err := r.awaitUser(ctx, a.Target); err != nil {
		return err
	}
	r.branchTurn.Lock()
	defer r.branchTurn.Unlock()
	if a.Tips, err = r.tree.Tips(""); err != nil {
		return err
	}
	a.Base = a.Tips[a.Target]
	if a.Target == "" {
		a.Base, err = r.tree.Head()
	}
	a.Prior = a.Tips[a.workBranch()]
	return err
}

// borrowCheckout notes all of the user's that the agent could spoil.
func (r *run) borrowCheckout(a *attempt) (err error) {
	var untracked []string
	if a.Plans, untracked, err = r.project.SavePlans(); err != nil {
		return err
	}
	if a.Stashes, err = r.tree.Stashes(); err != nil {
		return err
	}
	if a.Loan, err = r.tree.Borrow(append(untracked, worktreesDir)); err != nil {
		return err
	}
	a.Base = a.Loan.Base // a person may just have committed
	if r.hasLent {
		return nil
	}
	return r.makeSpares(a, untracked)
}

// copyEdits keeps the user's edits on a branch while the checkout is lent.
func (r *run) copyEdits(a *attempt) error {
	if !a.Loan.HasEdits() {
		return nil
	}
	edits, err := r.tree.Copy(a.Loan)
	if err != nil {
		return err
	}
	if a.Stage == opening && !r.hasLent {
		if err := r.vetEdits(a, edits); err != nil {
			return err
		}
	}
	if _, a.Edits, err = r.numbered(a, editsName); err != nil {
		return err
	}
	if err := r.site.Home.save(a, a.Stage); err != nil {
		return err
	}
	return r.tree.SetBranch(a.Edits, edits)
}

// vetEdits refuses the user's edits to the plans if the gate would. An agent that
// ticks a box commits the whole list, so each step would be blamed for them.
func (r *run) vetEdits(a *attempt, edits git.ID) error {
	if len(r.Checks) > 0 && changesCode(a.Loan.Edited, a.Step.State...) {
		r.note("the agent and the checks see your uncommitted edits; --worktree leaves them out")
	}
	if a.Plans != "" {
		return nil
	}
	review, _ := r.project.Review(Step{}, a.Base, edits) // the gate reports plans that cannot be read
	if reason := gate.Refusal(gate.Change{Plans: review.Plans}); reason != "" {
		return fmt.Errorf("no agent may commit your edit to the plans, since %s; commit or stash it first", reason)
	}
	return nil
}

// chooseStart goes on from the step's earlier work. If that conflicts with the
// user's, it is set aside and the attempt starts afresh.
func (r *run) chooseStart(a *attempt) error {
	err := r.refuseStalePrior(a)
	if err == nil {
		a.Start, err = r.join(a, a.Prior)
	}
	if _, refused := errors.AsType[*worktree.Refusal](err); !refused || a.Prior == "" {
		return err
	}
	if _, err := r.keep(a, failedName, a.Prior); err != nil {
		return err
	}
	if err := r.tree.DeleteBranch(a.workBranch()); err != nil {
		return err
	}
	a.Prior = ""
	return r.chooseStart(a)
}

// join merges the carried steps and the user's branch into earlier work, if
// there is any. The user's comes last, so that all this lands by a merge of its
// own unless that branch has stood still.
func (r *run) join(a *attempt, work git.ID) (_ git.ID, err error) {
	merge := func(name string, tip git.ID) {
		if work == "" {
			work = tip
		} else if err == nil {
			work, err = r.tree.Merge(work, tip, "Merge branch '"+name+"' into "+a.workBranch())
		}
	}
	for _, c := range a.Carried {
		merge(c.Branch, c.Tip)
	}
	merge(cmp.Or(a.Target, "HEAD"), a.Base)
	if err != nil || a.Prior == "" {
		return work, err
	}
	if conflicts, err := r.tree.Conflicts(a.Loan, work); err != nil || len(conflicts) > 0 {
		return "", cmp.Or[error](err, &worktree.Refusal{Reason: "conflict with uncommitted edits"})
	}
	return work, nil
}

// openWorktree makes the worktree and runs --setup there. A setup that fails is
// no fault of the step's, and ends the run.
func (r *run) openWorktree(ctx context.Context, a *attempt, at worktree.Position) error {
	if err := r.addWorktree(a, at); err != nil || r.Setup == "" {
		a.Loan = worktree.Loan{Base: at.Commit}
		return err
	}
	setup, log := check{r.Setup, r.site.Here}, r.logName(a)+".setup.log"
	result, err := r.shell(ctx, a, runlog.Setup, setup, log)
	if err != nil || ctx.Err() != nil {
		return err
	}
	if result.Cut != nil || !result.OK {
		return fmt.Errorf("the setup %s failed (%s); see %s", setup, ending(result), log)
	}
	a.Loan, err = r.treeOf(a).Borrow(nil)
	return err
}

func (r *run) addWorktree(a *attempt, at worktree.Position) error {
	r.worktreeTurn.Lock()
	defer r.worktreeTurn.Unlock()
	if err := r.makeWorktreesDir(); err != nil {
		return err
	}
	return r.tree.Add(a.Worktree, at)
}

func (r *run) makeWorktreesDir() error {
	dir := filepath.Join(r.site.Top, worktreesDir)
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is in the way of the worktrees; rename it", dir)
	}
	return r.project.Edit(worktreesDir+"/.gitignore", func([]byte) ([]byte, error) { return []byte("*\n"), nil })
}

// handOn makes what the last agent left uncommitted so again. If that no longer
// applies it stays on its branch, which the prompt names.
func (r *run) handOn(a *attempt) error {
	name, _, err := r.numbered(a, uncommittedName)
	if name == "" || err != nil {
		return err
	}
	tree := r.treeOf(a)
	survey, err := tree.Survey(a.Loan)
	if err != nil {
		return err
	}
	changes, base, err := tree.Shelved(a.Tips[name])
	if err != nil {
		return err
	}
	changes, conflicts, err := tree.Replay(changes, base, survey.Files)
	if len(conflicts) > 0 || err != nil {
		return err
	}
	at := worktree.Position{Branch: a.workBranch(), Commit: survey.Head}
	a.Handed = name
	if err := r.site.Home.save(a, a.Stage); err != nil {
		return err
	}
	return tree.Switch(a.Loan, survey, at, append(survey.Loose, changes...))
}
