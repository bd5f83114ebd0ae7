package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/internal/notice"
)

func (h Home) spares() worktree.Spares { return worktree.Spares(h.path("spares")) }

// makeSpares copies the user's ignored files, once for the run. Untracked plans
// are saved in their own way.
func (r *run) makeSpares(a *attempt, plans []string) error {
	places := slices.DeleteFunc(slices.Clone(a.Loan.Untouched), func(place string) bool {
		return worktree.IsWithin(place, plans) || worktree.IsWithin(place, []string{r.site.Planning, worktreesDir})
	})
	return r.tree.MakeSpares(r.site.Home.spares(), places)
}

// dropSpares leaves them to the next run if that has an attempt to finish.
func (h Home) dropSpares() {
	if len(h.files("attempts")) == 0 {
		_ = os.RemoveAll(string(h.spares())) // the next run does it too
	}
}

// useSpares sees to the user's ignored files that an agent has changed or deleted.
func (r *run) useSpares(a *attempt) error {
	if !a.isLent() {
		return nil
	}
	dir := r.site.Home.path("kept", a.ID)
	restored, moved, err := r.tree.UseSpares(r.site.Home.spares(), a.Loan, dir)
	if len(restored) > 0 {
		r.note(fmt.Sprintf("%s: the agent deleted the ignored files, of which these are back: %s", a.Step.ID, notice.Abridge(restored, notice.Few)))
	}
	if len(moved) > 0 {
		r.note(fmt.Sprintf("%s: git has no copy of %s, which changed; your version is in %s", a.Step.ID, notice.Abridge(moved, notice.Few), dir))
	}
	return err
}

// ignoredDir holds the files that only a step's own .gitignore hides, while that
// is not checked out.
func (r *run) ignoredDir(step Step, workBranch string) string {
	return filepath.Join(r.site.Top, worktreesDir, slug(step.ID)+"-"+checksum(workBranch)[:6]+"-ignored")
}

// moveExposed takes those files out of sight. A check would see them otherwise,
// and the next step's agent would commit them.
func (r *run) moveExposed(a *attempt, ignored []string) error {
	if len(ignored) == 0 {
		return nil
	}
	if err := r.makeWorktreesDir(); err != nil {
		return err
	}
	dir := r.ignoredDir(a.Step, a.workBranch())
	moved, err := r.treeOf(a).MoveExposed(a.Loan, ignored, dir)
	if moved {
		r.note(fmt.Sprintf("%s: the files that only its own .gitignore hides wait in %s", a.Step.ID, dir))
	} else {
		r.tidyWorktreesDir()
	}
	return err
}

// moveBackIgnored gives them to an attempt that goes on from that work, and
// reports whether there were any.
func (r *run) moveBackIgnored(a *attempt) (found bool, err error) {
	var dirs []string
	if a.Prior != "" || a.Handed != "" {
		dirs = append(dirs, r.ignoredDir(a.Step, a.workBranch()))
	}
	for _, c := range slices.Backward(a.Carried) {
		dirs = append(dirs, r.ignoredDir(c.Step, c.Branch))
	}
	for _, dir := range dirs {
		has, moveErr := r.treeOf(a).MoveBack(dir)
		found, err = found || has, errors.Join(err, moveErr)
	}
	if found {
		r.tidyWorktreesDir()
	}
	return found, err
}
