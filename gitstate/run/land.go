package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
)

// land is the last stage: it moves the user's branch to work that has passed.
func (p *passage) land(ctx context.Context) (err error) {
	a := p.a
	if p.merged == p.base && len(p.review.Untracked) == 0 {
		return nil // someone has put the work there already
	}
	if !a.inOwnCheckout() {
		if err := p.awaitUser(ctx, a.Target); err != nil {
			p.objection = &objection{kind: blocked, reason: err.Error()}
			return nil
		}
	}
	p.branchTurn.Lock()
	defer p.branchTurn.Unlock()
	if now, err := p.userTip(a); err != nil || now != p.base {
		return cmp.Or(err, errMoved)
	}
	if a.Landed, err = p.seal(); err != nil {
		return err
	}
	p.landed = true
	a.Verdict = judge(p.facts)
	if err := p.site.Home.save(a, moving); err != nil {
		return err
	}
	p.watchBranch(p.base)
	if err := p.moveBranch(); err != nil {
		return p.notMoved(err)
	}
	if len(p.checks) > 0 {
		p.notePassed(a.Landed)
	}
	if err := p.goHome(a); err != nil {
		return err
	}
	p.fold(a.Landed)
	return nil
}

func (p *passage) moveBranch() error {
	a := p.a
	switch {
	case !a.inOwnCheckout():
		shared := func(file string) bool {
			return worktree.IsWithin(file, append([]string{p.site.Planning}, a.Step.State...))
		}
		return untilUnlocked(func() error { return p.tree.Advance(p.base, a.Landed, shared, p.project) })
	case a.Target != "":
		return p.tree.MoveBranch(a.Target, p.base, a.Landed, "land "+a.Step.ID)
	}
	return nil
}

// untilUnlocked tries again while a person's git command is in the way.
func untilUnlocked(change func() error) error {
	const tries, pause = 10, 50 * time.Millisecond
	err := change()
	for try := 1; try < tries && err != nil && strings.Contains(err.Error(), "lock"); try++ {
		time.Sleep(pause)
		err = change()
	}
	return err
}

// notMoved finds out why the user's branch did not move.
func (p *passage) notMoved(cause error) error {
	a := p.a
	a.Landed, a.Verdict, p.landed = "", verdict{}, false
	if err := p.site.Home.save(a, judging); err != nil {
		return err
	}
	if now, err := p.userTip(a); err != nil || now != p.base {
		return cmp.Or(err, errMoved)
	}
	if refusal, refused := errors.AsType[*worktree.Refusal](cause); refused {
		p.objection = &objection{kind: blocked, reason: refusal.Reason + "; make room, and the next run lands " + a.workBranch()}
		return nil
	}
	return cause
}

// seal returns the commit that lands: the merged one, with the evidence in its
// message. One that others may know by its name gets a commit on top instead.
func (p *passage) seal() (git.ID, error) {
	commits, _, err := p.tree.Distance(p.base, p.merged)
	if err != nil {
		return "", err
	}
	last, err := p.tree.Commit(p.merged)
	if err != nil {
		return "", err
	}
	published, err := p.tree.IsPublished(p.merged)
	if err != nil {
		return "", err
	}
	// The agent's own merge would hide the rows of what it merged.
	if commits > 0 && !published && (len(last.Parents) == 1 || p.merged != p.a.Tip) {
		if sealed, err := p.tree.Reword(last, gate.Message(last.Message, p.trailers(commits))); err == nil {
			return sealed, nil
		}
	}
	message := gate.Message("chore: land "+p.a.Step.ID, p.trailers(commits+1))
	return p.tree.NewCommit(p.merged, strings.TrimSpace(message), p.merged)
}

func (p *passage) trailers(commits int) (trailers []history.Trailer) {
	a := p.a
	add := func(name, value string) { trailers = append(trailers, history.Trailer{Name: name, Value: value}) }
	// A plan gets its row from the fold. The agent's own does not come through a merge.
	if p.complete && !a.Step.IsPlan && (p.own.Outcome != history.Success || p.merged != a.Tip) {
		add(history.OutcomeTrailer, string(history.Success))
		add(history.TaskTrailer, a.Step.ID)
		if p.site.Trailer != "" {
			add(history.WorkstreamTrailer, p.site.Trailer)
		}
	}
	evidence := history.Landing{Step: a.Step.ID, Carried: p.with, Commits: commits, Dir: p.site.Here, Agent: a.Agent, CostUSD: p.landingCost(a)}
	for _, c := range p.checks {
		evidence.Checks = append(evidence.Checks, c.command)
	}
	trailers = append(trailers, evidence.Trailers()...)
	add(AttemptTrailer, a.ID)
	return trailers
}

// fold does the hooks' work for a landing that is still HEAD. The next commit
// catches up after a failure. The caller has the branchTurn.
func (r *run) fold(landed git.ID) {
	if head, _ := r.tree.Head(); head != landed {
		return
	}
	if err := r.project.Fold(); err != nil {
		r.note("the state was not updated: " + err.Error())
	}
	r.lastOwn = landed
}

// userPatience is how long a run waits for a person's merge or rebase.
const userPatience = 5 * time.Minute

// awaitUser returns once the user's checkout is on their branch and at rest.
func (r *run) awaitUser(ctx context.Context, target string) error {
	for deadline := time.Now().Add(userPatience); r.tree.IsBusy(); time.Sleep(pollEvery) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return errBusy
		}
	}
	if r.tree.Branch() != target {
		return fmt.Errorf("the work is for %s; switch back to that, and run again", cmp.Or(target, "a detached HEAD"))
	}
	return nil
}

var errBusy = errors.New("git is in the middle of a merge, a rebase or the like; see `git status`, and finish or abort it")
