package plan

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
	// Phase is the one that the step is in, if any.
	Phase Number
	// Plan is set if the action is Execute.
	Plan Plan
	// Command is empty if there is nothing to run.
	Command     string
	Description string
	// Read names the files to read as the Format's users would, and Files has
	// their paths.
	Read, Files []string
	// Reason says in a sentence why this is next, and Place where to see that.
	Reason string
	Place
	NeedsPerson bool
	// LeftBehind is set if it needs a person only because work has left its phase.
	LeftBehind bool
}

// TaskID returns the id under which the history knows attempts at this.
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

// WorkMayBeLeft returns a step for a person, to be given instead of "done", if one of the
// doubts means that there may be uncounted work.
func WorkMayBeLeft(doubts []Doubt) (Step, bool) {
	for _, d := range doubts {
		if d.Unread || d.HidesWork {
			return Step{Action: Write, Place: d.Place, NeedsPerson: true, Reason: "There may be work left: " + d.Message + "."}, true
		}
	}
	return Step{}, false
}
