package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/process"
	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// TaskVariable names the step in the environment of an agent and its checks.
const TaskVariable = "GSD_TASK"

// An attempt is one start of the agent. It is saved before each thing that a
// later run would have to finish or undo, and deleted once all is done.
type attempt struct {
	// ID is unique among all runs, and Number counts this run's at the step.
	ID     string
	Number int
	Step   Step
	Agent  string
	Began  time.Time
	// Base is the user's HEAD when it began. Start is the commit that the agent
	// got, and empty until then.
	Base, Start   git.ID
	Log, CheckLog string

	// The rest of this block is set only for an attempt in a worktree.
	Worktree string
	// Target is the user's branch, and Branches the prefix of the step's own.
	Target, Branches string
	// Prepared are the paths that the setup changed.
	Prepared []string
	// Tip is the completed work, once its merge has begun.
	Tip git.ID
	// Keep is set if the worktree holds work that no branch can.
	Keep bool

	// Verdict is nil until the outcome is known. Completed are the steps that
	// it is about, and Output the end of what failed.
	Verdict   *verdict
	Completed []Step
	Output    string

	// recovered is set if a killed run began it.
	recovered bool
}

func (a *attempt) event(kind runlog.Kind, message string) runlog.Event {
	return runlog.Event{Kind: kind, Task: a.Step.ID, Title: a.Step.Title, Attempt: a.Number, Agent: a.Agent, Message: message}
}

func (r *run) treeOf(a *attempt) worktree.Tree { return r.tree.At(cmp.Or(a.Worktree, r.site.Top)) }

func (r *run) projectOf(a *attempt) Project {
	if a.Worktree == "" {
		return r.project
	}
	return r.project.In(a.Worktree)
}

func (r *run) logFile(a *attempt, part string) string {
	if a.recovered {
		part = ".recovered" + part
	}
	return filepath.Join(r.journal.Dir, fmt.Sprintf("%s.%d%s.log", slug(a.Step.ID), a.Number, part))
}

func (r *run) environment(a *attempt) []string {
	env := []string{TaskVariable + "=" + a.Step.ID, board.AgentVariable + "=" + a.Agent, "GSD_ATTEMPT=" + strconv.Itoa(a.Number)}
	if r.site.Workstream != "" {
		env = append(env, "GSD_WORKSTREAM="+r.site.Workstream)
	}
	return env
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, errors.New("timed out after "+runlog.Span(limit)))
}

// attempt makes an attempt, and returns the event that ended it. That has no
// Kind if the run was stopped before the agent started.
func (r *run) attempt(ctx context.Context, a *attempt, last runlog.Event) (runlog.Event, error) {
	var err error
	r.headTurn.Lock()
	a.Base, err = r.tree.Head()
	r.headTurn.Unlock()
	if err != nil {
		return runlog.Event{}, err
	}
	complete := false
	if r.usesWorktree(a.Step) {
		refusal, err := r.claim(a)
		if err != nil || refusal != "" {
			return a.event(runlog.Claimed, refusal), errors.Join(err, r.site.Home.forget(a))
		}
		if complete, err = r.openWorktree(ctx, a); err != nil || ctx.Err() != nil {
			return runlog.Event{}, errors.Join(err, r.abandon(a))
		}
	} else {
		a.Start = a.Base
	}
	var f facts
	if !complete {
		if f, err = r.runAgent(ctx, a, last); err != nil {
			return runlog.Event{}, errors.Join(err, r.abandon(a))
		}
	}
	return r.conclude(ctx, a, f)
}

// runAgent returns the facts that only the agent's process can give.
func (r *run) runAgent(ctx context.Context, a *attempt, last runlog.Event) (facts, error) {
	prompt, err := r.prompt(a, last)
	if err != nil {
		return facts{}, err
	}
	a.Log = r.logFile(a, "")
	if err := r.site.Home.save(a); err != nil {
		return facts{}, err
	}
	event := a.event(runlog.Attempt, "")
	event.Log = a.Log
	r.emit(event)
	ctx, cancel := withTimeout(ctx, r.Timeout)
	defer cancel()
	result, err := r.processes.Run(ctx, process.Command{
		Args: r.Agent, Dir: filepath.Join(r.treeOf(a).Top, r.site.Here), Env: r.environment(a), Input: prompt, Log: a.Log,
	})
	a.Output = lastLines(result.Tail)
	return facts{cut: result.Cut, status: result.Status, limit: findLimit(result.Tail, prompt, r.WaitOn)}, err
}

// abandon ends an attempt whose agent never started. It gets no row.
func (r *run) abandon(a *attempt) error {
	if a.Worktree != "" {
		if err := r.closeWorktree(a); err != nil {
			return err
		}
	}
	return r.site.Home.forget(a)
}

