package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/internal/ospath"
)

// hasPlace reports whether the attempt's working tree is still one. Without its
// .git file, git would take a worktree for a part of the user's checkout.
func (r *run) hasPlace(a *attempt) bool {
	return a.inOwnCheckout() || ospath.Exists(filepath.Join(a.Worktree, ".git"))
}

// unlock frees an attempt's place of the locks of programs that ended at a time.
func (r *run) unlock(a *attempt, ended time.Time) {
	if a.isLent() || !a.inOwnCheckout() && r.hasPlace(a) {
		r.treeOf(a).Unlock(a.workBranch(), ended)
	}
}

// moveTo takes an attempt's place to another commit once the agent's work has
// been collected. What a check or a person has changed since then stays, and is
// kept on a branch if it is in the way.
func (r *run) moveTo(a *attempt, to worktree.Position) error {
	tree := r.treeOf(a)
	head, err := tree.Head()
	if err != nil {
		return err
	}
	if same, err := tree.SameFiles(head, to.Commit); err != nil {
		return err
	} else if same && !a.Loan.HasEdits() && !a.recovered {
		return tree.Point(to)
	}
	survey, err := tree.Survey(a.Loan)
	if err != nil {
		return err
	}
	// Nobody else works in a worktree, and a check can make its files again.
	if !a.inOwnCheckout() {
		return r.switchTo(a, survey, to, nil)
	}
	var cutOff []git.ID
	if a.recovered {
		cutOff = []git.ID{a.Base, a.Start, a.Tip, a.Merged, a.Landed}
	}
	stay, conflicts, err := tree.Carry(a.Loan, survey, to.Commit, cutOff)
	if err != nil {
		return err
	}
	if err := r.rescueChanges(a, head, conflicts, "changes to "+strings.Join(worktree.Paths(conflicts), ", ")+" that were made after the agent's"); err != nil {
		return err
	}
	return r.switchTo(a, survey, to, stay)
}

// switchTo is Switch for the repositories within the place too.
func (r *run) switchTo(a *attempt, from worktree.Survey, to worktree.Position, extra []worktree.Change) error {
	tree := r.treeOf(a)
	changes, err := tree.Diff(from.Head, to.Commit)
	if err != nil {
		return err
	}
	// After a crash, all that is in a checkout on the user's branch counts as theirs.
	if len(changes) > 0 && a.Target != "" && to.Branch != a.Target && tree.Branch() == a.Target {
		if err := tree.Detach(from.Head); err != nil {
			return err
		}
	}
	var ignored []string
	if worktree.ChangesIgnoring(changes) || worktree.ChangesIgnoring(from.Loose) {
		if ignored, err = tree.NewlyIgnored(a.Loan); err != nil {
			return err
		}
	}
	if err := tree.Switch(a.Loan, from, to, extra); err != nil {
		return err
	}
	if err := r.moveExposed(a, ignored); err != nil {
		return err
	}
	paths := slices.Clone(from.Repositories)
	for _, c := range changes {
		if (c.Old.IsLink() || c.New.IsLink()) && !worktree.IsWithin(c.Path, a.Loan.Untouched) && !slices.Contains(paths, c.Path) {
			paths = append(paths, c.Path)
		}
	}
	for _, path := range paths {
		err = errors.Join(err, r.settleRepository(a, path))
	}
	return err
}

// settleRepository puts a submodule at the commit that HEAD records, and takes
// a repository that HEAD knows nothing of out of sight. No branch of ours can
// hold what is in either.
func (r *run) settleRepository(a *attempt, path string) error {
	tree := r.treeOf(a)
	linked, err := tree.Linked(path)
	if err != nil || !tree.HasRepository(path) {
		return err
	}
	if linked != "" {
		branch := BranchPrefix + a.ID + "/" + string(a.Stage)
		kept, err := tree.ResetSubmodule(path, linked, branch)
		if kept {
			a.Keep = true
			r.note(fmt.Sprintf("%s: the branch %s of %s keeps what the agent left there", a.Step.ID, branch, filepath.Join(tree.Top, path)))
		}
		return err
	}
	if err := r.makeWorktreesDir(); err != nil {
		return err
	}
	aside := filepath.Join(r.worktreeFor(a)+"-kept", path)
	moved, err := tree.MoveRepository(path, aside)
	if moved && err == nil {
		r.note(fmt.Sprintf("%s: the repository %s that the agent made is now %s", a.Step.ID, path, aside))
	}
	a.Keep = a.Keep || !moved
	return err
}

// goHome gives the user their checkout back.
func (r *run) goHome(a *attempt) error {
	if !a.isLent() {
		return nil
	}
	tip, err := r.userTip(a)
	if err != nil {
		return err
	}
	home := worktree.Position{Branch: a.Target, Commit: tip}
	if now, err := r.tree.Position(); err != nil {
		return err
	} else if now != home {
		if err := r.moveTo(a, home); err != nil {
			return err
		}
	}
	loan, edits := a.Loan, a.Edits
	a.Loan, a.Edits = worktree.Loan{}, ""
	if edits == "" {
		return nil
	}
	conflicts, err := r.tree.Conflicts(loan, tip)
	if err != nil {
		return err
	}
	if len(conflicts) == 0 {
		return r.tree.DeleteBranch(edits)
	}
	r.note(fmt.Sprintf("%s: the work changed %s, which you had edited; the branch %s keeps your version", a.Step.ID, strings.Join(conflicts, ", "), edits))
	copied, err := r.tree.Copy(loan) // the agent may have deleted the first
	if err != nil {
		return err
	}
	return r.tree.SetBranch(edits, copied)
}

// removeWorktree keeps one in which another repository holds work.
func (r *run) removeWorktree(a *attempt) error {
	r.worktreeTurn.Lock()
	defer r.worktreeTurn.Unlock()
	tree := r.treeOf(a)
	switch {
	case !r.hasPlace(a) && ospath.Exists(a.Worktree) && a.Stage != opening:
		r.note(fmt.Sprintf("%s: %s is kept, since it is no longer a worktree", a.Step.ID, a.Worktree))
		_ = r.tree.Prune() // git does that itself in time
	case r.hasPlace(a) && a.Stage != opening && (a.Keep || tree.HasOwnSubmoduleCommits()):
		r.note(fmt.Sprintf("%s: %s is kept, since a submodule or another repository in it has the only copy of some work; push or copy that before you remove it", a.Step.ID, a.Worktree))
		head, err := tree.Head()
		if err != nil {
			return err
		}
		return tree.Detach(head)
	default:
		if err := r.tree.Remove(a.Worktree); err != nil && r.hasPlace(a) {
			return err
		}
	}
	r.tidyWorktreesDir()
	return nil
}

// tidyWorktreesDir removes that directory if nothing is left in it.
func (r *run) tidyWorktreesDir() {
	dir := filepath.Join(r.site.Top, worktreesDir)
	if entries, _ := os.ReadDir(dir); len(entries) == 1 && entries[0].Name() == ".gitignore" && isDir(dir) {
		_ = os.RemoveAll(dir) // git ignores it if it stays
	}
}
