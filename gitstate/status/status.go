// Package status says where a project stands, and briefs a fresh agent on it.
package status

import (
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// Status is where a project stands, as of a commit.
type Status struct {
	// Project is the planning directory. Commit is empty in a repository with no commits.
	Project string `json:"project"`
	Commit  string `json:"commit"`
	// Lists is set if the project is planned in task lists. "Phase" then means a list, and "plan" one of its
	// boxes.
	Lists bool `json:"lists"`
	// Adopted is set once gsd-state has written to STATE.md.
	Adopted bool          `json:"adopted"`
	Plans   report.Counts `json:"plans"`
	Percent int           `json:"percent"`
	// Phase is the current phase, and Phases are all the phases that count towards Percent.
	Phase  Phase   `json:"phase"`
	Phases []Phase `json:"phases"`
	// OutOfScope are the phases that do not count. Their state is "archived" or "excluded".
	OutOfScope []Phase `json:"out_of_scope"`
	Next       Next    `json:"next"`
	// Uncommitted are the plans that are complete in the working tree, but not in Commit.
	Uncommitted []string `json:"uncommitted"`
	// LeftBehind are the incomplete plans of earlier phases, or the first open box of each list
	// that the work has moved on from.
	LeftBehind []string       `json:"left_behind"`
	Claims     []board.Item   `json:"claims"`
	Doubts     []report.Doubt `json:"doubts"`
	// Questions are the agents' questions that await an answer, oldest first.
	Questions []report.Note `json:"questions"`
	// Notes are the questions and answers of the next step.
	Notes []report.Note `json:"notes"`
	// HooksMissed is set if commits were made without gsd-state's hooks running.
	HooksMissed bool `json:"hooks_missed"`
	// Run is the `gsd-state run` that is under way in this working tree, if any.
	Run *runlog.Live `json:"run,omitempty"`
	// Unmerged is a branch on which `run --onto` has landed work that the checked-out branch
	// lacks.
	Unmerged *Unmerged `json:"unmerged_branch,omitempty"`
}

// Unmerged is the progress on a branch that `run --onto` has landed work on.
type Unmerged struct {
	Branch string        `json:"branch"`
	Plans  report.Counts `json:"plans"`
	// Questions are the agents' questions that await an answer on the branch of `run --onto`, oldest first.
	Questions []report.Note `json:"questions"`
}

// PhaseLabel names one of the phases in a sentence: "phase 2 (API)".
func (s Status) PhaseLabel(p Phase) string {
	if s.Lists {
		return "list " + p.ID
	}
	return strings.TrimSuffix("phase "+p.ID+" ("+p.Name+")", " ()")
}

// Unit is the word for a piece of work in this project: "task" or "plan".
func (s Status) Unit() string {
	if s.Lists {
		return "task"
	}
	return "plan"
}

// Count returns "2/3 plans", and says how many phases are unplanned, if any.
func (s Status) Count() string {
	p := plan.Progress{Completed: s.Plans.Completed, Total: s.Plans.Total, Nouns: plan.Nouns{Plan: s.Unit()}}
	for _, phase := range s.Phases {
		if phase.State == string(plan.Unplanned) && phase.Plans.Total == 0 && !s.Lists {
			p.Unplanned++
		}
	}
	return p.Count()
}

// A Place is a file's path from the top of the working tree, and a line in it. Line is 0 for a whole file or
// directory.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// A Phase is a phase of the roadmap, or a task list. Its ID is empty if the project has no
// current phase.
type Phase struct {
	ID    string        `json:"id"`
	Name  string        `json:"name"`
	Plans report.Counts `json:"plans"`
	// Path is the phase's directory or the task list's file, if there is one.
	Path string `json:"path"`
	// State is "unplanned", "open", "unverified", "gaps", "human", "complete" or "closed". Reason
	// says why, and Cause is the place in the plans that shows it.
	State  string `json:"state"`
	Reason string `json:"reason"`
	Cause  Place  `json:"cause"`
}

// Next is what to do next.
type Next struct {
	// Action is "execute", "plan", "verify" or "done".
	Action      string   `json:"action"`
	Plan        string   `json:"plan"`
	Command     string   `json:"command"`
	Description string   `json:"description"`
	Read        []string `json:"read"`
	// Reason says why this step is next, and Place is the line of the plans that shows it.
	Reason string `json:"reason"`
	Place
	// DoneStatus is the value to write into the task's status field once it is done, in formats that have no box
	// to tick.
	DoneStatus string `json:"done_status,omitempty"`
	// NeedsPerson is set if an agent cannot do this alone.
	NeedsPerson bool `json:"needs_person"`
	// Failures are the latest attempts at the step, if they failed, newest first.
	Failures []Row `json:"failures"`
}

// A Row is one outcome in the history, as JSON shows it.
type Row struct {
	N       int       `json:"n"`
	Time    time.Time `json:"time"`
	Outcome string    `json:"outcome"`
	Task    string    `json:"task"`
}
