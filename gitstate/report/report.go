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
	// Lists is set if each phase is a task list, and each plan a box.
	Lists bool `json:"lists"`
	// Since is the start of the period, and zero for the whole history.
	Since time.Time `json:"since,omitzero"`

	// Completed counts the plans completed in the period, and Failures its
	// outcomes FAILURE, RETRY and ABORTED.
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
	// Questions are those that await an answer, oldest first.
	Questions []Note `json:"questions"`
	// Archived are the task lists that were moved to an archive, and so no longer count in Plans.
	Archived []Phase `json:"archived"`

	// Tasks, Events, BurnUp and Runs are of the period, oldest first.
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

// Counts count the plans in scope. Total adds to Written the plans that the roadmap only lists.
type Counts struct {
	Completed int `json:"completed"`
	Written   int `json:"written"`
	Total     int `json:"total"`
}

// A Phase is a phase in scope.
type Phase struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Completed int    `json:"completed"`
	Total     int    `json:"total"`
	// InPeriod counts the complete plans that were completed in the period.
	InPeriod int  `json:"in_period"`
	Current  bool `json:"current"`
	// State is one of those in docs/plans.md.
	State string `json:"state"`
}

// A Doubt is something in the files that may make an answer wrong.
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

// PlanOf returns the name of a plan.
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
	// Started is when the work probably began: the time of the last other activity before the
	// task's first commit. If there was none, it is zero, and so is Seconds.
	Started time.Time `json:"started,omitzero"`
	// Last is the time of the newest outcome.
	Last    time.Time `json:"last,omitzero"`
	Seconds int64     `json:"seconds,omitzero"`
	// Evidence is empty unless the task is complete, or in the report's Focus.
	Evidence

	// key is the same for all spellings of the id, such as "2-1" and "02-01".
	key string
	// previous is the earlier task with the same id, as in an earlier milestone.
	previous *Task
	// events are the task's outcomes, and streak the failures in a row with which they end.
	events, streak []Event
	completion     *completion
	// numbers are those of the task's commits, and landings those of runs, both oldest first.
	numbers  []int
	landings []*landing
}

// A State is how a Task stands.
type State string

// The states of a task.
const (
	Complete State = "complete"
	Reopened State = "reopened" // completed, and then its summary was taken back
	Done     State = "done"     // a success at a step that is not an open plan, such as planning a phase
	Open     State = "open"
	Skipped  State = "skipped"
)

// An Event is an outcome.
type Event struct {
	Time    time.Time       `json:"time"`
	Outcome history.Outcome `json:"outcome"`
	ID      string          `json:"id"`
	Text    string          `json:"text"`
	// Commit is empty if only the history table tells of the event.
	Commit string `json:"commit,omitempty"`

	// key is that of the event's task, and number that of its commit or 0.
	key    string
	number int
	// hasRow is set if the history has a row for the event, and lacksZone if that row is so old
	// that its time has no zone.
	hasRow, lacksZone bool
	// sortTime and sortNumber give the event its place among the others.
	sortTime   time.Time
	sortNumber int
	// completion is set for the success that completed a plan.
	completion *completion
}

// IsNote reports whether the event is a question or an answer, and no attempt.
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

// A Point counts the plans of all milestones at one time.
type Point struct {
	Time      time.Time `json:"time"`
	Completed int       `json:"completed"`
	Written   int       `json:"written"`
}

// Took returns how long the task took, or has taken so far.
func (t Task) Took() time.Duration { return time.Duration(t.Seconds) * time.Second }

// Median returns the median time of the period's completed plans, or 0.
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
