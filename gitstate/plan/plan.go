// Package plan is the model of a project's plans: which there are, which are
// complete, what comes next, and what a commit did to them. Each way to keep
// plans in files is a Format, in a package below this one. None of them knows
// the clock or the disk.
//
// Every path starts at the planning directory, so a file outside it has a path
// such as "../specs/tasks.md". Globs start at the top of the repository.
package plan

import (
	"path"
	"slices"
	"strings"
)

// A Plan is a unit of work: a file of its own, or a box in a list.
type Plan struct {
	ID ID
	// Dir and File are empty for a plan that is only a line of the roadmap.
	Dir, File string
	// Line is the line of the plan's box, counted from 1, or 0 for a PLAN file.
	Line      int
	Title     string
	Wave      int
	DependsOn []string
	Complete  bool
	// Summary is the plan's SUMMARY file, if it has one. In GSD that file completes the plan, or says that work
	// stopped.
	Summary Place
	// Stopped says why the plan is incomplete although it has a summary, such as "its summary is
	// empty".
	Stopped string
	// Person says why the plan needs a person, or is "" if an agent can finish it alone.
	Person string

	// InList is set for a task in a task list or a tracker, and not for GSD's plans.
	InList bool
	// HasSteps is set for a task that is a heading. It is complete once the boxes below the heading are
	// ticked.
	HasSteps bool
	// DoneStatus is the status that completes a tracker's task, such as "Done". It is "" for a box.
	DoneStatus string
	// Groups is set for a parent box with no work of its own. Closes, set on a complete plan, has the plan's
	// ancestors of that kind that are still open although all their children are done.
	Groups bool
	Closes []ID
	// Was is the id that the plan had before the change that completed it. It is set only in Diff.Completed.
	Was ID
}

// IsCalled reports whether task, the value of a GSD-Task trailer, names the plan. A box also answers to its short
// id, such as T012, and to its title.
func (p Plan) IsCalled(task string) bool {
	word, _, _ := strings.Cut(task, " ")
	return TaskKey(task) == TaskKey(p.ID.Text) ||
		p.InList && (strings.EqualFold(word, p.ID.Text) || strings.EqualFold(word, p.ID.Short()) || strings.EqualFold(task, p.Title))
}

// Task returns the plan as the history's Task column has it: "02-01: Title".
func (p Plan) Task() string { return strings.TrimSuffix(p.ID.Text+": "+p.Title, ": ") }

// Path returns the path of the plan's file, or "".
func (p Plan) Path() string { return path.Join(p.Dir, p.File) }

// A State is how far a phase has come.
type State string

// The states, as status --json names them.
const (
	Unplanned  State = "unplanned"
	Open       State = "open"
	Unverified State = "unverified"
	Gaps       State = "gaps"
	Human      State = "human"
	Complete   State = "complete"
	Closed     State = "closed"

	// A phase that does not count towards progress is either archived or excluded.
	Archived State = "archived"
	Excluded State = "excluded"
)

// A Place is a line of a file, counted from 1. With line 0 it is the whole file or directory.
type Place struct {
	Path string
	Line int
}

// A Phase is a group of plans.
type Phase struct {
	Number Number
	Name   string
	// Path is the phase's list or directory, if it has one.
	Path string
	// Plans are in the order in which they should be done. For a task list it is nil and Counted is set, since a
	// project may have too many boxes to keep in memory.
	Plans   []Plan
	Counted *Counted
	// Listed counts the plans that the roadmap lists and that have no PLAN file yet.
	Listed int

	// State and the fields below it are set only in the phases that Tree.Progress and Tree.OutOfScope return.
	State State
	// Reason explains the phase's State in words, and Cause is the file and line that show it.
	Reason string
	Cause  Place
	// PassedBy is set if work has gone on to a later phase while this one is still to be
	// verified.
	PassedBy bool
	// LeftBehind is set for a task list that has open boxes, but that work has abandoned for other lists.
	LeftBehind bool
}

// Counted stands in for a task list's plans, to save memory: it has their counts, and Read parses them on demand.
type Counted struct {
	Completed, Written int
	Read               func() []Plan
}

// All returns the phase's plans.
func (p Phase) All() []Plan {
	if p.Counted != nil {
		return p.Counted.Read()
	}
	return p.Plans
}

// Incomplete returns the plans that are yet to be completed.
func (p Phase) Incomplete() []Plan {
	open := slices.Grow([]Plan(nil), p.Written()-p.Completed())
	for _, plan := range p.All() {
		if !plan.Complete {
			open = append(open, plan)
		}
	}
	return open
}

// Written counts the phase's plans.
func (p Phase) Written() int {
	if p.Counted != nil {
		return p.Counted.Written
	}
	return len(p.Plans)
}

// Completed counts the phase's complete plans.
func (p Phase) Completed() int {
	if p.Counted != nil {
		return p.Counted.Completed
	}
	count := 0
	for i := range p.Plans {
		if p.Plans[i].Complete {
			count++
		}
	}
	return count
}

// Finished reports whether the phase has plans and all are complete.
func (p Phase) Finished() bool { return p.Written() > 0 && p.Completed() == p.Written() }

// Over reports whether the phase needs no more work: it is complete or closed, or work went on without verifying
// it.
func (p Phase) Over() bool { return p.State == Complete || p.State == Closed || p.PassedBy }

// Phases are in the order of their numbers.
type Phases []Phase

// Find returns the phase of that number. If there is none, it returns a phase with no plans.
func (phases Phases) Find(n Number) (Phase, bool) {
	i, found := slices.BinarySearchFunc(phases, n, func(p Phase, n Number) int { return p.Number.Compare(n) })
	if !found {
		return Phase{Number: n}, false
	}
	return phases[i], true
}

// Sort puts the phases in order.
func (phases Phases) Sort() {
	slices.SortStableFunc(phases, func(a, b Phase) int { return a.Number.Compare(b.Number) })
}
