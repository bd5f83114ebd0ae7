// Package report tells what happened in a project: which plans were completed,
// in how many attempts and how long, and what is stuck. It reads the commits
// themselves, so it also covers the time before gsd-state kept a history.
package report

import (
	"slices"
	"strconv"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Report describes a period that ends at a commit. Its lists are never nil,
// and its times are in UTC.
type Report struct {
	Project string `json:"project"`
	Commit  string `json:"commit"`
	// Lists is set if the project's plans are checklists: each phase is then a list, and each plan a box.
	Lists bool `json:"lists"`
	// Since is the start of the period, and zero for the whole history.
	Since time.Time `json:"since,omitzero"`

	// Completed counts the plans completed in the period, and Failures the period's FAILURE, RETRY and ABORTED
	// outcomes.
	Completed int `json:"completed"`
	Failures  int `json:"failures"`

	// The fields from Plans to Archived say where the project stands, whatever the period.
	Plans      Counts  `json:"plans"`
	Percent    int     `json:"percent"`
	Phases     []Phase `json:"phases"`
	Next       Next    `json:"next"`
	Stuck      []Stuck `json:"stuck"`
	LeftBehind []Plan  `json:"left_behind"`
	Doubts     []Doubt `json:"doubts"`
	// Questions are the agents' questions that await an answer, oldest first.
	Questions []Note `json:"questions"`
	// Archived are the task lists that were moved to an archive, and so no longer count in Plans.
	Archived []Phase `json:"archived"`

	// Tasks, Events, BurnUp and Runs cover only the report's period, oldest first.
	Tasks  []Task  `json:"tasks"`
	Events []Event `json:"events"`
	BurnUp []Point `json:"burn_up"`
	// Runs are the logs of "gsd-state run" in this working tree.
	Runs []runlog.Run `json:"runs"`
	// Run is the run that is under way, if any.
	Run *runlog.Live `json:"run,omitempty"`

	Board

	// top is the working tree, and dir the project's directory. The secrets to mask are read
	// from their .env files.
	top, dir string
}

// Counts count the plans that make up the project's progress. Total is Written plus the plans that the roadmap
// lists but that have no file yet.
type Counts struct {
	Completed int `json:"completed"`
	Written   int `json:"written"`
	Total     int `json:"total"`
}

// A Phase is the progress of one phase or task list.
type Phase struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Completed int    `json:"completed"`
	Total     int    `json:"total"`
	// InPeriod is how many of the Completed plans were completed in the report's period.
	InPeriod int  `json:"in_period"`
	Current  bool `json:"current"`
	// State is the phase's state, such as "archived". docs/plans.md lists them.
	State string `json:"state"`
}

// A Doubt is a problem, such as an unreadable line in a plan, that may make the reported progress wrong.
type Doubt struct {
	// Path starts at the top of the working tree. Line is 0 for a whole file.
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// String returns "path:line: message" as one line.
func (d Doubt) String() string {
	place := d.Path
	if d.Line > 0 {
		place += ":" + strconv.Itoa(d.Line)
	}
	return textfile.Visible(place + ": " + d.Message)
}

// Next is what to do next.
type Next struct {
	Action      string `json:"action"`
	Command     string `json:"command"`
	Description string `json:"description"`
	Reason      string `json:"reason"`
	NeedsPerson bool   `json:"needs_person"`

	task string
}

// A Plan names a plan, or a step that is no plan, such as "verify-phase-2".
type Plan struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// PlanOf returns a plan's id and title.
func PlanOf(p plan.Plan) Plan { return Plan{p.ID.String(), p.Title} }

// Stuck is an open task whose last attempts failed.
type Stuck struct {
	Plan
	// Failures are the task's last failures in a row, oldest first.
	Failures []Event `json:"failures"`
}

// A Task is the work on one plan or other step, from the first attempt to the last. Its counts
// include the attempts that came before the report's period.
type Task struct {
	Plan
	State    State `json:"state"`
	Attempts int   `json:"attempts"`
	Failures int   `json:"failures"`
	// Started is when the work probably began: at the last outcome or change of plans before the task's first
	// commit. If there was none, Started and Seconds are zero.
	Started time.Time `json:"started,omitzero"`
	// Last is the time of the newest outcome.
	Last    time.Time `json:"last,omitzero"`
	Seconds int64     `json:"seconds,omitzero"`
	// Evidence is filled in for a complete task, or for the tasks that Options.Focus selects.
	Evidence

	// key is the normalised id, which is the same for "2-1" and "02-01".
	key string
	// previous is the earlier task with the same id, as in an earlier milestone.
	previous *Task
	// events are the task's outcomes. streak is the unbroken series of failures at their end.
	events, streak []Event
	completion     *completion
	// numbers are the task's commits, as indexes in the log, and landings the work that runs landed for it. Both
	// are oldest first.
	numbers  []int
	landings []*landing
}

// A State says whether a Task is complete, open, skipped and so on.
type State string

// The states of a task.
const (
	Complete State = "complete"
	Reopened State = "reopened" // completed, and then its summary was removed or its box unticked
	Done     State = "done"     // a success at a step that is not an open plan, such as planning a phase
	Open     State = "open"
	Skipped  State = "skipped"
)

// An Event is one outcome of a task, such as a failed attempt or a success.
type Event struct {
	Time    time.Time       `json:"time"`
	Outcome history.Outcome `json:"outcome"`
	ID      string          `json:"id"`
	Text    string          `json:"text"`
	// Commit is the id of the commit that records the event, or "" if only a history row does.
	Commit string `json:"commit,omitempty"`

	// key is the task's normalised id, and number the index in the log of the event's commit, or 0.
	key    string
	number int
	// hasRow is set if the history has a row for the event, and lacksZone if that row is so old
	// that its time has no zone.
	hasRow, lacksZone bool
	// sortTime and sortNumber are what events are sorted by: usually Time, and then the commit's index in the log.
	sortTime   time.Time
	sortNumber int
	// completion is set for the success that completed a plan.
	completion *completion
}

// IsNote reports whether the event records a question or an answer, rather than an attempt.
func (e Event) IsNote() bool {
	_, isNote := history.NoteOf(history.Row{Outcome: e.Outcome, Task: e.ID + ": " + e.Text})
	return isNote
}

// A Note is an agent's question about a step, or a person's answer.
type Note struct {
	// Kind is "question" or "answer".
	Kind  string `json:"kind"`
	Task  string `json:"task"`
	Title string `json:"title"`
	// Text may have several lines.
	Text string    `json:"text"`
	Time time.Time `json:"time"`
}

// A Point is a point of the chart: how many plans, over all milestones, were completed and written at one time.
type Point struct {
	Time      time.Time `json:"time"`
	Completed int       `json:"completed"`
	Written   int       `json:"written"`
}

// Took returns how long the task took, or has taken so far.
func (t Task) Took() time.Duration { return time.Duration(t.Seconds) * time.Second }

// Median returns the median of how long the period's completed plans took, or 0.
func (r *Report) Median() time.Duration {
	var times []time.Duration
	for _, task := range r.Tasks {
		if task.State == Complete && task.Seconds > 0 {
			times = append(times, task.Took())
		}
	}
	if times == nil {
		return 0
	}
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
