package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
)

// collect finds a step's work in its workspace, wherever the agent left it, and
// copies its objects to the user's clone.
func (r *run) collect(rec *stepRecord, w *workspace.Workspace) (work, error) {
	tip, err := r.tip()
	if err != nil {
		return work{}, err
	}
	known := append(slices.Clone(rec.Bases), tip)
	head, err := headOf(w)
	if err != nil {
		return work{}, err
	}
	commits, bases, err := listWork(w.Git, head, known)
	if err != nil {
		return work{}, fmt.Errorf("cannot read the commits in %s: %w", w.Git.Top, err)
	}
	if len(commits) == 0 {
		commits, bases, err = workOnBranches(w, rec, known)
	}
	if err != nil {
		return work{}, fmt.Errorf("cannot read the branches in %s: %w", w.Git.Top, err)
	}
	if len(commits) == 0 {
		return work{}, nil
	}
	if err := w.Export(commits[len(commits)-1], tip); err != nil {
		return work{}, err
	}
	return r.readWork(commits, bases)
}

// headOf returns a workspace's commit. In a rebase that has stopped it is that of
// the branch, of which HEAD has only a part.
func headOf(w *workspace.Workspace) (git.ID, error) {
	checkout, err := w.Git.Checkout()
	if err != nil {
		return "", err
	}
	if checkout.Busy && checkout.Branch != "" {
		return w.Git.BranchTip(checkout.Branch)
	}
	return checkout.Head, nil
}

// workOnBranches is listWork for the newest branch that has any, but for those
// of earlier work that the run has put there.
func workOnBranches(w *workspace.Workspace, rec *stepRecord, known []git.ID) (commits, bases []git.ID, err error) {
	out, err := w.Git.Run("for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
	if err != nil {
		return nil, nil, err
	}
	for line := range strings.Lines(out) {
		tip, branch, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasPrefix(branch, rec.Prefix) && branch != rec.workBranch() {
			continue
		}
		commits, bases, err = listWork(w.Git, git.ID(tip), known)
		if err != nil {
			return nil, nil, err
		}
		if len(commits) > 0 {
			return commits, bases, nil
		}
	}
	return nil, nil, nil
}

// workOnBranch reads the step's work branch, for a step that has no workspace.
func (r *run) workOnBranch(rec *stepRecord, tip git.ID, carriedSteps []carried) (work, error) {
	known := append(slices.Clone(rec.Bases), tip)
	for _, step := range carriedSteps {
		known = append(known, step.work.tip())
	}
	commits, bases, err := listWork(r.git, rec.Published, known)
	if err != nil {
		return work{}, fmt.Errorf("cannot read %s: %w", rec.workBranch(), err)
	}
	return r.readWork(commits, bases)
}
