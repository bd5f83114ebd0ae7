package gsd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// firstStep returns the next step in the current phase, which is not over.
func (g *project) firstStep(p plan.Progress) plan.Step {
	if steps := g.stepsIn(p.Current, waitingIn(p.Phases), nil); len(steps) > 0 {
		return steps[0]
	}
	first := p.Current.Incomplete()[0]
	step := g.planStep(first)
	step.Reason = fmt.Sprintf("Plan %s is the first open plan of phase %s, though it waits for %s.",
		first.ID, p.Current.Number, plan.TidyTitle(strings.Join(first.DependsOn, ", ")))
	return step
}

func (g *project) Steps(p plan.Progress, passOver map[string]bool) []plan.Step {
	steps := g.steps(p, passOver)
	for i, step := range steps {
		steps[i] = g.describeStep(p, step)
	}
	return steps
}

func (g *project) steps(p plan.Progress, passOver map[string]bool) []plan.Step {
	if p.Next.Action == plan.Done {
		return nil
	}
	if p.Next.Phase == "" {
		return slices.DeleteFunc([]plan.Step{p.Next}, func(step plan.Step) bool { return passOver[step.TaskID()] })
	}
	w := waitingIn(p.Phases)
	current := slices.IndexFunc(p.Phases, func(phase plan.Phase) bool { return phase.Number == p.Current.Number })
	var steps []plan.Step
	var unfinished []plan.Number
	for _, phase := range p.Phases[current:] {
		if phase.Over() {
			continue
		}
		if g.mayStart(phase, unfinished) {
			steps = append(steps, g.stepsIn(phase, w, passOver)...)
		}
		unfinished = append(unfinished, phase.Number)
	}
	unfinished = nil
	for _, phase := range p.Phases[:current] {
		if !phase.Over() && (phase.State == plan.Open || g.mayStart(phase, unfinished)) {
			steps = append(steps, g.stepsIn(phase, w, passOver)...)
			unfinished = append(unfinished, phase.Number)
		}
	}
	return steps
}

// stepsIn returns what can be done now in a phase that is not over.
func (g *project) stepsIn(phase plan.Phase, w waiting, passOver map[string]bool) []plan.Step {
	if phase.State == plan.Open {
		var steps []plan.Step
		for _, p := range w.ready(phase, passOver) {
			steps = append(steps, g.planStep(p))
		}
		return steps
	}
	step := plan.Step{Action: plan.Write, Phase: phase.Number, Place: phase.Cause}
	switch phase.State {
	case plan.Unverified:
		step.Action, step.Reason = plan.Verify, "is not verified"
	case plan.Human:
		step.Action = plan.Verify
		step.Reason = "needs a person's check"
		step.NeedsPerson = true
	case plan.Gaps:
		step.Reason = "has gaps"
	default:
		// A phase that has summaries and no PLAN files needs a person, since planning it
		// again would repeat that work.
		step.Reason, step.NeedsPerson = "is not planned", g.lacksPlanFiles(phase)
	}
	step.Reason = fmt.Sprintf("Phase %s %s: %s.", phase.Number, step.Reason, phase.Reason)
	if passOver[step.TaskID()] {
		return nil
	}
	return []plan.Step{step}
}

func (g *project) planStep(p plan.Plan) plan.Step {
	step := plan.Step{Action: plan.Execute, Phase: p.ID.Phase, Plan: p, Place: g.placeOf(p), NeedsPerson: p.Person != "" || p.Stopped != ""}
	switch {
	case p.Stopped != "":
		step.Reason = fmt.Sprintf("Plan %s is stopped: %s.", p.ID, p.Stopped)
	case p.Person != "":
		step.Reason = fmt.Sprintf("Plan %s is ready, and has `autonomous: false`.", p.ID)
	default:
		step.Reason = fmt.Sprintf("Plan %s is open, and waits for no other.", p.ID)
	}
	return step
}
