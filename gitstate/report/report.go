// Package report tells what happened in a project: which plans were completed,
// in how many attempts and how long, and what is stuck. It reads the commits
// themselves, so it also covers the time before gsd-state kept a history.
package report

import (
	"slices"
	"strconv"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/seq"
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

	// These say where the project stands, whatever the period.
	Plans      Counts  `json:"plans"`
	Percent    int     `json:"percent"`
	Phases     []Phase `json:"phases"`
	Next       Next    `json:"next"`
	Stuck      []Stuck `json:"stuck"`
	LeftBehind []Plan  `json:"left_behind"`
	Doubts     []Doubt `json:"doubts"`
	// Questions are those that await an answer, oldest first.
	Questions []Note `json:"questions"`
	// Archived are the task lists that have left the total.
	Archived []Phase `json:"archived"`

	// These are of the period, oldest first.
	Tasks  []Task  `json:"tasks"`
	Events []Event `json:"events"`
	BurnUp []Point `json:"burn_up"`
	// Runs are the logs of "gsd-state run" in this working tree.
	Runs []runlog.Run `json:"runs"`
	// Run is the one that is under way, if any.
	Run *runlog.Live `json:"run,omitempty"`

	Work

	// top is the working tree, and dir the project's directory. The secrets to mask are read
	// from their .env files.
	top, dir string
}

// Counts are those of the plans in scope.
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

// A Plan names a plan, or another task.
type Plan struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

// Stuck is an open task whose last attempts failed.
type Stuck struct {
	Plan
	// Failures are those in a row, oldest first.
	Failures []Event `json:"failures"`
}

// A Task is the work on one plan, or other task, from its first attempt to its
// end. It counts all of that work, also what came before the period.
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
	// Evidence is never nil in a Report. It is empty unless the task is complete.
	*Evidence
}

// A State is how a Task stands.
type State string

// The states of a task.
const (
	Complete State = "complete"
	Reopened State = "reopened" // completed, and then its summary was taken back
	Done     State = "done"     // a success at something that is no open plan
	Open     State = "open"
	Skipped  State = "skipped"
)

// An Event is an outcome.
type Event struct {
	Time    time.Time `json:"time"`
	Outcome string    `json:"outcome"`
	ID      string    `json:"id"`
	Text    string    `json:"text"`
	// Commit is empty if only the history table tells of the event.
	Commit string `json:"commit,omitempty"`

	key       string // of its task, however the id is spelled
	number    int    // of its commit, or 0
	turn      moment // its place among the events
	completes *completion
}

// Failed reports whether the outcome is FAILURE, RETRY or ABORTED.
func (e Event) Failed() bool { return history.Outcome(e.Outcome).Failed() }

const (
	success = string(history.Success)
	skipped = string(history.Skipped)
)

// A Point counts the plans of all milestones at one time.
type Point struct {
	Time      time.Time `json:"time"`
	Completed int       `json:"completed"`
	Written   int       `json:"written"`
}

// KeepTasks narrows the period to some of its tasks.
func (r *Report) KeepTasks(isWanted func(Task) bool) {
	r.Tasks = slices.DeleteFunc(r.Tasks, func(t Task) bool { return !isWanted(t) })
	r.Events = slices.DeleteFunc(r.Events, func(e Event) bool {
		return !slices.ContainsFunc(r.Tasks, func(t Task) bool { return t.ID == e.ID })
	})
	r.Completed = len(seq.Filter(r.Tasks, func(t Task) bool { return t.State == Complete }))
	r.Failures = len(seq.Filter(r.Events, Event.Failed))
}

// Took returns how long the task took, or has taken so far.
func (t Task) Took() time.Duration { return time.Duration(t.Seconds) * time.Second }

// Median returns the median time of the period's completed plans, or 0.
func (r *Report) Median() time.Duration { return r.quantile(0.5) }

func (r *Report) quantile(q float64) time.Duration {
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
	at := q * float64(len(times)-1)
	below := times[int(at)]
	return below + time.Duration((at-float64(int(at)))*float64(times[min(int(at)+1, len(times)-1)]-below))
}
