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

// Next is what to do next.
type Next struct {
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
func (n Next) TaskID() string {
	switch {
	case n.Action == Execute:
		return n.Plan.ID.String()
	case n.Action == Done:
		return "milestone"
	case n.Phase == "":
		return string(n.Action)
	}
	return string(n.Action) + "-phase-" + string(n.Phase)
}

// WorkMayBeLeft returns a step for a person, to be given instead of "done", if one of the
// doubts means that there may be uncounted work.
func WorkMayBeLeft(doubts []Doubt) (Next, bool) {
	for _, d := range doubts {
		if d.Unread || d.HidesWork {
			return Next{Action: Write, Place: d.Place, NeedsPerson: true, Reason: "There may be work left: " + d.Message + "."}, true
		}
	}
	return Next{}, false
}
