package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/workspace"
)

// TaskVariable names the step in the environment of an agent and its checks.
const TaskVariable = "GSD_TASK"

// A stage is how far an attempt has come.
type stage string

const (
	// opening makes its workspace ready. No agent has run.
	opening stage = "opening"
	// working lasts until the agent has ended.
	working stage = "working"
	// judging collects, judges and checks the work.
	judging stage = "judging"
	// moving takes the user's branch to work that has passed.
	moving stage = "moving"
	// closing removes what the step no longer needs.
	closing stage = "closing"
)

// An attempt is one start of the agent. It is saved with its step's record.
type attempt struct {
	Stage stage
	// ID is unique among all runs, and Number counts its run's at the step.
	ID     string
	Number int
	Agent  string
	Began  time.Time
	// Claims is set if it holds its plan on the board.
	Claims bool
	// Killed is set if the run that began it has died.
	Killed bool

	// Start is the commit that the agent gets, and Prior the step's own commits up to that.
	Start git.ID
	Prior []git.ID
	// Plans is the tree of the untracked plans that the agent gets.
	Plans git.ID

	// OldCheckLog is that of the checks as they were, if work has failed those with a reason.
	Log, CheckLog, OldCheckLog string
	Exit                       Exit

	step      Step
	record    *stepRecord
	workspace *workspace.Workspace
	// isReopened is set if an earlier attempt had the workspace.
	isReopened bool
	// carried are the steps whose work it starts from, and lands with.
	carried []carried
	// mustPass keeps it from being carried itself.
	mustPass bool
	// logs counts those of its setups and checks.
	logs int
}

func (a *attempt) event(kind runlog.Kind, message string) runlog.Event {
	return runlog.Event{Kind: kind, Task: a.step.ID, Title: a.step.Title, Attempt: a.Number, Agent: a.Agent, Message: message}
}

// enter saves an attempt as it begins a stage.
func (r *run) enter(a *attempt, next stage) error {
	a.Stage = next
	return r.home.save(a.record)
}

// logName is the start of the names of an attempt's logs.
func (r *run) logName(a *attempt) string {
	name := fmt.Sprintf("%s.%d", slug(cmp.Or(a.step.ID, "branch")), a.Number)
	if a.Killed {
		name += ".recovered"
	}
	return filepath.Join(r.journal.Dir, name)
}

// environment is that of an attempt's agent, setups and checks.
func (r *run) environment(a *attempt, w *workspace.Workspace) []string {
	env := []string{TaskVariable + "=" + a.step.ID, board.AgentVariable + "=" + a.Agent, "GSD_ATTEMPT=" + strconv.Itoa(a.Number), "GSD_STATE_RUN=" + w.Git.Top}
	if r.project.IsWorkstream() {
		env = append(env, "GSD_WORKSTREAM="+r.project.Name())
	}
	return withOwnProgram(append(w.Env(), env...))
}

// withOwnProgram adds this program's folder to PATH if the prompt's commands would not be found.
func withOwnProgram(env []string) []string {
	const name = "gsd-state"
	if _, err := exec.LookPath(name); err == nil {
		return env
	}
	own, _ := os.Executable()
	if strings.TrimSuffix(filepath.Base(own), ".exe") != name {
		return env // another program uses us as a library
	}
	path := os.Getenv("PATH")
	for _, variable := range env {
		if value, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			path = value
		}
	}
	return append(env, "PATH="+path+string(os.PathListSeparator)+filepath.Dir(own))
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, errors.New("timed out after "+runlog.Span(limit)))
}

// newID returns a name that is unique among all runs.
func (r *run) newID() string {
	return fmt.Sprintf("%s-%04d", filepath.Base(r.journal.Dir), r.ids.Add(1))
}

// attempt takes an order through all stages. If a killed run has left an attempt
// at the step, it finishes that one instead.
func (r *run) attempt(ctx context.Context, o order) (result, error) {
	rec, err := r.recordOf(o.step)
	if err != nil {
		return result{}, err
	}
	if question := r.unrecordedQuestion(ctx, rec); question != "" {
		return result{event: runlog.Event{Kind: runlog.NeedsPerson, Task: rec.Task, Message: question}}, nil
	}
	a := rec.Attempt
	if a == nil {
		claims := o.step.IsPlan && (r.Jobs > 1 || r.Worktree)
		a = &attempt{ID: r.newID(), Number: o.number, Agent: r.agentName(r.programs[o.program], o.slot), Began: time.Now(), Claims: claims, record: rec}
		rec.Attempt = a
	}
	a.step, a.carried, a.mustPass = o.step, o.carried, o.mustPass
	if a.Killed {
		return r.finish(ctx, a)
	}

	if err := r.enter(a, opening); err != nil {
		return result{}, err
	}
	refusal, err := r.claim(a)
	if err != nil {
		a.Claims = false
		return result{}, errors.Join(err, r.end(a))
	}
	if refusal != "" {
		a.Claims = false
		return result{event: a.event(runlog.Claimed, refusal)}, r.end(a)
	}
	err = r.begin(ctx, a, o)
	switch {
	case isConflict(err):
		return r.conclude(ctx, a, failed("the steps that it starts from do not merge: "+err.Error()), work{})
	case err != nil:
		return result{}, errors.Join(err, r.end(a))
	case a.Stage != judging: // the run was stopped before the agent started
		return result{}, r.end(a)
	}
	return r.finish(ctx, a)
}

