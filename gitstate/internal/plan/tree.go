// Package plan computes progress from a project's plans: which there are, which
// are complete, and what comes next. It reads an fs.FS and knows nothing of the
// clock or the disk.
//
// Every path in this package starts at the planning directory, so a file
// outside it has a path such as "../specs/tasks.md".
package plan

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A Plan is a PLAN file, or a box in a list.
type Plan struct {
	ID ID
	// Dir and File are empty for a line of the roadmap.
	Dir, File string
	// Line is that of a box, from 1.
	Line      int
	Title     string
	Wave      int
	DependsOn []string
	Complete  bool
	// Stopped says why the plan's summary does not complete it.
	Stopped string
	// NeedsPerson is set for a plan that an agent cannot finish alone.
	NeedsPerson bool

	summary     string
	summaryLine int
	closesGaps  bool
}

// Task returns the plan as a task of the history: "02-01: Title".
func (p Plan) Task() string { return strings.TrimSuffix(p.ID.String()+": "+p.Title, ": ") }

// Path returns the path of the plan's file, or "".
func (p Plan) Path() string { return path.Join(p.Dir, p.File) }

// SummaryPath returns the path of a complete or stopped plan's summary, or "".
func (p Plan) SummaryPath() string {
	if p.summary == "" {
		return ""
	}
	return path.Join(p.Dir, p.summary)
}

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
)

// A Place is a line of a file, from 1, or with line 0 a whole file or directory.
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
	// Plans are in the order in which they should be done.
	Plans []Plan
	// Listed counts the roadmap's plan lines for a phase with no PLAN file yet.
	Listed int

	// The rest is set only in the phases of a Progress.
	State State
	// Reason says why the phase is in that state, and Cause where to see that.
	Reason string
	Cause  Place
	// PassedBy is set if work has moved on while the phase awaits its verdict.
	PassedBy bool
}

// Completed counts the phase's complete plans.
func (p Phase) Completed() int {
	count := 0
	for i := range p.Plans {
		if p.Plans[i].Complete {
			count++
		}
	}
	return count
}

// Finished reports whether the phase has plans and all are complete.
func (p Phase) Finished() bool { return len(p.Plans) > 0 && p.Completed() == len(p.Plans) }

// Over reports whether the phase asks for no more work.
func (p Phase) Over() bool { return p.State == Complete || p.State == Closed || p.PassedBy }

func incomplete(phase Phase) []Plan {
	var open []Plan
	for _, p := range phase.Plans {
		if !p.Complete {
			open = append(open, p)
		}
	}
	return open
}

// A Tree is a project's plans, read. It never changes.
type Tree struct {
	// Checklist is set if the plans are boxes, which a success ticks.
	Checklist bool
	// Roadmap is the roadmap's file name, or "" if there is none.
	Roadmap string
	// Skipped names the directories of phases/ that have plans and no number.
	Skipped []string
	Invalid []Invalid

	format Format
	source Source
	phases map[Number]*Phase
}

// phase returns the phase to fill in while the tree is loaded.
func (t *Tree) phase(n Number) *Phase {
	if t.phases[n] == nil {
		t.phases[n] = &Phase{Number: n}
	}
	return t.phases[n]
}

// Phase returns the phase of that number, in scope or not, which may be empty.
func (t *Tree) Phase(n Number) Phase {
	if phase := t.phases[n]; phase != nil {
		return *phase
	}
	return Phase{Number: n}
}

func (t *Tree) numbers() []Number { return slices.SortedFunc(maps.Keys(t.phases), Number.Compare) }

// Plans returns the plans of all phases, in scope or not, in order.
func (t *Tree) Plans() []Plan {
	var plans []Plan
	for _, n := range t.numbers() {
		plans = append(plans, t.phases[n].Plans...)
	}
	return plans
}

// Ticked returns a project of boxes as it is once these are ticked.
func (t *Tree) Ticked(ids map[ID]bool) *Tree {
	if !t.Checklist || len(ids) == 0 {
		return t
	}
	ticked := *t
	ticked.phases = maps.Clone(t.phases)
	for n, phase := range t.phases {
		copied := *phase
		copied.Plans = slices.Clone(phase.Plans)
		for i, p := range copied.Plans {
			copied.Plans[i].Complete = p.Complete || ids[p.ID]
		}
		ticked.phases[n] = &copied
	}
	return &ticked
}
