package gate

import "slices"

// A Refusal is the reason why some work does not land.
type Refusal struct {
	Kind   RefusalKind
	Reason string
	// Output is the end of what a failed check or setup printed. Log is the file with all of it.
	Output, Log string
	// InSetup is set if the setup failed, so that no check ran.
	InSetup bool
}

// A RefusalKind is the class of a refusal. Among other things, it decides whether the attempt counts as a failure.
type RefusalKind int

// The kinds of refusal.
const (
	// BrokenRule is for work that does not merge, or does what no agent may, like deleting a protected file.
	BrokenRule RefusalKind = iota
	// GaveUp is for a failure that the agent itself recorded.
	GaveUp
	// CheckFailed is for a check or a setup that failed on the work.
	CheckFailed
	// OldCheckFailed is for work that changed some tests, and fails a check when that runs with the old tests.
	OldCheckFailed
	// Interrupted is for checks that did not finish, because the run was stopped.
	Interrupted
	// Reworded is for work on a task that the user has since reworded, or whose id now belongs to another task.
	Reworded
	// CheckLater is for a step that is meant to leave the checks failing until the next step.
	CheckLater
	// Blocked is for good work that waits for the user, as when their uncommitted edits are in its way.
	Blocked
)

// Is reports whether there is a refusal, and it has one of the kinds.
func (r *Refusal) Is(kinds ...RefusalKind) bool { return r != nil && slices.Contains(kinds, r.Kind) }

// WithLog returns a copy whose reason names the log, if there is one.
func (r Refusal) WithLog() *Refusal {
	if r.Log != "" {
		r.Reason += "; see " + r.Log
	}
	return &r
}
