// Package plan computes progress from a project's plans: which there are, which
// are complete, and what comes next. It reads an fs.FS and knows nothing of the
// clock or the disk.
//
// Every path in this package starts at the planning directory, so a file
// outside it has a path such as "../specs/tasks.md".
package plan

import (
	"iter"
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
	inList      bool
}

// InList reports whether the plan is a box of a task list.
func (p Plan) InList() bool { return p.inList }

// IsCalled reports whether a task is the plan's id, with or without its list.
func (p Plan) IsCalled(task string) bool {
	word, _, _ := strings.Cut(task, " ")
	return TaskKey(task) == TaskKey(p.ID.text) ||
		p.inList && (strings.EqualFold(word, p.ID.text) || strings.EqualFold(word, p.ID.local()) || strings.EqualFold(task, p.Title))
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
	// Plans are in the order in which they should be done. A task list has
	// none here, since All reads them only when they are needed.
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

	list *list
}

// All returns the phase's plans.
func (p Phase) All() []Plan {
	if p.list != nil {
		return p.list.plans()
	}
	return p.Plans
}

// Written counts the phase's plans.
func (p Phase) Written() int {
	if p.list != nil {
		return p.list.total
	}
	return len(p.Plans)
}

// Completed counts the phase's complete plans.
func (p Phase) Completed() int {
	if p.list != nil {
		return p.list.done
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
	// Lists is set if those boxes are in task lists, and says where.
	Lists *Lists
	// Roadmap is the roadmap's file name, or "" if there is none.
	Roadmap string
	// Skipped names the directories of phases/ that have plans and no number.
	Skipped []string
	Invalid []Invalid

	format Format
	source Source
	phases map[Number]*Phase
	// resolved remembers the searches through task lists.
	resolved map[string][]Plan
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

// LacksRoadmap reports whether the project needs a roadmap, and has none.
func (t *Tree) LacksRoadmap() bool { return t.Roadmap == "" && t.Lists == nil }

// HasPhases reports whether there is any, in scope or not.
func (t *Tree) HasPhases() bool { return len(t.phases) > 0 }

// Complete returns the complete plans of all phases, in order.
func (t *Tree) Complete() iter.Seq[Plan] {
	return func(yield func(Plan) bool) {
		for _, n := range t.numbers() {
			if t.phases[n].Completed() == 0 {
				continue
			}
			for _, p := range t.phases[n].All() {
				if p.Complete && !yield(p) {
					return
				}
			}
		}
	}
}

// Plans returns the plans of all phases, in scope or not, in order.
func (t *Tree) Plans() []Plan {
	var plans []Plan
	for _, n := range t.numbers() {
		plans = append(plans, t.phases[n].All()...)
	}
	return plans
}
