package gitstate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	runner "github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// A LiveRun is one that is under way.
type LiveRun = runlog.Live

// A LiveAttempt is one that a LiveRun has in hand.
type LiveAttempt = runlog.LiveAttempt

// StopRun has the run in this working tree end: after the attempts in hand, or
// now. It does not wait for that.
func (r *Repo) StopRun(now bool) error {
	if now {
		return runner.HomeOf(r.git).Send(runner.Command{Kind: runner.StopNow})
	}
	return runner.HomeOf(r.git).Send(runner.Command{Kind: runner.Stop})
}

// StopStep has that run pass over a step, and end its attempt at it if there is
// one. It returns the step's full id.
func (r *Repo) StopStep(task string) (step string, err error) {
	home := runner.HomeOf(r.git)
	live := home.Live()
	if live == nil {
		return "", runner.ErrNoRun
	}
	defer r.viewUsersBranch()()
	s, err := r.state("")
	if err != nil {
		return "", err
	}
	if step, err = findStep(s, task, each(live.Attempts, func(a LiveAttempt) string { return a.Task })); err != nil {
		return "", err
	}
	return step, home.Send(runner.Command{Kind: runner.PassOver, Task: step})
}

// viewUsersBranch has the Repo take the user's branch for HEAD while a run has
// their checkout, whose commits may never land. The run's agents see their own.
// It returns the function that ends this.
func (r *Repo) viewUsersBranch() (end func()) {
	earlier := r.usersTip
	if !project.IsAttempt(r.git) {
		_, r.usersTip = runner.Lender(r.git)
	}
	return func() { r.usersTip = earlier }
}

// takeUp tells a live run that a step has been answered. One that has just ended
// leaves that to the next.
func (r *Repo) takeUp(step string) error {
	if err := runner.HomeOf(r.git).Send(runner.Command{Kind: runner.TakeUp, Task: step}); !errors.Is(err, runner.ErrNoRun) {
		return err
	}
	return nil
}

// branchOfRun returns the user's branch if a run may take HEAD off it at any
// moment, or has. It returns "" if it is safe to commit at HEAD.
func (r *Repo) branchOfRun() (string, error) {
	if project.IsAttempt(r.git) {
		return "", nil
	}
	checkedOut := r.git.Branch()
	switch branch, tip := runner.Lender(r.git); {
	case tip != "" && branch == "":
		return "", errors.New("a run has taken the checkout from a detached HEAD, so there is no branch to commit to; let it end first")
	case tip != "":
		return branch, nil
	case runner.HomeOf(r.git).Live() != nil:
		return checkedOut, nil
	}
	return "", nil
}

// commitOn adds a commit with no change to a branch, checked out or not. Its row
// reaches STATE.md with the run's next commit.
func (r *Repo) commitOn(branch, message string, trailers []git.Trailer) (final string, err error) {
	const tries = 5 // the run may move the branch meanwhile
	message += "\n\n" + strings.Join(each(trailers, func(t git.Trailer) string { return t.Name + ": " + t.Value }), "\n")
	tree := worktree.Tree{Top: r.git.Top}
	for range tries {
		tip, tipErr := tree.Tip(branch)
		commit, commitErr := tree.NewCommit(tip, message, tip)
		if err = cmp.Or(tipErr, commitErr); err != nil {
			break
		}
		if err = tree.MoveBranch(branch, tip, commit, "record a note"); err == nil {
			return string(commit), nil
		}
	}
	return "", fmt.Errorf("cannot commit to %s: %w", branch, err)
}

// isInAttempt reports whether HEAD has just been committed for a run's attempt,
// and warns a person who may not have meant that.
func (r *Repo) isInAttempt() bool {
	if project.IsAttempt(r.git) {
		return true
	}
	// In a reftable the refs came with HEAD, while its branch costs a process.
	if steps, err := r.git.Refs("refs/heads/"+runner.BranchPrefix, nil); err == nil && len(steps) == 0 {
		return false
	}
	branch := r.git.Branch()
	if !runner.IsStepBranch(branch) {
		return false
	}
	r.notify(notice.Warn("this commit is on " + branch + ", a step's branch of `gsd-state run`; it reaches your own branch only with that step's work\n" +
		"hint: to commit beside a run, start that with --worktree"))
	return true
}
