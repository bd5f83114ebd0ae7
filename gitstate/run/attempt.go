package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
)

// A stage is how far an attempt has come.
type stage string

const (
	// In the stage opening, the run prepares the workspace. No agent has run yet.
	opening stage = "opening"
	// In the stage working, the agent is running.
	working stage = "working"
	// In the stage judging, the run collects the agent's commits, applies the gate's rules and runs the checks.
	judging stage = "judging"
	// In the stage moving, the run moves the user's branch to work that has passed the checks.
	moving stage = "moving"
	// In the stage closing, the work has landed, and the run deletes the step's workspace and branch.
	closing stage = "closing"
)

// An attempt is one start of an agent at a step. Its exported fields are saved with the step's record.
type attempt struct {
	Stage stage
	// ID is unique among all runs. Number counts this run's attempts at the step.
	ID     string
	Number int
	Agent  string
	Began  time.Time
	// Claims is set if the attempt reserves its plan on the work board, so that no other agent takes the plan.
	Claims bool
	// Killed is set if the run that began the attempt has died.
	Killed bool

	// Start is the commit that the agent starts from. Prior are the earlier attempts' commits that lead up to it.
	Start git.ID
	Prior []git.ID
	// Plans is a git tree of the plan files as the agent gets them. It is "" unless the plans are kept out of git.
	Plans git.ID

	// Log is the path of the agent's log, and CheckLog that of the last check. If the agent changed tests and said
	// why, and the work fails their old versions, OldCheckLog is the log of that failure.
	Log, CheckLog, OldCheckLog string
	Exit                       agent.Exit

	step      schedule.Step
	record    *stepRecord
	workspace *workspace.Workspace
	// isReopened is set if an earlier attempt has worked in the workspace.
	isReopened bool
	// carried are the steps whose work the attempt starts from, and lands with.
	carried []carriedStep
	// mustPass is set if the attempt may not leave failing checks to a later step.
	mustPass bool
	// logs counts the attempt's setup and check commands so far, to number their log files.
	logs int
}

func (a *attempt) event(kind runlog.Kind, message string) runlog.Event {
	return runlog.Event{Kind: kind, Task: a.step.ID, Title: a.step.Title, Attempt: a.Number, Agent: a.Agent, Message: message}
}

// enter sets the attempt's stage and saves it to disk, so that after a crash the next run goes on from there.
func (r *run) enter(a *attempt, next stage) error {
	a.Stage = next
	return r.home.save(a.record)
}

// logName is the start of the names of an attempt's log files.
func (r *run) logName(a *attempt) string {
	name := fmt.Sprintf("%s.%d", slug(cmp.Or(a.step.ID, "branch")), a.Number)
	if a.Killed {
		name += ".recovered"
	}
	return filepath.Join(r.journal.Dir, name)
}

// newID returns a name that is unique among all runs.
func (r *run) newID() string {
	return fmt.Sprintf("%s-%04d", filepath.Base(r.journal.Dir), r.ids.Add(1))
}

// Attempt makes one attempt at a step: it prepares the workspace, runs the agent, and lands the work if it may. If
// a killed run has left an unfinished attempt at the step, it finishes that attempt instead.
func (r *run) Attempt(ctx context.Context, o schedule.Order) (schedule.Result, error) {
	rec, err := r.recordOf(o.Step)
	if err != nil {
		return schedule.Result{}, err
	}
	if question := r.uncommittedQuestion(ctx, rec); question != "" {
		return schedule.Result{Event: runlog.Event{Kind: runlog.NeedsPerson, Task: rec.Task, Message: question}}, nil
	}
	if rec.Attempt == nil {
		rec.Attempt = &attempt{
			ID: r.newID(), Number: o.Number, Agent: r.agentName(r.programs[o.Agent], o.Job), Began: time.Now(),
			Claims: o.Step.IsPlan && (r.Jobs > 1 || r.Worktree), record: rec,
		}
	}
	a := rec.Attempt
	a.step, a.carried, a.mustPass = o.Step, r.withWork(o.Carried), o.MustPass
	if a.Killed {
		return r.finish(ctx, a)
	}

	if err := r.enter(a, opening); err != nil {
		return schedule.Result{}, err
	}
	if err := r.claim(a); err != nil {
		a.Claims = false
		if errors.Is(err, errTaken) {
			return schedule.Result{Event: a.event(runlog.Claimed, err.Error())}, r.end(a)
		}
		return schedule.Result{}, errors.Join(err, r.end(a))
	}
	err = r.begin(ctx, a, o)
	switch {
	case branch.IsConflict(err):
		return r.concludeUnlanded(ctx, a, gate.Failed("the steps that it starts from do not merge: "+err.Error()))
	case err != nil:
		return schedule.Result{}, errors.Join(err, r.end(a))
	case a.Stage != judging: // the run was stopped before the agent started
		return schedule.Result{}, r.end(a)
	}
	return r.finish(ctx, a)
}