// conclude judges an attempt whose agent has ended, and acts on the verdict.
// After a crash or an error a later run calls it again.
func (r *run) conclude(ctx context.Context, a *attempt, f facts) (runlog.Event, error) {
	if a.Verdict == nil {
		if err := r.gather(ctx, a, &f); err != nil {
			return runlog.Event{}, err
		}
		v := judge(f)
		a.Verdict = &v
		if f.objection != nil {
			a.Output = f.objection.output
		}
		if err := r.site.Home.save(a); err != nil {
			return runlog.Event{}, err
		}
	}
	if err := r.record(a); err != nil {
		return runlog.Event{}, err
	}
	event := a.event(a.Verdict.Outcome, a.Verdict.Reason)
	event.Log, event.CheckLog = a.Log, a.CheckLog
	if !a.recovered {
		event.Seconds = time.Since(a.Began).Round(time.Millisecond).Seconds()
	}
	if event.Kind.IsStrike() {
		event.Output = a.Output
	}
	if a.Worktree != "" {
		if err := r.closeWorktree(a); err != nil {
			return runlog.Event{}, err
		}
		event.Branches, _ = r.tree.Branches(a.Branches) // only for show
	}
	r.emit(event)
	return event, r.site.Home.forget(a)
}

// gather adds what git and the checks say to the facts.
func (r *run) gather(ctx context.Context, a *attempt, f *facts) (err error) {
	f.plan = a.Step.IsPlan
	if a.Tip == "" {
		if err := r.inspect(a, f); err != nil {
			return err
		}
	}
	switch {
	case a.Worktree == "":
		// Planning and verifying that change no code leave nothing new to check.
		if slices.ContainsFunc(a.Completed, func(s Step) bool { return s.IsPlan }) || f.complete && f.changedCode {
			f.objection, err = r.check(ctx, a, a.Completed)
		}
	case a.Tip != "":
		f.complete = true
		f.objection, err = r.land(ctx, a)
	}
	return err
}

// inspect reads what the agent committed.
func (r *run) inspect(a *attempt, f *facts) error {
	tree, project := r.treeOf(a), r.projectOf(a)
	if a.Worktree != "" {
		if err := tree.Return(a.workBranch()); err != nil {
			return err
		}
	}
	head, err := tree.Head()
	if err != nil {
		return err
	}
	// After a crash, HEAD may be a person's, and long since made.
	if f.committed = head != a.Start; f.committed && !a.recovered {
		r.fold(project)
	}
	review, err := project.Review(a.Step, a.Start)
	if err != nil {
		return err
	}
	f.complete, f.person = review.Complete, review.Person
	a.Completed = slices.DeleteFunc(review.Plans, func(s Step) bool { return a.recovered || s.ID == a.Step.ID })
	if f.complete {
		a.Completed = append(a.Completed, a.Step)
	}
	if !f.complete || !f.plan {
		if err := r.readCommits(a, head, f); err != nil {
			return err
		}
	}
	if a.Worktree != "" {
		return r.tidy(a, f.complete)
	}
	return nil
}

// readCommits finds out what commits did that did not complete a plan.
func (r *run) readCommits(a *attempt, head git.ID, f *facts) error {
	changed, changedErr := r.treeOf(a).Changed(a.Start, head)
	commits, commitsErr := r.treeOf(a).Commits(a.Start, head)
	outside := func(dirs ...string) bool {
		return slices.ContainsFunc(changed, func(file string) bool { return !isWithin(file, dirs) })
	}
	f.progressed = outside(a.Step.State...) || len(a.Completed) > 0
	f.changedCode = outside(r.site.Planning)
	for _, commit := range slices.Backward(commits) {
		for _, declared := range history.ParseTrailers(commit.Message) {
			task, why := declared.Task()
			if declared.Outcome != "" && plan.TaskKey(task) == plan.TaskKey(a.Step.ID) {
				f.own = Row{Outcome: declared.Outcome, Why: why, Time: commit.Time}
			}
		}
	}
	return errors.Join(changedErr, commitsErr)
}

func isWithin(file string, places []string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(file+"/", place+"/") })
}

// fold does the hooks' work where they did not run. The next commit catches up
// after a failure.
func (r *run) fold(project Project) {
	if err := project.Fold(); err != nil {
		r.note("the state was not updated: " + err.Error())
	}
}

// record gives the user's branch the attempt's row, if it lacks that.
func (r *run) record(a *attempt) error {
	v, inPlace := a.Verdict, a.Worktree == ""
	// An agent's own row in a worktree is copied with its time. If that branch
	// is merged later, the two are one row.
	if v.Row.Outcome == "" || v.Recorded && inPlace || a.recovered && r.isRecorded(a) {
		return nil
	}
	row := v.Row
	row.Task, row.Attempt = a.Step.ID, a.ID
	r.branchTurn.Lock()
	defer r.branchTurn.Unlock()
	r.headTurn.Lock()
	defer r.headTurn.Unlock()
	if v.Undo && inPlace {
		return r.takeBack(a, row)
	}
	return r.project.Record(row)
}

func (r *run) takeBack(a *attempt, row Row) error {
	if err := r.project.TakeBack(a.Completed, a.Start, row); err != nil {
		return err
	}
	for _, step := range a.Completed {
		review, err := r.project.Review(step, "")
		if err != nil {
			return err
		}
		if review.Complete {
			return fmt.Errorf("%s still counts as complete, though %s; reopen it by hand", step.ID, row.Why)
		}
	}
	return nil
}
