package runner

import (
	"cmp"
	"errors"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/internal/runlog"
)

// errKilled is what cut an attempt short that a later run finds unfinished.
var errKilled = errors.New("the run was killed")

// facts are all that decides an attempt's outcome. What the agent says is not
// among them, but for the reason of a failure.
type facts struct {
	complete bool
	// plan is set if the step is one, whose row the fold writes.
	plan bool
	// objection is why a completion does not stand, if it does not.
	objection *objection
	// committed is set for any new commit, and progressed if those changed
	// files outside the state.
	committed, progressed bool
	// changedCode is set if they changed files outside the planning directory.
	changedCode bool
	// limit is the line of the output that names one.
	limit string
	// cut is what ended the agent, if it did not end by itself with a status.
	cut    error
	status string
	// person says why the step now needs one.
	person string
	// own is the newest outcome that the agent recorded for the step.
	own Row
}

// An objection keeps completed work from counting.
type objection struct {
	kind   objectionKind
	reason string
	output string
}

type objectionKind int

const (
	// rejected is for a failed check or a conflict.
	rejected objectionKind = iota
	// unchecked is for a run that was stopped during the checks.
	unchecked
	// blocked is for good work that only a person can make room for.
	blocked
)

// A verdict is an attempt's outcome, and what follows from it.
type verdict struct {
	Outcome runlog.Kind
	Reason  string
	// Person says why the step now needs one.
	Person string
	// Row is the one that the attempt must have, if any. Recorded is set if the
	// agent has committed it.
	Row      Row
	Recorded bool
	// Undo is set if the completion must not count, and Rejected if that is
	// the work's own fault.
	Undo, Rejected bool
}

// judge is the table of outcomes. The first case that fits decides.
func judge(f facts) verdict {
	v := decide(f)
	v.Person = cmp.Or(v.Person, f.person)
	return v
}

func decide(f facts) verdict {
	withRow := func(outcome runlog.Kind, row history.Outcome, reason string) verdict {
		return verdict{Outcome: outcome, Reason: reason, Row: Row{Outcome: row, Why: reason}}
	}
	switch {
	case f.objection != nil && f.objection.kind == blocked:
		return verdict{Outcome: runlog.Progress, Reason: "complete, but not merged", Person: f.objection.reason}
	case f.objection != nil:
		v := withRow(runlog.Failure, history.Failure, f.objection.reason)
		if f.objection.kind == unchecked {
			v = withRow(runlog.Aborted, history.Aborted, f.objection.reason)
		}
		v.Undo, v.Rejected = true, f.objection.kind == rejected
		return v
	case f.complete && (f.plan || f.own.Outcome == history.Success):
		return verdict{Outcome: runlog.Success}
	case f.complete:
		return withRow(runlog.Success, history.Success, "")
	case f.progressed && f.cut != nil:
		return verdict{Outcome: runlog.Progress, Reason: "new commits, and then " + f.cut.Error()}
	case f.progressed:
		return verdict{Outcome: runlog.Progress, Reason: "new commits, but the step is not complete"}
	case f.limit != "" && !f.committed:
		return verdict{Outcome: runlog.Wait, Reason: f.limit}
	case f.own.Outcome.Failed() && (f.cut == nil || errors.Is(f.cut, errKilled)):
		return verdict{Outcome: runlog.Failure, Reason: cmp.Or(f.own.Why, "the agent gave no reason"), Row: f.own, Recorded: true}
	case f.cut != nil:
		return withRow(runlog.Aborted, history.Aborted, f.cut.Error())
	case f.person != "":
		return withRow(runlog.Failure, history.Failure, f.person)
	case f.committed:
		return withRow(runlog.Failure, history.Failure, "the agent's commits neither complete it nor change any code ("+f.status+")")
	}
	return withRow(runlog.Failure, history.Failure, "the agent committed nothing ("+f.status+")")
}
