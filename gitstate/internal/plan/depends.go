package plan

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// Dependency reads an entry of the plan's DependsOn that names a plan: "02-01",
// "02-01-PLAN.md", or "01" for a plan of the same phase.
func (p Plan) Dependency(entry string) (ID, bool) {
	if hasLabel(entry, "plan ") {
		entry = entry[len("plan "):]
	}
	_, plain := cutCode(entry)
	for _, text := range []string{entry, plain} {
		if id, _, ok := cutID(text); ok && (text == plain || id.Phase == p.ID.Phase) {
			return id, true
		}
	}
	n, rest := CutNumber(entry)
	return numberedID(p.ID.Phase, n, ""), n != "" && rest == ""
}

// waiting holds what is not complete yet, to judge depends_on by.
type waiting struct {
	plans  map[ID]bool
	phases map[Number]bool
}

func waitingIn(phases []Phase) waiting {
	w := waiting{map[ID]bool{}, map[Number]bool{}}
	for _, phase := range phases {
		for _, p := range incomplete(phase) {
			w.plans[p.ID], w.phases[phase.Number] = true, true
		}
	}
	return w
}

// met reports whether nothing that a plan depends on is known to be incomplete.
// What is out of scope, such as an archived plan, does not hold it up.
func (w waiting) met(p Plan) bool {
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
func (w waiting) ready(phase Phase, passOver map[string]bool) []Plan {
	open := incomplete(phase)
	var ready, stopped []Plan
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

// mayStart reports whether the phases that one depends on are over. Unless the
// roadmap says which those are, they are all that come before it from the
// current one on.
func (g *gsd) mayStart(phase Phase, unfinished []Number) bool {
	needs, stated := g.roadmap.needs[phase.Number]
	if !stated {
		return len(unfinished) == 0
	}
	return !slices.ContainsFunc(needs, func(n Number) bool { return slices.Contains(unfinished, n) })
}

// shellWord quotes a name for a command line, if it needs that.
func shellWord(name string) string {
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._-/") == "" {
		return name
	}
	return "'" + strings.ReplaceAll(markdown.OneLine(name), "'", `'\''`) + "'"
}
