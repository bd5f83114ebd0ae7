package plan

import "strings"

// waiting holds what is not complete yet, to judge depends_on by.
type waiting struct {
	plans  map[ID]bool
	phases map[Number]bool
}

func (t *Tree) waiting() waiting {
	w := waiting{map[ID]bool{}, map[Number]bool{}}
	for n, phase := range t.phases {
		for _, p := range incomplete(*phase) {
			w.plans[p.ID], w.phases[n] = true, true
		}
	}
	return w
}

// met reports whether nothing that a plan depends on is known to be incomplete.
// What cannot be found, such as an archived plan, does not hold it up.
func (w waiting) met(p Plan) bool {
	for _, dependency := range p.DependsOn {
		if id, ok := p.Dependency(dependency); ok {
			if w.plans[id] && id != p.ID {
				return false
			}
		} else if n, _ := parsePhaseTitle(dependency); w.phases[n] && n != p.ID.Phase {
			return false
		}
	}
	return true
}

// Dependency reads an entry of the plan's DependsOn that names a plan: "02-01",
// "02-01-PLAN.md", or "01" for a plan of the same phase.
func (p Plan) Dependency(entry string) (ID, bool) {
	entry = strings.TrimPrefix(strings.ToLower(entry), "plan ")
	if id, _, ok := cutID(entry); ok {
		return id, true
	}
	n, rest := CutNumber(entry)
	return ID{Phase: p.ID.Phase, number: n}, n != "" && rest == ""
}

// Ready returns the plans that may be worked on now, best first: in the current
// phase and then in those left behind, the incomplete plans of the first
// unfinished wave whose dependencies are met.
func (t *Tree) Ready(p Progress) []Plan {
	w := t.waiting()
	firstWave := map[Number]int{}
	var ready []Plan
	for _, open := range append(incomplete(p.Current), p.LeftBehind...) {
		if _, seen := firstWave[open.ID.Phase]; !seen {
			firstWave[open.ID.Phase] = open.Wave
		}
		if open.Wave == firstWave[open.ID.Phase] && w.met(open) {
			ready = append(ready, open)
		}
	}
	return ready
}

// pick returns the first of some incomplete plans whose dependencies are met,
// or else the first.
func (t *Tree) pick(open []Plan) Plan {
	w := t.waiting()
	for _, p := range open {
		if w.met(p) {
			return p
		}
	}
	return open[0]
}
