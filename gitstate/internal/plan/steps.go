package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// firstStep returns the next step in the current phase, which is not over.
func (g *gsd) firstStep(t *Tree, p Progress) Next {
	if steps := stepsIn(t, p.Current, waitingIn(p.Phases), nil); len(steps) > 0 {
		return steps[0]
	}
	first := incomplete(p.Current)[0]
	step := planStep(t, first)
	step.Reason = fmt.Sprintf("Plan %s is the first open plan of phase %s, though it waits for %s.",
		first.ID, p.Current.Number, tidyTitle(strings.Join(first.DependsOn, ", ")))
	return step
}

func (g *gsd) steps(t *Tree, p Progress, passOver map[string]bool) []Next {
	if p.Next.Action == Done {
		return nil
	}
	if p.Next.Phase == "" {
		return slices.DeleteFunc([]Next{p.Next}, func(step Next) bool { return passOver[step.TaskID()] })
	}
	w := waitingIn(p.Phases)
	current := slices.IndexFunc(p.Phases, func(phase Phase) bool { return phase.Number == p.Current.Number })
	var steps []Next
	var unfinished []Number
	for _, phase := range p.Phases[current:] {
		if phase.Over() {
			continue
		}
		if g.mayStart(phase, unfinished) {
			steps = append(steps, stepsIn(t, phase, w, passOver)...)
		}
		unfinished = append(unfinished, phase.Number)
	}
	unfinished = nil
	for _, phase := range p.Phases[:current] {
		if !phase.Over() && (phase.State == Open || g.mayStart(phase, unfinished)) {
			steps = append(steps, stepsIn(t, phase, w, passOver)...)
			unfinished = append(unfinished, phase.Number)
		}
	}
	return steps
}

// stepsIn returns what can be done now in a phase that is not over.
func stepsIn(t *Tree, phase Phase, w waiting, passOver map[string]bool) []Next {
	if phase.State == Open {
		var steps []Next
		for _, p := range w.ready(phase, passOver) {
			steps = append(steps, planStep(t, p))
		}
		return steps
	}
	step := Next{Action: Write, Phase: phase.Number, Place: phase.Cause, state: phase.State}
	switch phase.State {
	case Unverified:
		step.Action, step.Reason = Verify, "is not verified"
	case Human:
		step.Action, step.Reason, step.NeedsPerson = Verify, "needs a person's check", true
	case Gaps:
		step.Reason = "has gaps"
	default:
		step.Reason = "is not planned"
	}
	step.Reason = fmt.Sprintf("Phase %s %s: %s.", phase.Number, step.Reason, phase.Reason)
	if passOver[step.TaskID()] {
		return nil
	}
	return []Next{step}
}

func planStep(t *Tree, p Plan) Next {
	step := Next{Action: Execute, Phase: p.ID.Phase, Plan: p, Place: placeOf(t, p), NeedsPerson: p.NeedsPerson || p.Stopped != ""}
	switch {
	case p.Stopped != "":
		step.Reason = fmt.Sprintf("Plan %s is stopped: %s.", p.ID, p.Stopped)
	case p.NeedsPerson:
		step.Reason = fmt.Sprintf("Plan %s is ready, and has `autonomous: false`.", p.ID)
	default:
		step.Reason = fmt.Sprintf("Plan %s is open, and waits for no other.", p.ID)
	}
	return step
}

const planLineExample = "a line such as `- [ ] 01-01: Title` for each plan"

func (g *gsd) word(t *Tree, p Progress, step Next) Next {
	phase := "phase " + string(step.Phase)
	if i, ok := slices.BinarySearchFunc(p.Phases, step.Phase, func(p Phase, n Number) int { return p.Number.Compare(n) }); ok {
		phase = titled(phase, p.Phases[i].Name)
	}
	number := " " + string(step.Phase)
	step.Read = []string{cmp.Or(t.Roadmap, RoadmapFile)}
	var command string
	switch {
	case step.Action == Execute:
		command, step.Description = "execute-phase"+number, titled("Execute plan "+step.Plan.ID.String(), step.Plan.Title)
	case step.Action == Done && len(p.Phases) == 0:
		command, step.Description = "new-milestone", "No phase is open; add the next ones to the roadmap"
	case step.Action == Done:
		command, step.Description = "complete-milestone", "All plans are complete"
	case step.state == Unverified:
		command, step.Description = "execute-phase"+number, "Verify "+phase
	case step.state == Human:
		command, step.Description = "verify-work"+number, "Check "+phase+" by hand"
	case step.state == Gaps:
		command, step.Description = "plan-phase"+number+" --gaps", "Plan the gaps of "+phase
	case step.state == Unplanned:
		command, step.Description = "plan-phase"+number, "Plan "+phase
	case step.NeedsPerson:
		step.Description = "Correct " + tidyTitle(step.Path) + ", so that all the work can be counted"
	default:
		command, step.Description, step.Read = "new-project", "Write "+RoadmapFile+", with "+planLineExample, []string{}
	}
	if step.Plan.File != "" {
		step.Read = append(step.Read, step.Plan.File)
	}
	if command != "" {
		step.Command = g.spell(t, p.from, command)
	}
	return step
}

// Paths returns the paths of the files that Read names.
func (n Next) Paths() []string {
	if n.paths != nil {
		return n.paths
	}
	paths := slices.Clone(n.Read)
	for i, name := range paths {
		if name == n.Plan.File {
			paths[i] = path.Join(n.Plan.Dir, name)
		}
	}
	return paths
}

func titled(text, title string) string {
	if title == "" {
		return text
	}
	return text + " (" + title + ")"
}

// spell returns one of GSD's commands as this project's runtime takes it.
func (g *gsd) spell(t *Tree, from Bearing, command string) string {
	spelling := cmp.Or(from.Spelling, g.roadmap.spelling, from.Fallback, Colon)
	if g.config.codex {
		spelling = Dollar
	}
	if name := t.source.workstream(); name != "" {
		command += " --ws " + shellWord(name)
	}
	return string(spelling) + command
}
