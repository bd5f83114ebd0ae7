package plan

import "slices"

// A Bearing is what the tree alone cannot say of where a project stands.
type Bearing struct {
	// Milestone is the frontmatter's, which may narrow the scope.
	Milestone string
	// Anchor is the phase that the commit worked in; see Change.
	Anchor Number
	// Stated is the phase that STATE.md states.
	Stated Number
	// Spelling is that of the settings or of STATE.md, if either has one, and
	// Fallback is for when the roadmap has none either.
	Spelling, Fallback Spelling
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

	from Bearing
}

// Progress computes where the project stands.
func (t *Tree) Progress(from Bearing) Progress {
	p := t.format.locate(t, from)
	p.from = from
	for _, phase := range p.Phases {
		p.Completed += phase.Completed()
		p.Written += len(phase.Plans)
		p.Total += len(phase.Plans) + phase.Listed
		if phase.State == Unplanned && len(phase.Plans)+phase.Listed == 0 {
			p.Unplanned++
		}
	}
	p.Next = t.format.word(t, p, p.Next)
	return p
}

// Share returns how much is complete, as a fraction. Each unplanned phase
// counts as an average planned one.
func (p Progress) Share() (part, whole int) {
	if p.Total == 0 && len(p.Phases) > 0 && p.Next.Action == Done {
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
