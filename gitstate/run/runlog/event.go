// Package runlog writes and reads the event log of "gsd-state run", and sums it up. The outcomes that count are in
// git; this log adds which agent worked, the waits, and where the output of agents and checks is.
package runlog

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Kind is the type of an Event.
type Kind string

// These kinds are about the run as a whole.
const (
	Start    Kind = "start"
	Scope    Kind = "scope"
	Position Kind = "position"
	Stopping Kind = "stopping"
	Note     Kind = "note"
	End      Kind = "end"
)

// These kinds of event mark the start of a part of an attempt, or of the pause after it.
const (
	Setup   Kind = "setup"
	Attempt Kind = "attempt"
	Merge   Kind = "merge"
	Check   Kind = "check"
	Pause   Kind = "pause"
)

// These are the outcomes of an attempt.
const (
	Success  Kind = "success"
	Failure  Kind = "failure"
	Progress Kind = "progress"
	Wait     Kind = "wait"
	Aborted  Kind = "aborted"
	// Asked is for an agent that has put a question to a person.
	Asked Kind = "asked"
	// Halted is for an agent that lacks an account, a permission or a budget, which waiting does not mend.
	Halted Kind = "halted"
)

// Carried ends an attempt at a step that is meant to leave the checks failing. It is no
// outcome: a Success follows when the step lands together with the next one.
const Carried Kind = "carried"

// These kinds say why a step gets no further attempt. A step is Parked after too many attempts, or if the user asks.
const (
	Parked      Kind = "parked"
	NeedsPerson Kind = "needs_person"
	Claimed     Kind = "claimed"
)

// IsOutcome reports whether the event ends an attempt.
func (k Kind) IsOutcome() bool {
	return k == Success || k == Progress || k == Wait || k == Asked || k == Halted || k.IsStrike()
}

// IsStrike reports whether the outcome is a failed attempt. Too many in a row make the run give up on the step.
func (k Kind) IsStrike() bool { return k == Failure || k == Aborted }

// IsLeft reports whether the event says that the run skips a step from now on.
func (k Kind) IsLeft() bool { return k == Parked || k == NeedsPerson || k == Claimed }

// Heading returns the heading under which a report lists the steps that were skipped for this reason.
func (k Kind) Heading() string {
	switch k {
	case Parked:
		return "Parked"
	case Claimed:
		return "Claimed by others"
	}
	return "Needs a person"
}

// An Ending is why a run ended.
type Ending string

// An End event has Done, Left (work remains that no agent can do), Stopped or Broke (an error). A run with no End
// event is Running or Killed.
const (
	Done    Ending = "done"
	Left    Ending = "left"
	Stopped Ending = "stopped"
	Broke   Ending = "error"
	Running Ending = "running"
	Killed  Ending = "killed"
)

// An Event is one line of a run's events.jsonl, and of the output of "run --json".
type Event struct {
	Time  time.Time `json:"time"`
	Kind  Kind      `json:"event"`
	Task  string    `json:"task,omitempty"`
	Title string    `json:"title,omitempty"`
	// Attempt counts the attempts of this run at the task, from 1.
	Attempt int    `json:"attempt,omitzero"`
	Agent   string `json:"agent,omitempty"`
	Message string `json:"message,omitempty"`
	// Branch is the one that a run's work lands on. Only a Start event has it.
	Branch string `json:"branch,omitempty"`
	// Cause says why a Wait or Halted event happened: limit, outage, account, permission or budget.
	Cause string `json:"cause,omitempty"`
	// Landed is set if an attempt has moved the user's branch.
	Landed bool `json:"landed,omitempty"`
	// Output is the last lines that the failed check or agent printed.
	Output string `json:"output,omitempty"`
	// Seconds is how long an attempt took, or a pause will.
	Seconds float64 `json:"seconds,omitzero"`
	Log     string  `json:"log,omitempty"`
	// CheckLog is the log of the last check that ran.
	CheckLog string `json:"check_log,omitempty"`
	// OldCheckLog is the log of the failing old tests, if work has landed that changed those tests.
	OldCheckLog string `json:"old_check_log,omitempty"`
	// Usage and Session are set in outcomes. Session is the agent program's own id for the attempt.
	Usage
	Session string `json:"session,omitempty"`
	// Branches hold work on the task that is not merged.
	Branches []string `json:"branches,omitempty"`
	// Kept is a private folder beside the log, with the work that existed only in a deleted
	// workspace. It is set in a success, or in a note about the task.
	Kept string `json:"kept,omitempty"`
	// Also are the other plans that an attempt completed.
	Also   []string `json:"also,omitempty"`
	Plans  *Plans   `json:"plans,omitempty"`
	Ending Ending   `json:"ending,omitempty"`
	// Unchecked, in an End event, says why the work was not really tested, as when the run had no check.
	Unchecked string `json:"unchecked,omitempty"`
}

// Plans is the project's progress after an event: how many plans are complete, of how many.
type Plans struct {
	Completed int `json:"completed"`
	Total     int `json:"total"`
	Percent   int `json:"percent"`
	// Lists is set if the plans are the boxes of task lists.
	Lists bool `json:"lists,omitempty"`
}

func (p Plans) String() string {
	if p.Lists {
		return fmt.Sprintf("%d%% (%d/%d tasks)", p.Percent, p.Completed, p.Total)
	}
	return fmt.Sprintf("%d%% (%d/%d plans)", p.Percent, p.Completed, p.Total)
}

// Duration returns e.Seconds as a time.Duration.
func (e Event) Duration() time.Duration { return time.Duration(e.Seconds * float64(time.Second)) }

// Label names the task, as in "02-01 Sign in".
func (e Event) Label() string { return strings.TrimSpace(e.Task + " " + e.Title) }

// Logs returns the file names of all the event's logs.
func (e Event) Logs() []string {
	return slices.DeleteFunc([]string{e.Log, e.CheckLog, e.OldCheckLog}, func(log string) bool { return log == "" })
}

// Span returns a duration as "0.4s", "12s", "3m05s" or "1h02m".
func Span(d time.Duration) string {
	switch whole := d.Round(time.Second); {
	case d < time.Second:
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	case whole < time.Minute:
		return fmt.Sprintf("%ds", whole/time.Second)
	case whole < time.Hour:
		return fmt.Sprintf("%dm%02ds", whole/time.Minute, whole%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%dh%02dm", whole/time.Hour, whole%time.Hour/time.Minute)
	}
}

// itSaid separates the run's reason from the agent's own words in a message.
const itSaid = "; it said: "

// Quote appends an agent's own words to a reason. Do not commit the result: Unquoted takes the words off again.
func Quote(reason, words string) string {
	if words == "" {
		return reason
	}
	return reason + itSaid + words
}

// Unquoted returns a message without the agent's own words.
func Unquoted(message string) string {
	reason, _, _ := strings.Cut(message, itSaid)
	return reason
}
