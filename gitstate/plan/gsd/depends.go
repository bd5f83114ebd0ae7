package gsd

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// waiting is the incomplete plans and their phases. A plan that depends on one of them is
// not ready.
type waiting struct {
	plans  map[plan.ID]bool
	phases map[plan.Number]bool
}

func waitingIn(phases []plan.Phase) waiting {
	w := waiting{map[plan.ID]bool{}, map[plan.Number]bool{}}
	for _, phase := range phases {
		for _, p := range phase.Incomplete() {
			w.plans[p.ID], w.phases[phase.Number] = true, true
		}
	}
	return w
}

// met reports whether nothing that a plan depends on is known to be incomplete.
// What is out of scope, such as an archived plan, does not hold it up.
func (w waiting) met(p plan.Plan) bool {
	for _, dependency := range p.DependsOn {
		if id, ok := p.Dependency(dependency); ok {
			if w.plans[id] && id != p.ID {
				return false
			}
		} else if m, _ := parsePhaseTitle(dependency); w.phases[m.number] && m.number != p.ID.Phase {
			return false
		}
	}
	return true
}

// ready returns the plans of a phase that can be worked on now: those of one
// wave whose dependencies are met, and then the stopped ones. A plan that names
// no dependency waits for all earlier waves.
func (w waiting) ready(phase plan.Phase, passOver map[string]bool) []plan.Plan {
	open := phase.Incomplete()
	var ready, stopped []plan.Plan
	for _, p := range open {
		switch {
		case passOver[p.ID.String()]:
		case p.Stopped != "":
			stopped = append(stopped, p)
		case !w.met(p), len(p.DependsOn) == 0 && p.Wave > open[0].Wave:
		case len(ready) == 0 || p.Wave == ready[0].Wave:
			ready = append(ready, p)
		}
	}
	return append(ready, stopped...)
}

// mayStart reports whether the phases that one depends on are over. If the roadmap has no
// "Depends on" line for it, it depends on all the unfinished phases before it.
func (g *project) mayStart(phase plan.Phase, unfinished []plan.Number) bool {
	needs, stated := g.roadmap.needs[phase.Number]
	if !stated {
		return len(unfinished) == 0
	}
	return !slices.ContainsFunc(needs, func(n plan.Number) bool { return slices.Contains(unfinished, n) })
}
