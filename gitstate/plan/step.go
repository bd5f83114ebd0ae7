package plan

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/shell"
)

// An Action is the kind of thing to do next.
type Action string

// The actions, as status --json names them.
const (
	Execute Action = "execute"
	Write   Action = "plan"
	Verify  Action = "verify"
	Done    Action = "done"
)

// A Step is one thing to do: to execute a plan, or to plan or verify a phase.
type Step struct {
	Action Action
	// Phase is "" for a step that belongs to no phase, such as writing the first roadmap.
	Phase Number
	// Plan is set if the action is Execute.
	Plan Plan
	// Command is what the user runs to do the step, such as /speckit.implement. It is empty if there is none.
	Command     string
	Description string
	// Read and Files are the files to read before the step: Read as shown to the user, and Files as paths from the
	// planning directory.
	Read, Files []string
	// Reason says in a sentence why the step is next, and Place is the line that shows why.
	Reason string
	Place
	NeedsPerson bool
	// LeftBehind is set if the step needs a person only because work has moved on to other lists.
	LeftBehind bool
}

// TaskID returns the id under which the history records attempts at the step, such as "02-01" or
// "verify-phase-2".
func (s Step) TaskID() string {
	switch {
	case s.Action == Execute:
		return s.Plan.ID.String()
	case s.Action == Done:
		return "milestone"
	case s.Phase == "":
		return string(s.Action)
	}
	return string(s.Action) + "-phase-" + string(s.Phase)
}

// WorkMayBeLeft reports whether any of the doubts says that work may be uncounted. If so, the step that it returns
// replaces "done" as the next step, and asks a person to look.
func WorkMayBeLeft(doubts []Doubt) (Step, bool) {
	for _, d := range doubts {
		if d.Unread || d.HidesWork {
			return Step{Action: Write, Place: d.Place, NeedsPerson: true, Reason: "There may be work left: " + d.Message + "."}, true
		}
	}
	return Step{}, false
}

// A Finish is the instructions that an unattended agent gets for one step.
type Finish struct {
	// Task is the text of the instructions. Leaves is a pattern, from the top of the repository, for the file that
	// the agent must write to complete the step. If it is "", a SUCCESS trailer completes the step.
	Task, Leaves string
	// Read are further files for the agent to read first, as paths from the top of the repository.
	Read []string
	// Template names GSD's template for the file that the agent must write.
	Template string
	// State are the files and directories that hold only plans and their status, as paths from the top of the
	// repository. An agent that changes nothing else has made no progress.
	State []string
}

// SuccessCommand returns the command that commits work and ticks its box.
func SuccessCommand(p Plan) string {
	return "gsd-state commit --outcome success --task " + shell.Word(p.ID.Text)
}

// Quote returns a task's own text, indented, for the instructions to an agent.
func Quote(text string) string {
	var quoted strings.Builder
	quoted.WriteString("The task reads:\n\n")
	for line := range strings.Lines(text) {
		quoted.WriteString(strings.TrimRight("    "+line, " \r\n") + "\n")
	}
	return quoted.String()
}
