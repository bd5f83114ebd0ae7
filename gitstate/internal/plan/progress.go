package plan

import (
	"cmp"
	"maps"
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
	// Spelling is that of the settings or of STATE.md, if either has one, and
	// Fallback is for when the roadmap has none either.
	Spelling, Fallback Spelling
}

// Progress is where a project stands.
type Progress struct {
	// Phases are those in scope, in order.
	Phases []Phase
	// Current has no Number when no phase is in scope.
	Current Phase

	Completed, Written, Total int
	// Unplanned counts the phases with neither a PLAN file nor a plan line.
	Unplanned int

	Next Next
	// LeftBehind are the incomplete plans of phases before the current one.
	LeftBehind []Plan
}

// Percent is rounded down, so 100 means done.
func (p Progress) Percent() int { return p.Completed * 100 / max(p.Total, 1) }

// Progress computes where the project stands.
func (t *Tree) Progress(from Bearing) Progress {
	p := Progress{Phases: t.scope(from.Milestone)}
	for _, phase := range p.Phases {
		p.Completed += phase.Completed()
		p.Written += len(phase.Plans)
		p.Total += len(phase.Plans) + phase.Listed
		if len(phase.Plans)+phase.Listed == 0 {
			p.Unplanned++
		}
	}
	unverified := false
	if len(p.Phases) > 0 {
		var current int
		current, unverified = t.moveOn(p.Phases, start(p.Phases, from))
		p.Current = p.Phases[current]
		for _, phase := range p.Phases[:current] {
			p.LeftBehind = append(p.LeftBehind, incomplete(phase)...)
		}
	}
	p.Next = t.next(p, unverified, cmp.Or(from.Spelling, t.roadmap.spelling, from.Fallback, Colon))
	return p
}

func (t *Tree) scope(milestone string) []Phase {
	scope := map[Number]Phase{}
	for _, named := range t.roadmap.scope(milestone) {
		if _, repeated := scope[named.number]; !repeated {
			phase := t.Phase(named.number)
			phase.Name = cmp.Or(named.name, phase.Name)
			scope[named.number] = phase
		}
	}
	if len(scope) == 0 {
		for n, phase := range t.phases {
			scope[n] = *phase
		}
	}
	return slices.SortedFunc(maps.Values(scope), func(a, b Phase) int { return a.Number.Compare(b.Number) })
}

// start returns the index of the phase to look for the current one from.
func start(phases []Phase, from Bearing) int {
	for _, n := range []Number{from.Anchor, from.Stated} {
		if i := slices.IndexFunc(phases, func(p Phase) bool { return p.Number == n }); i >= 0 {
			return i
		}
	}
	for i, phase := range slices.Backward(phases) {
		if phase.Completed() > 0 {
			return i
		}
	}
	return 0
}

// moveOn passes finished phases, but stops at one that waits to be verified.
func (t *Tree) moveOn(phases []Phase, i int) (current int, unverified bool) {
	for ; phases[i].Finished(); i++ {
		last := i == len(phases)-1
		unverified = t.verifies && !t.Checklist && !phases[i].verified && (last || len(phases[i+1].Plans) == 0)
		if unverified || last {
			break
		}
	}
	return i, unverified
}

func incomplete(phase Phase) []Plan {
	var open []Plan
	for _, p := range phase.Plans {
		if !p.Complete {
			open = append(open, p)
		}
	}
	return open
}
