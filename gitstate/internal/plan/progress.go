package plan

import (
	"fmt"
	"slices"
)

// A Bearing is what the tree alone cannot say of where a project stands.
type Bearing struct {
	// Milestone is the frontmatter's, which may narrow the scope.
	Milestone string
	// Anchor is the phase that the commit worked in; see Change.
	Anchor Number
	// Stated is the phase that STATE.md states.
	Stated Number
	// StatedOver is set if it calls that phase complete.
	StatedOver bool
	// Spelling is that of the settings or of STATE.md, if either has one, and
	// Fallback is for when the roadmap has none either.
	Spelling, Fallback Spelling
	// LastChanged, if set, returns those of some files that the last commit to
	// change any of them changed. Its paths are from the top of the repository.
	LastChanged func(files []string) []string
}

// A Doubt is something in the files that may make the answer wrong.
type Doubt struct {
	Place
	Message string
	// Unread is set if part of the project could not be read or placed, so that
	// neither the counts nor "done" can be trusted.
	Unread bool

	unplaced bool // there are open plans outside the scope, so the work is not done
}

// Progress is where a project stands.
type Progress struct {
	// Phases are those in scope, in order.
	Phases []Phase
	// Current has no Number when no phase is in scope.
	Current Phase

	Completed, Written, Total int
	// Unplanned counts the phases still to do that have no plan, written or listed.
	Unplanned int

	Next Next
	// LeftBehind are the incomplete plans of phases before the current one.
	LeftBehind []Plan
	Doubts     []Doubt
	// OfLists is set if the phases are task lists, and the plans their boxes.
	OfLists bool

	from Bearing
	// hasPlans is set if a phase in scope has any, even if it was closed without them.
	hasPlans bool
	// shipped are the phases of the last milestone, while no other has begun.
	shipped []Phase
}

// Final returns the numbers to state. Between milestones those are the last one's.
// It reports whether there are any.
func (p Progress) Final() (Progress, bool) {
	if len(p.shipped) > 0 && p.Next.Action == Done {
		p.Phases, p.Current, p.shipped = p.shipped, p.shipped[len(p.shipped)-1], nil
		p.count()
	}
	nothingToCount := len(p.Phases) == 0 || p.Total == 0 && p.Next.Action == Done && !p.hasPlans
	return p, !p.Unread() && (p.OfLists || !nothingToCount)
}

// Progress computes where the project stands.
func (t *Tree) Progress(from Bearing) Progress {
	p := t.format.locate(t, from)
	p.from, p.OfLists = from, t.Lists != nil
	p.count()
	p.Next = t.format.word(t, p, p.Next)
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
	if p.Total == 0 && (len(p.Phases) > 0 || p.OfLists) && p.Next.Action == Done && !p.hasPlans {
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
	count := fmt.Sprintf("%d/%d plans", p.Completed, p.Total)
	switch {
	case p.OfLists:
		return fmt.Sprintf("%d/%d tasks", p.Completed, p.Total)
	case p.Unplanned == 1:
		return count + ", 1 phase unplanned"
	case p.Unplanned > 1:
		return fmt.Sprintf("%s, %d phases unplanned", count, p.Unplanned)
	}
	return count
}