// begin opens the workspace, and has the agent work there unless the context has ended.
func (r *run) begin(ctx context.Context, a *attempt, o schedule.Order) error {
	if err := r.findOwnCheck(); err != nil {
		return err
	}
	if err := r.openWorkspace(ctx, a); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return nil
	}
	needsAgent, err := r.needsAgent(a, o.Last)
	if err != nil {
		return err
	}
	if needsAgent {
		if a.Exit, err = r.runAgent(ctx, a, o); err != nil {
			return err
		}
	}
	return r.enter(a, judging)
}

// needsAgent reports whether to start an agent. None is needed if an earlier attempt's work completes the step and
// was not refused, as when the last run was stopped during the checks. That work goes straight to the gate.
func (r *run) needsAgent(a *attempt, last runlog.Event) (bool, error) {
	hasEarlierWork := len(a.Prior) > 0 || a.Plans != a.record.Plans
	if !hasEarlierWork || last.Kind == runlog.Failure || last.Kind == runlog.Asked {
		return true, nil
	}
	c := &candidate{run: r, attempt: a}
	if err := c.collectWork(); err != nil {
		return false, err
	}
	if err := c.judge(); err != nil {
		return false, err
	}
	return !c.facts.Complete && !c.facts.Refusal.Is(gate.Blocked), nil
}

// finish takes an attempt whose agent has ended through the gate. After an error the
// attempt stays in its step's record, and the next run finishes it.
func (r *run) finish(ctx context.Context, a *attempt) (schedule.Result, error) {
	c := &candidate{run: r, attempt: a}
	if err := c.passGate(ctx); err != nil {
		return schedule.Result{}, err
	}
	v := gate.Decide(c.facts)
	if v.Landed || v.Outcome == runlog.Success {
		return r.concludeLanded(ctx, a, v)
	}
	// If a trailer claims a success but the step is not complete, the commits must be squashed when they land, or
	// the trailer would add a false SUCCESS row.
	if !v.Complete && len(c.declared.successes) > 0 {
		a.record.Squash = true
	}
	if err := c.publishWork(); err != nil {
		return schedule.Result{}, err
	}
	if v.Outcome == runlog.Carried {
		r.carry(a.step.ID, c.work)
	}
	return r.concludeUnlanded(ctx, a, v)
}

// concludeUnlanded ends an attempt whose work has not landed. Its workspace stays for the next attempt.
func (r *run) concludeUnlanded(ctx context.Context, a *attempt, v gate.Verdict) (schedule.Result, error) {
	rec := a.record
	rec.Squash = rec.Squash || v.Refused
	if v.Row.Outcome != "" {
		rec.Failures = append(rec.Failures, r.publicFailure(a.step.ID, v.Row))
	}
	rec.Notes = append(rec.Notes, v.Notes...)
	if err := r.end(a); err != nil {
		return schedule.Result{}, err
	}
	r.commitNotes(ctx, rec)
	return r.report(a, v, ""), nil
}

// concludeLanded ends an attempt whose work is on the user's branch.
func (r *run) concludeLanded(ctx context.Context, a *attempt, v gate.Verdict) (schedule.Result, error) {
	for _, c := range a.carried {
		if slices.Contains(v.With, c.Task()) {
			event := c.Event
			event.Kind, event.Message, event.Branches, event.Landed = runlog.Success, "landed with "+a.step.ID, nil, true
			event.Usage = runlog.Usage{} // the step's earlier Carried event has reported this cost already
			r.Emit(event)
		}
	}
	keptDir, err := r.closeStep(a.record, v)
	if err != nil {
		return schedule.Result{}, err
	}
	result := r.report(a, v, keptDir)
	r.commitNotes(ctx, a.record)
	return result, nil
}

// end frees the attempt's plan on the work board, and removes the attempt from the step's saved record.
func (r *run) end(a *attempt) error {
	if a.Claims {
		if err := r.release(a.record.Task, a.Agent); err != nil {
			return err
		}
	}
	a.record.Attempt = nil
	return r.home.save(a.record)
}

// report emits the event that ends an attempt. keptDir, if any, holds files rescued from its deleted workspace.
func (r *run) report(a *attempt, v gate.Verdict, keptDir string) schedule.Result {
	event := a.event(v.Outcome, v.Reason)
	event.Log, event.CheckLog, event.Kept = a.Log, a.CheckLog, keptDir
	event.Usage, event.Session = a.Exit.Usage, a.Exit.Session
	event.Landed, event.Also, event.Cause = v.Landed, v.Also, string(v.Trouble.Cause)
	event.Branches = r.BranchesOf(a.step.ID)
	if v.Landed {
		event.OldCheckLog = a.OldCheckLog
	}
	if !a.Killed {
		event.Seconds = time.Since(a.Began).Round(time.Millisecond).Seconds()
	}
	if event.Kind.IsStrike() {
		event.Output = v.Output
	}
	r.Emit(event)
	return schedule.Result{Event: event, Verdict: v, IsRecovered: a.Killed}
}
