package runlog

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/notice"
)

// A Run is a summary of one run, built from its events.
type Run struct {
	Started time.Time `json:"started"`
	// Last is the time of the newest event.
	Last   time.Time `json:"last"`
	Ending Ending    `json:"ending"`
	// Message says why the run ended.
	Message string `json:"message,omitempty"`
	// Unchecked says why the run's work was not really tested, as when it had no check.
	Unchecked string `json:"unchecked,omitempty"`
	// Branch is the branch that the run's work lands on, if that is known.
	Branch string `json:"branch,omitempty"`
	// Logs is the directory of the run's logs.
	Logs  string `json:"logs"`
	Plans Plans  `json:"plans"`
	// Attempts are the events that ended the run's attempts, oldest first.
	Attempts []Event `json:"attempts"`
	// Left has an event for each step that the run skipped, which says why.
	Left []Event `json:"left"`
	// Kept are the events that name a folder with work saved from a deleted workspace.
	Kept []Event `json:"kept,omitempty"`
	// Usage is the cost and tokens of all attempts together, and Tasks has the same for each task.
	Usage
	Tasks map[string]Usage `json:"tasks,omitempty"`
}

// Add updates the summary with the run's next event.
func (r *Run) Add(e Event) {
	if e.Kind == Start {
		*r = Run{Started: e.Time, Ending: Running, Branch: e.Branch, Logs: e.Log, Attempts: []Event{}, Left: []Event{}, Tasks: map[string]Usage{}}
	}
	r.Last = e.Time
	if e.Plans != nil {
		r.Plans = *e.Plans
	}
	if e.Kept != "" {
		r.Kept = append(r.Kept, Event{Time: e.Time, Kind: e.Kind, Task: e.Task, Title: e.Title, Kept: e.Kept})
	}
	switch {
	case e.Kind == End:
		r.Ending, r.Message, r.Unchecked = e.Ending, e.Message, e.Unchecked
	case e.Kind.IsLeft():
		r.Left = append(r.Left, e)
	case e.Kind.IsOutcome():
		e.Output = "" // the log has the output, and a long night has many attempts
		r.Attempts = append(r.Attempts, e)
	}
	if e.Usage != (Usage{}) {
		r.Usage, r.Tasks[e.Task] = r.Plus(e.Usage), r.Tasks[e.Task].Plus(e.Usage)
	}
	if e.Kind == Attempt { // a step that was set aside has been taken up again
		r.Left = slices.DeleteFunc(r.Left, func(left Event) bool { return left.Task == e.Task })
	}
	if e.Ending == Done {
		r.Left = []Event{}
	}
}

// Only returns the attempts that had one of these outcomes.
func (r *Run) Only(kinds ...Kind) []Event {
	return slices.DeleteFunc(slices.Clone(r.Attempts), func(e Event) bool { return !slices.Contains(kinds, e.Kind) })
}

// LeftAs returns the steps that the run skipped for one reason: Parked, NeedsPerson or Claimed.
func (r *Run) LeftAs(kind Kind) []Event {
	return slices.DeleteFunc(slices.Clone(r.Left), func(e Event) bool { return e.Kind != kind })
}

// Headline is such as "3 steps done in 7 attempts, 2 failed, 1 met a limit".
func (r *Run) Headline() string {
	parts := []string{notice.Counted(len(r.Only(Success)), "step") + " done in " + notice.Counted(len(r.Attempts), "attempt")}
	if failed := len(r.Only(Failure, Aborted)); failed > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", failed))
	}
	waits := r.Only(Wait)
	limits := len(slices.DeleteFunc(waits, func(e Event) bool { return e.Cause == "outage" }))
	if limits > 0 {
		parts = append(parts, fmt.Sprintf("%d met a limit", limits))
	}
	if outages := len(waits) - limits; outages > 0 {
		parts = append(parts, fmt.Sprintf("%d met an outage", outages))
	}
	if spent := r.Spent(); spent != "" {
		parts = append(parts, spent)
	}
	return strings.Join(parts, ", ")
}

// State says how the run ended, or that it has not.
func (r *Run) State() string {
	switch r.Ending {
	case Running:
		return "still running"
	case Killed:
		return "killed; a new run goes on from there"
	}
	return r.Message
}

// Live is a run that is under way.
type Live struct {
	// Attempts are those that have not ended. There are none during a pause.
	Attempts []LiveAttempt `json:"attempts"`
}

// A LiveAttempt is an attempt that has not ended.
type LiveAttempt struct {
	Task    string    `json:"task"`
	Title   string    `json:"title"`
	Attempt int       `json:"attempt"`
	Agent   string    `json:"agent"`
	Began   time.Time `json:"began"`
	// Log is the path of the agent's log, or "" until the agent starts.
	Log string `json:"log"`
	// Stage is "opening", "working", "judging", "moving" or "closing".
	Stage string `json:"stage"`
}
