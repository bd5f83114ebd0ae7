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
	// Milestone is the frontmatter's, which may narrow the scope.
	Milestone string
	// Anchor is the phase that the latest work was in; see Diff.
	Anchor Number
	// Stated is the phase that STATE.md states.
	Stated Number
	// StatedOver is set if it calls that phase complete, or left behind.
	StatedOver bool
	// StatedNext is the Description of its next step.
	StatedNext string
	// Spelling is that of the settings or of STATE.md, if either has one, and
	// Fallback is for when the roadmap has none either.
	Spelling, Fallback Spelling

	// Whole asks also for what STATE.md does not show, which may take longer.
	Whole bool
	// Checkout is nil for a Progress that is written into STATE.md, which must depend on
	// committed files alone.
	Checkout *Checkout
}

// A Checkout is a working tree and its environment, where a tool may note its current task
// list outside of git.
type Checkout struct {
	// Files is the working tree, and Top its directory.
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
	// HidesWork is set if the counts stand, but there may be work besides.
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
	// LeftBehind are the incomplete plans that work has moved on from. Of a list
	// it has only the first.
	LeftBehind []Plan
	Doubts     []Doubt
	// OfLists is set if the phases are task lists, and the plans their boxes.
	OfLists bool
	Nouns   Nouns

	// Hints are those that it was worked out from.
	Hints Hints
	// HasPlans is set if a phase in scope has any, even if it was closed without them.
	HasPlans bool
	// Shipped are the phases of the last milestone, while no other has begun.
	Shipped Phases
}

// Final returns the progress to write into STATE.md. Between milestones that is the last
// milestone's. It reports whether there are numbers to write.
func (p Progress) Final() (Progress, bool) {
	if len(p.Shipped) > 0 && p.Next.Action == Done {
		p.Phases, p.Current, p.Shipped = p.Shipped, p.Shipped[len(p.Shipped)-1], nil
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

// Share returns how much is complete, as a fraction. Each unplanned phase
// counts as an average planned one.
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
