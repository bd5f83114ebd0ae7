package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// facts are all that decides an attempt's outcome. What the agent says is not
// among them, but for its program's errors, the reason of a failure and a question.
type facts struct {
	Exit
	// worked is set for any new commit, and progressed if those changed more
	// than the state.
	worked, progressed bool
	// complete is set if the step is so in the merged work. With are the carried
	// steps that still are, and also the other plans.
	complete   bool
	with, also []string
	// replaced is set if it was split or reworded.
	replaced bool
	// objection is why the work does not land, and landed is set if it has.
	objection *objection
	landed    bool
	// person says why the plans now want one for the step, and question is the agent's.
	person, question string
	// own is the failure that the agent recorded for the step, and notes are its questions.
	own   history.Attempt
	notes []history.Note
}

// An objection keeps work from landing.
type objection struct {
	kind   objectionKind
	reason string
	// output is the end of a failed check's or setup's, and log has all of it.
	output, log string
	isSetup     bool
}

// withLog returns the objection with its log in the reason.
func (o objection) withLog() *objection {
	if o.log != "" {
		o.reason += "; see " + o.log
	}
	return &o
}

type objectionKind int

const (
	// refused is for a conflict or a broken rule.
	refused objectionKind = iota
	// givenUp is for the agent's own failure.
	givenUp
	checkFailed
	// oldChecksFailed is for the checks as they were before the work changed them.
	oldChecksFailed
	// unchecked is for a run that was stopped during the checks.
	unchecked
	// deferred is for checks that the next step is to make pass.
	deferred
	// blocked is for good work that only a person can make room for.
	blocked
)

// A verdict is an attempt's outcome, and what follows from it.
type verdict struct {
	Outcome runlog.Kind
	Reason  string
	// Output is the end of what failed.
	Output string
	// Person says why the step now needs one.
	Person string
	// Trouble is why the outcome is a wait or a halt.
	Trouble agent.Trouble
	// DiedWith are the last words of an agent that exited with an error, and did nothing else.
	DiedWith string
	// Row is the failure that the history is to get, if any, and Notes are the agent's questions.
	Row   history.Attempt
	Notes []history.Note
	// Refused is set if the gate has found fault with the work.
	Refused bool
	// Complete is set if the work completes the step, Landed if the user's branch
	// has moved to it, and CheckFailed if a check kept it from that.
	Complete, Landed, CheckFailed bool
	// Replaced is set if other plans have landed in the step's place.
	Replaced bool
	// With are the carried steps that have landed, and Also the other plans.
	With, Also []string
}

func judge(f facts) verdict {
	v := decide(f)
	v.Complete, v.Landed, v.Output, v.Notes = f.complete, f.landed, f.LastLines, f.notes
	v.Refused = f.objection != nil && slices.Contains([]objectionKind{refused, givenUp, checkFailed, oldChecksFailed}, f.objection.kind)
	if f.objection != nil && (f.objection.kind == checkFailed || f.objection.kind == oldChecksFailed) {
		v.CheckFailed, v.Output = f.objection.kind == checkFailed, f.objection.output
	}
	if f.objection == nil {
		v.Person = cmp.Or(v.Person, f.person)
	}
	if !f.landed {
		return v
	}
	v.With, v.Also, v.Replaced = f.with, f.also, f.replaced && !f.complete
	if len(f.also) > 0 {
		v.Reason = strings.TrimPrefix(v.Reason+"; it also completed "+strings.Join(f.also, ", "), "; ")
	}
	return v
}

// decide is the table of outcomes. The first case that fits decides.
func decide(f facts) verdict {
	switch {
	case f.question != "":
		return verdict{Outcome: runlog.Asked, Reason: f.question, Person: f.question}
	case f.isTroubled():
		return troubled(f)
	case f.objection != nil:
		return f.objection.verdict(f.own)
	case f.complete:
		return verdict{Outcome: runlog.Success}
	case f.progressed && f.Cut != "":
		return verdict{Outcome: runlog.Progress, Reason: "new commits, and then " + f.Cut}
	case f.progressed:
		return verdict{Outcome: runlog.Progress, Reason: "new commits, but the step is not complete"}
	case f.Cut != "":
		return aborted(f.withLastWords(f.Cut))
	case f.person != "":
		return failed(f.person)
	case f.worked:
		return failed(f.withLastWords("the agent's commits neither complete it nor change any code (" + f.Status + ")"))
	}
	v := failed(f.withLastWords("the agent committed nothing (" + f.Status + ")"))
	if f.Failed {
		v.DiedWith = f.LastWords
	}
	return v
}

func (o *objection) verdict(own history.Attempt) verdict {
	switch o.kind {
	case blocked:
		return verdict{Outcome: runlog.Progress, Reason: "it waits for you", Person: o.reason}
	case deferred:
		return verdict{Outcome: runlog.Carried, Reason: o.reason}
	case unchecked: // the work is not at fault, so it gets no row
		return verdict{Outcome: runlog.Aborted, Reason: o.reason}
	case givenUp:
		return verdict{Outcome: runlog.Failure, Reason: o.reason, Row: own}
	}
	return failed(o.reason)
}

func failed(reason string) verdict {
	return verdict{Outcome: runlog.Failure, Reason: reason, Row: history.Attempt{Outcome: history.Failure, Why: reason}}
}

func aborted(reason string) verdict {
	return verdict{Outcome: runlog.Aborted, Reason: reason, Row: history.Attempt{Outcome: history.Aborted, Why: reason}}
}
