package statefile

import (
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// A Correction is a number that a person or GSD wrote in STATE.md, and that an update changes.
type Correction struct {
	// Line is the line in the file before the update, counted from 1.
	Line    int
	Message string
}

var percentage = lazyregexp.New(`\d+%`)

// Corrections says which of the file's numbers Update would change, and why.
func (f *File) Corrections(p plan.Progress) []Correction {
	p, hasNumbers := p.Final()
	if !hasNumbers || p.OfLists {
		return nil
	}
	var corrections []Correction
	note := func(line int, name, old, value, why string) {
		if old != value && strings.ContainsAny(old, "0123456789") {
			corrections = append(corrections, Correction{line + 1, fmt.Sprintf("%s was %s and is now %s: %s", name, old, value, why)})
		}
	}
	whyPhase := fmt.Sprintf("the work stands at phase %s, where %s", p.Current.Number, p.Current.Reason)
	whyPlan := fmt.Sprintf("%d of the %d plans of phase %s are complete", p.Current.Completed(), len(p.Current.Plans), p.Current.Number)
	whyPlans := fmt.Sprintf("%d of the %d plans in scope are complete", p.Completed, p.Total)
	whyPhases := fmt.Sprintf("%d of the %d phases in scope are over", p.PhasesOver(), len(p.Phases))
	whyPercent := whyPlans
	if _, unplanned, ok := strings.Cut(p.Count(), ","); ok {
		whyPercent += "," + unplanned
	}
	why := map[string]string{
		"current_phase": whyPhase, "current_plan": whyPlan, "progress.percent": whyPercent,
		"progress.total_plans": whyPlans, "progress.completed_plans": whyPlans,
		"progress.total_phases": whyPhases, "progress.completed_phases": whyPhases,
	}
	for _, key := range f.doc.Keys() {
		if why[key.Name] != "" && !key.Continued {
			note(key.Line, key.Name, key.Value, keyValue(key, p), why[key.Name])
		}
	}
	phase := f.fields[phaseField]
	position := f.fields[planField]
	progress := f.fields[progressField]
	note(phase.line, "Phase", phase.Value, phaseValue(phase.Value, p), whyPhase)
	note(position.line, "Plan", position.Value, planValue(position.Value, p), whyPlan)
	note(progress.line, "Progress", percentage().FindString(progress.Value), fmt.Sprint(p.Percent(), "%"), whyPercent)
	return corrections
}
