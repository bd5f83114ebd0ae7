package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/project"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// TaskVariable names the step in the environment of an agent and its checks.
const TaskVariable = "GSD_TASK"

func (a *attempt) event(kind runlog.Kind, message string) runlog.Event {
	return runlog.Event{Kind: kind, Task: a.Step.ID, Title: a.Step.Title, Attempt: a.Number, Agent: a.Agent, Message: message}
}

func (a *attempt) inOwnCheckout() bool { return a.Worktree == "" }

// isLent reports whether the attempt has the user's checkout, and has yet to give it back.
func (a *attempt) isLent() bool { return a.inOwnCheckout() && a.Loan.Base != "" }

func (a *attempt) hasClaim() bool { return !a.inOwnCheckout() && a.Step.IsPlan }

func (r *run) treeOf(a *attempt) worktree.Tree { return r.tree.At(cmp.Or(a.Worktree, r.site.Top)) }

// logName is the start of the names of an attempt's logs.
func (r *run) logName(a *attempt) string {
	name := fmt.Sprintf("%s.%d", slug(cmp.Or(a.Step.ID, "branch")), a.Number)
	if a.recovered {
		name += ".recovered"
	}
	return filepath.Join(r.journal.Dir, name)
}

func (r *run) environment(a *attempt) []string {
	env := []string{
		TaskVariable + "=" + a.Step.ID, board.AgentVariable + "=" + a.Agent, "GSD_ATTEMPT=" + strconv.Itoa(a.Number),
		project.RunVariable + "=" + r.treeOf(a).Top,
	}
	if r.site.Workstream != "" {
		env = append(env, "GSD_WORKSTREAM="+r.site.Workstream)
	}
	return env
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, errors.New("timed out after "+runlog.Span(limit)))
}

func (r *run) newAttempt(o order) *attempt {
	a := &attempt{
		ID:     fmt.Sprintf("%s-%04d", filepath.Base(r.journal.Dir), r.attempts.Add(1)),
		Number: o.number, Step: o.step, Agent: r.agentName(o.slot), Began: time.Now(), Carried: o.carried, MustPass: o.mustPass,
		Target: r.target, Branches: r.branchPrefix(r.target, o.step),
	}
	if r.UsesWorktrees() {
		a.Worktree = r.worktreeFor(a)
	}
	return a
}

// attempt takes an order through all stages.
func (r *run) attempt(ctx context.Context, o order) (result, error) {
	a := r.newAttempt(o)
	if refusal, err := r.claim(a); err != nil || refusal != "" {
		return result{event: a.event(runlog.Claimed, refusal)}, errors.Join(err, r.site.Home.forget(a))
	}
	err := r.open(ctx, a)
	if conflict, ok := errors.AsType[*worktree.Refusal](err); ok {
		a.Verdict = failed("the steps that it starts from do not merge: " + conflict.Reason)
		return r.finishAs(ctx, a)
	}
	if err != nil || ctx.Err() != nil {
		return result{}, errors.Join(err, r.abandon(a))
	}
	if r.waitsOnlyForGate(a, o.last) {
		err = r.skipAgent(a)
	} else {
		err = r.work(ctx, a, o)
	}
	if err != nil {
		return result{}, errors.Join(err, r.abandon(a))
	}
	return r.finish(ctx, a)
}

// claim saves the attempt first, so that no crash leaves a claim unknown.
func (r *run) claim(a *attempt) (refusal string, err error) {
	if !a.hasClaim() {
		return "", nil
	}
	if err := r.site.Home.save(a, opening); err != nil {
		return "", err
	}
	return r.project.Claim(a.Step, a.Agent)
}

// waitsOnlyForGate reports whether the step's branch has complete work that
// nobody has faulted, as after a stop. That needs no agent.
func (r *run) waitsOnlyForGate(a *attempt, last runlog.Event) bool {
	if a.Prior == "" || last.Kind == runlog.Failure || last.Kind == runlog.Asked {
		return false
	}
	review, err := r.project.Review(a.Step, cmp.Or(a.Plans, a.Base), a.Start)
	return err == nil && review.Complete
}

