package gate

import (
	"cmp"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// Facts are all that decides an attempt's outcome. An agent's claim of success is not among them.
type Facts struct {
	agent.Exit
	// Committed is set if the attempt made any commit, or changed an untracked plan.
	Committed bool
	// Progressed is set if the attempt changed more than STATE.md and the step's own box.
	Progressed bool
	// Complete is set if the step is complete once the work is merged with the user's branch.
	Complete bool
	// With names the carried steps that land with this step. Also names any other plans that the work completes.
	With, Also []string
	// Replaced is set if the agent split or reworded the step.
	Replaced bool
	// Refusal is what kept the work from landing, or nil.
	Refusal *Refusal
	Landed  bool
	// Person says why the step needs a person, if the plans now mark it so.
	Person string
	// Notes are the questions that the agent asked. Question is the text of the one about this step.
	Notes    []history.Note
	Question string
	// OwnFailure is the failure that the agent recorded for the step, if it did.
	OwnFailure history.Attempt
}

// A Verdict is an attempt's outcome, and what the run must do about it.
type Verdict struct {
	Outcome runlog.Kind
	Reason  string
	// Output is the last lines that the failed check printed, or if no check failed, that the agent printed.
	Output string
	// Person says why the step now needs a person.
	Person string
	// Trouble is the limit, outage or account problem that ended the attempt.
	Trouble agent.Trouble
	// DiedWith is the last message of an agent that committed nothing and exited with an error.
	DiedWith string
	// Row is the failure to add to the history, if any. Notes are the agent's questions.
	Row   history.Attempt
	Notes []history.Note
	// Refused is set if the work broke a rule, failed a check or was given up. It can then only land squashed.
	Refused bool
	// Complete is set if the work completes the step, Landed if the user's branch
	// has moved to the work, and CheckFailed if a check kept the work from landing.
	Complete, Landed, CheckFailed bool
	// Replaced is set if other plans have landed in the step's place.
	Replaced bool
	// With are the carried steps that have landed, and Also the other completed plans.
	With, Also []string
}

// Decide returns the verdict on an attempt.
func Decide(f Facts) Verdict {
	v := outcome(f)
	v.Complete, v.Landed, v.Output, v.Notes = f.Complete, f.Landed, f.LastLines, f.Notes
	v.Refused = f.Refusal.Is(BrokenRule, GaveUp, CheckFailed, OldCheckFailed)
	v.CheckFailed = f.Refusal.Is(CheckFailed)
	if f.Refusal.Is(CheckFailed, OldCheckFailed) {
		v.Output = f.Refusal.Output
	}
	if f.Refusal == nil {
		v.Person = cmp.Or(v.Person, f.Person)
	}
	if !f.Landed {
		return v
	}
	v.With, v.Also = f.With, f.Also
	v.Replaced = f.Replaced && !f.Complete
	if len(f.Also) > 0 {
		v.Reason = strings.TrimPrefix(v.Reason+"; it also completed "+strings.Join(f.Also, ", "), "; ")
	}
	return v
}

// outcome picks the kind of outcome, such as Success or Failure, and its reason. The first case that fits decides.
func outcome(f Facts) Verdict {
	switch {
	case f.Question != "":
		return Verdict{Outcome: runlog.Asked, Reason: f.Question, Person: f.Question}
	case f.troubleDecides():
		return troubled(f)
	case f.Refusal != nil:
		return refused(f)
	case f.Complete:
		return Verdict{Outcome: runlog.Success}
	case f.Progressed && f.Cut != "":
		return Verdict{Outcome: runlog.Progress, Reason: "new commits, and then " + f.Cut}
	case f.Progressed:
		return Verdict{Outcome: runlog.Progress, Reason: "new commits, but the step is not complete"}
	case f.Cut != "":
		reason := runlog.Quote(f.Cut, f.LastWords)
		return Verdict{Outcome: runlog.Aborted, Reason: reason, Row: history.Attempt{Outcome: history.Aborted, Why: reason}}
	case f.Person != "":
		return Failed(f.Person)
	case f.Committed:
		return Failed(runlog.Quote("the agent's commits neither complete it nor change any code ("+f.Status+")", f.LastWords))
	}
	v := Failed(runlog.Quote("the agent committed nothing ("+f.Status+")", f.LastWords))
	if f.Failed {
		v.DiedWith = f.LastWords
	}
	return v
}

// Failed returns the verdict on an attempt that gets a FAILURE row in the history.
func Failed(reason string) Verdict {
	return Verdict{Outcome: runlog.Failure, Reason: reason, Row: history.Attempt{Outcome: history.Failure, Why: reason}}
}

func refused(f Facts) Verdict {
	reason := f.Refusal.Reason
	switch f.Refusal.Kind {
	case Blocked:
		return Verdict{Outcome: runlog.Progress, Reason: "it waits for you", Person: reason}
	case CheckLater:
		return Verdict{Outcome: runlog.Carried, Reason: reason}
	case Interrupted, Reworded: // the work is not at fault, so the history gets no row
		return Verdict{Outcome: runlog.Aborted, Reason: reason}
	case GaveUp:
		return Verdict{Outcome: runlog.Failure, Reason: reason, Row: f.OwnFailure}
	}
	return Failed(reason)
}

// HasTrouble reports whether something other than the step, such as a rate limit or a
// denied permission, kept the agent from working.
func (f Facts) HasTrouble() bool {
	switch {
	case f.Trouble.UnlessCommitted && f.Committed:
		return false
	case f.Trouble.Cause == agent.Permission && f.Cut != "":
		return false // the agent worked on until the run stopped it, so the denied permission was not the obstacle
	}
	return f.Trouble.Cause != ""
}

// troubleDecides reports whether to blame a rate limit, an outage or the like for the attempt, and not the work.
// Work that a rate limit cut short will often fail the checks, which should not count against the step.
func (f Facts) troubleDecides() bool {
	switch {
	case !f.HasTrouble(), f.Landed:
		return false
	case f.Refusal == nil:
		return !f.Complete
	case f.Refusal.Is(BrokenRule, CheckFailed, OldCheckFailed):
		return true
	}
	return !f.Committed && !f.Complete
}

// troubled returns the outcome Wait for a rate limit or an outage, and Halted for other trouble, such as an
// expired login. Neither adds a row to the history.
func troubled(f Facts) Verdict {
	v := Verdict{Outcome: runlog.Halted, Reason: f.Trouble.Words, Trouble: f.Trouble}
	if f.Trouble.Cause == agent.Limit || f.Trouble.Cause == agent.Outage {
		v.Outcome = runlog.Wait
	}
	if f.Progressed {
		v.Reason = "new commits, and then: " + v.Reason
	}
	return v
}