// begin opens the workspace, and has the agent work there unless the context has ended.
func (r *run) begin(ctx context.Context, a *attempt, o order) error {
	if err := r.findOwnCheck(); err != nil {
		return err
	}
	if err := r.open(ctx, a); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return nil
	}
	needsAgent, err := r.needsAgent(a, o.last)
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

// needsAgent is false for complete work that nobody has faulted, as after a stop.
func (r *run) needsAgent(a *attempt, last runlog.Event) (bool, error) {
	isUntouched := len(a.Prior) == 0 && a.Plans == a.record.Plans
	if isUntouched || last.Kind == runlog.Failure || last.Kind == runlog.Asked {
		return true, nil
	}
	c := &candidate{run: r, a: a}
	if err := c.collectWork(); err != nil {
		return false, err
	}
	err := c.judgeOnTip()
	return !c.complete && !c.awaitsUser(), err
}

// finish takes an attempt whose agent has ended through the gate. After an error
// it stays in its record, for the next run to finish.
func (r *run) finish(ctx context.Context, a *attempt) (result, error) {
	c := &candidate{run: r, a: a}
	if err := c.passGate(ctx); err != nil {
		return result{}, err
	}
	v := judge(c.facts)
	if v.Landed || v.Outcome == runlog.Success {
		return r.succeed(ctx, a, v)
	}
	// A success that completed nothing would get a row once the step lands.
	if !c.complete && len(c.said.successes) > 0 {
		a.record.Squash = true
	}
	// A branch would publish what the gate has refused as private.
	isPrivate := c.leaks.any() || slices.ContainsFunc(a.carried, func(step carried) bool { return step.work.isPrivate })
	c.work.isPrivate = isPrivate
	if !isPrivate && !c.isLost {
		if err := r.publish(a.record, c.publishable()); err != nil {
			return result{}, err
		}
	}
	return r.conclude(ctx, a, v, c.work)
}

// conclude ends an attempt whose work has not landed. Its workspace stays.
func (r *run) conclude(ctx context.Context, a *attempt, v verdict, w work) (result, error) {
	rec := a.record
	rec.Squash = rec.Squash || v.Refused
	rec.Failures = append(rec.Failures, r.failuresOf(a, v)...)
	rec.Notes = append(rec.Notes, v.Notes...)
	if err := r.end(a); err != nil {
		return result{}, err
	}
	r.recordNotes(ctx, rec)
	return result{event: r.tell(a, v, ""), verdict: v, work: w, isRecovered: a.Killed}, nil
}

// succeed ends an attempt whose work is on the user's branch.
func (r *run) succeed(ctx context.Context, a *attempt, v verdict) (result, error) {
	for _, c := range a.carried {
		if slices.Contains(v.With, c.Step.ID) {
			c.Event.Kind, c.Event.Message, c.Event.Branches = runlog.Success, "landed with "+a.step.ID, nil
			c.Event.Landed, c.Event.Usage = true, runlog.Usage{} // its carried event has that
			r.emit(c.Event)
		}
	}
	kept, err := r.closeStep(a.record, v)
	if err != nil {
		return result{}, err
	}
	event := r.tell(a, v, kept)
	r.recordNotes(ctx, a.record)
	return result{event: event, verdict: v, isRecovered: a.Killed}, nil
}

// end lets go of an attempt and of its claim.
func (r *run) end(a *attempt) error {
	if a.Claims {
		if err := r.release(a.record.Task, a.Agent); err != nil {
			return err
		}
	}
	a.record.Attempt = nil
	return r.home.save(a.record)
}

// tell emits the event that ends an attempt, and returns it.
func (r *run) tell(a *attempt, v verdict, kept string) runlog.Event {
	event := a.event(v.Outcome, v.Reason)
	event.Log, event.CheckLog, event.Branches, event.Also, event.Kept = a.Log, a.CheckLog, r.branchesOf(a.step), v.Also, kept
	event.Usage, event.Session, event.Cause, event.Landed = a.Exit.Usage, a.Exit.Session, string(v.Trouble.Cause), v.Landed
	if v.Landed {
		event.OldCheckLog = a.OldCheckLog
	}
	if !a.Killed {
		event.Seconds = time.Since(a.Began).Round(time.Millisecond).Seconds()
	}
	if event.Kind.IsStrike() {
		event.Output = v.Output
	}
	r.emit(event)
	return event
}