// skipAgent takes earlier work straight to the gate.
func (r *run) skipAgent(a *attempt) error {
	found, err := r.moveBackIgnored(a)
	if err != nil {
		return err
	}
	if found { // its commits may not ignore all of those, so it is collected
		a.Ended = time.Now()
		return r.site.Home.save(a, working)
	}
	a.Tip = a.Start
	return r.site.Home.save(a, judging)
}

// work gives the agent what the last one left uncommitted, and its prompt.
func (r *run) work(ctx context.Context, a *attempt, o order) error {
	a.Log = r.logName(a) + ".log"
	if err := r.site.Home.save(a, working); err != nil {
		return err
	}
	if err := r.handOn(a); err != nil {
		return err
	}
	if _, err := r.moveBackIgnored(a); err != nil {
		return err
	}
	prompt, err := r.prompt(a, o.last)
	if err != nil {
		return err
	}
	if a.Exit, err = r.runAgent(ctx, a, prompt, o.budget); err != nil {
		return err
	}
	a.Ended = time.Now()
	r.unlock(a, a.Ended)
	return r.site.Home.save(a, working)
}

// finishAs ends an attempt that has its verdict without the gate.
func (r *run) finishAs(ctx context.Context, a *attempt) (result, error) {
	if err := r.site.Home.save(a, closing); err != nil {
		return result{}, err
	}
	return r.finish(ctx, a)
}

// finish takes an attempt whose agent has ended through the stages that are
// left. After a crash or an error, a later run calls it again.
func (r *run) finish(ctx context.Context, a *attempt) (result, error) {
	if a.Stage != closing {
		v, err := r.gate(ctx, a)
		if err != nil {
			return result{}, errors.Join(err, r.giveBack(a))
		}
		a.Verdict = v
		if err := r.site.Home.save(a, closing); err != nil {
			return result{}, err
		}
	}
	if err := r.close(ctx, a); err != nil {
		return result{}, err
	}
	return result{r.tell(a), a.Verdict}, r.site.Home.forget(a)
}

// landedSteps returns all that an attempt has completed on the user's branch.
func (a *attempt) landedSteps() []string {
	if !a.Verdict.Landed {
		return nil
	}
	ids := slices.Concat(a.Verdict.With, a.Verdict.Also)
	if a.Verdict.Complete {
		ids = append(ids, a.Step.ID)
	}
	return ids
}

// giveBack returns the user's checkout after an error, if all in it has been saved.
func (r *run) giveBack(a *attempt) error {
	if a.Stage == working {
		return nil
	}
	return errors.Join(r.goHome(a), r.restorePlans(a))
}

// abandon ends an attempt whose agent never started. It gets no row.
func (r *run) abandon(a *attempt) error {
	if a.Stage == "" {
		return nil // nothing has changed
	}
	if a.Stage == working && r.hasPlace(a) {
		if err := r.collect(a); err != nil {
			return err
		}
	}
	if err := r.close(context.Background(), a); err != nil {
		return err
	}
	return r.site.Home.forget(a)
}

// tell emits the events that end an attempt, and returns its own.
func (r *run) tell(a *attempt) runlog.Event {
	v := a.Verdict
	for _, c := range a.Carried {
		if slices.Contains(v.With, c.Step.ID) {
			c.Event.Kind, c.Event.Message, c.Event.Branches = runlog.Success, "landed with "+a.Step.ID, nil
			c.Event.Landed, c.Event.Usage = true, runlog.Usage{} // its carried event has that
			r.emit(c.Event)
		}
	}
	event := a.event(v.Outcome, v.Reason)
	event.Log, event.CheckLog, event.Branches, event.Also = a.Log, a.CheckLog, r.branchesBelow(a.Branches), v.Also
	event.Usage, event.Session, event.Cause, event.Landed = a.Exit.Usage, a.Exit.Session, string(v.Trouble.Cause), v.Landed
	if !a.recovered {
		event.Seconds = time.Since(a.Began).Round(time.Millisecond).Seconds()
	}
	if event.Kind.IsStrike() {
		event.Output = v.Output
	}
	r.emit(event)
	return event
}
