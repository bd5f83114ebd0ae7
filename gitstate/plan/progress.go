package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
)

// Hints are facts from outside the plans that help to choose the current phase and the
// next step.
type Hints struct {
	// Milestone is the `milestone` in STATE.md's frontmatter, which may narrow the scope.
	Milestone string
	// Anchor is the phase that the latest work was in; see Diff.Anchor.
	Anchor Number
	// Stated is the phase that STATE.md names.
	Stated Number
	// StatedOver is set if STATE.md calls the Stated phase complete or left behind.
	StatedOver bool
	// StatedNext is the Description of the next step in STATE.md.
	StatedNext string
	// Spelling comes from the settings or from STATE.md, and may be "". Fallback is used if the roadmap
	// shows no spelling either.
	Spelling, Fallback Spelling

	// Whole asks for the answers that STATE.md does not hold, such as all the lists that are left
	// behind. They may need a search of git's history.
	Whole bool
	// Checkout is nil when the Progress is to be written into STATE.md, since STATE.md must depend on
	// committed files alone.
	Checkout *Checkout
}

// A Checkout is a working tree and its environment, where a tool may note its current task
// list outside of git.
type Checkout struct {
	// Files is the working tree, and Top is its path on disk.
	Files  fs.FS
	Top    string
	Branch string
	Getenv func(name string) string
}

// A Doubt is something in the files that may make the answer wrong.
type Doubt struct {
	Place
	Message string
	// Unread is set if part of the project could not be read or placed, so that
	// neither the counts nor "done" can be trusted.
	Unread bool
	// HidesWork is set if the counts are right, but there may be more work that is not counted.
	HidesWork bool
}

// Progress is where a project stands.
type Progress struct {
	// Phases are those in scope, in order.
	Phases Phases
	// Current has no Number when no phase is in scope.
	Current Phase

	Completed, Written, Total int
	// Unplanned counts the phases still to do that have no plan, written or listed.
	Unplanned int

	Next Step
	// LeftBehind are the incomplete plans that work has moved on from. For a task list it has only the
	// first open task.
	LeftBehind []Plan
	Doubts     []Doubt
	// OfLists is set if the phases are task lists, and the plans their boxes.
	OfLists bool
	Nouns   Nouns

	// Hints are the hints that Tree.Progress was given.
	Hints Hints
	// HasPlans is set if a phase in scope has a plan, including the open plans of a closed phase, which
	// Total leaves out.
	HasPlans bool
	// Shipped are the phases of the last milestone, if it has shipped and no new milestone has begun.
	Shipped Phases
}

// Final returns the progress to write into STATE.md, and reports whether that has numbers worth
// writing. Between two milestones it returns the progress of the milestone that shipped last.
func (p Progress) Final() (Progress, bool) {
	if len(p.Shipped) > 0 && p.Next.Action == Done {
		p.Phases, p.Shipped = p.Shipped, nil
		p.Current = p.Phases[len(p.Phases)-1]
		p.count()
	}
	nothingToCount := len(p.Phases) == 0 || p.Total == 0 && p.Next.Action == Done && !p.HasPlans
	return p, !p.Unread() && (p.OfLists || !nothingToCount)
}

// Progress computes where the project stands.
func (t *Tree) Progress(from Hints) Progress {
	p := t.Locate(from)
	p.Hints, p.OfLists, p.Nouns = from, t.OfLists(), t.Nouns
	p.Doubts = append(p.Doubts, t.passedOverDoubts(p.Next.Action == Done)...)
	p.count()
	return p
}

func (p *Progress) count() {
	for _, phase := range p.Phases {
		p.Completed += phase.Completed()
		p.Written += phase.Written()
		p.Total += phase.Written() + phase.Listed
		if phase.State == Unplanned && phase.Written()+phase.Listed == 0 && !p.OfLists {
			p.Unplanned++
		}
	}
}

// Share returns how much is complete, as a fraction. A phase with no plans yet counts as much as
// the average phase that has plans.
func (p Progress) Share() (part, whole int) {
	if p.Total == 0 && (len(p.Phases) > 0 || p.OfLists) && p.Next.Action == Done && !p.HasPlans {
		return 1, 1
	}
	phases := max(len(p.Phases), 1)
	return p.Completed * (phases - p.Unplanned), max(p.Total, 1) * phases
}

// Percent is rounded down, so 100 means that every plan is complete.
func (p Progress) Percent() int {
	part, whole := p.Share()
	return int(int64(part) * 100 / int64(whole))
}

// PhasesOver counts the phases that ask for no more work.
func (p Progress) PhasesOver() int {
	count := 0
	for _, phase := range p.Phases {
		if phase.Over() {
			count++
		}
	}
	return count
}

// Unread reports whether part of the project could not be read.
func (p Progress) Unread() bool {
	return slices.ContainsFunc(p.Doubts, func(d Doubt) bool { return d.Unread })
}

// Count returns "2/3 plans", and says how many phases are unplanned, if any.
func (p Progress) Count() string {
	count := fmt.Sprintf("%d/%d %ss", p.Completed, p.Total, cmp.Or(p.Nouns.Plan, "plan"))
	switch {
	case p.Unplanned == 1:
		return count + ", 1 phase unplanned"
	case p.Unplanned > 1:
		return fmt.Sprintf("%s, %d phases unplanned", count, p.Unplanned)
	}
	return count
}
