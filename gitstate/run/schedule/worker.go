// Package schedule decides which step each parallel job of a run works on, with which agent, and when the run
// waits, parks (gives up on) a step, or ends. It knows no git and starts no program: a Worker does that.
package schedule

import (
	"context"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// A Worker carries out what the Scheduler decides.
type Worker interface {
	// Position reads the user's branch as if the carried steps had landed. It leaves out
	// the steps in skip, and those that depend on them.
	Position(skip map[string]bool, carried []Carried) (Position, error)
	// Attempt has an agent work on a step, and takes the work through the gate. The
	// result has no event if the context ended before the agent started.
	Attempt(ctx context.Context, o Order) (Result, error)
	// CheckFirst, CheckAgain and CheckLast run the checks on the user's branch itself: before
	// the first agent, when a step keeps failing them, and before the run says "done".
	CheckFirst(ctx context.Context) (*gate.Refusal, error)
	CheckAgain(ctx context.Context) (*gate.Refusal, error)
	CheckLast(ctx context.Context) (*gate.Refusal, error)
	// HasEverPassed reports whether any commit has passed the checks in this run.
	HasEverPassed() bool
	IsComplete(step Step) bool
	BranchesOf(task string) []string
	Emit(e runlog.Event)
}

// A Step is a plan to execute, or a phase to plan or to verify.
type Step struct {
	// ID is the step's name in history rows, such as "01-02". List is the list or phase that it belongs to.
	ID, Title, List string
	IsPlan          bool
	// Person says why the step needs a person, and Holder who has claimed it on the board.
	Person, Holder string

	// Only the Worker uses the fields from here on. Their paths are relative to the top of the working tree.
	plan.Finish
	Next plan.Step
	// PhaseState is the phase's state before the step. Planning or verifying is complete once that changes.
	PhaseState plan.State
	// Checks are the commands that the plan itself gives, under --plan-checks.
	Checks []string
}

// A Position is how far the work on the user's branch has come.
type Position struct {
	// Steps are ready to be worked on, best first.
	Steps []Step
	// Plans is the progress of the whole project, whatever --only says.
	Plans runlog.Plans
	// Done is set if nothing is open in the project, or in the part that --only names.
	Done bool
	// Scope describes the run's work in words, for messages. Next describes what would come next with no step skipped.
	Scope, Next string
}

// An Order asks a Worker for one attempt.
type Order struct {
	Step Step
	// Number counts this run's attempts at the step, from 1.
	Number int
	// Job says which of the parallel jobs makes the attempt, from 0. Agent is an index into Config.Agents.
	Job, Agent int
	// Last is the event that ended the step's previous attempt, in this run or an earlier one.
	Last runlog.Event
	// Carried are the steps whose work this one starts from.
	Carried []Carried
	// MustPass is set if the step may not leave failing checks to a later one.
	MustPass bool
	// BudgetUSD is what the attempt may spend, or 0 if the run has no budget.
	BudgetUSD float64
}

// A Result is how an attempt ended.
type Result struct {
	Event   runlog.Event
	Verdict gate.Verdict
	// IsRecovered is set for the attempt of a killed run, which does not count against its step.
	IsRecovered bool
}

// LastAttempts has, by task, the event that ended the last attempt at an open step.
type LastAttempts map[string]runlog.Event

// Add updates the map with an event. Wait and Halted say nothing about the work, so they replace no earlier event.
func (last LastAttempts) Add(e runlog.Event) {
	switch {
	case e.Kind == runlog.Success, e.Kind == runlog.Carried:
		delete(last, e.Task)
	case e.Kind.IsOutcome() && e.Kind != runlog.Wait && e.Kind != runlog.Halted:
		last[e.Task] = e
	}
}
