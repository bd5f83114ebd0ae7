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
	Read        []string
	// Reason says in a sentence why this is next, and Place where to see that.
	Reason string
	Place
	NeedsPerson bool

	state State // of the phase that is to be planned or verified
	// paths are those of Read, if these are not just names of files.
	paths []string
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
