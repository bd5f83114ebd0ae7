package gsd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/markdown"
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

func (g *project) Steps(p plan.Progress, passOver map[string]bool) (steps []plan.Step) {
	if p.Next.Action == plan.Done || p.Next.Phase == "" && passOver[p.Next.TaskID()] {
		return nil
	}
	if p.Next.Phase == "" {
		return []plan.Step{p.Next}
	}
	w := waitingIn(p.Phases)
	current := slices.IndexFunc(p.Phases, func(phase plan.Phase) bool { return phase.Number == p.Current.Number })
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
	// Last come the steps of unfinished phases that precede the current phase.
	unfinished = nil
	for _, phase := range p.Phases[:current] {
		if !phase.Over() && (phase.State == plan.Open || g.mayStart(phase, unfinished)) {
			steps = append(steps, g.stepsIn(phase, w, passOver)...)
			unfinished = append(unfinished, phase.Number)
		}
	}
	return seq.Map(steps, func(step plan.Step) plan.Step { return g.describeStep(p, step) })
}

// stepsIn returns what can be done now in a phase that is not over.
func (g *project) stepsIn(phase plan.Phase, w waiting, passOver map[string]bool) []plan.Step {
	if phase.State == plan.Open {
		return seq.Map(w.ready(phase, passOver), g.planStep)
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

// lastStep returns the next step when no phase needs work: "done", unless there is no roadmap yet, or a ticked
// phase still has an open plan. Only a person knows whether that plan was done, given up or forgotten.
func (g *project) lastStep(scope []scoped) plan.Step {
	// Skip the phases before the first SUMMARY file: they were done before the project began to use GSD.
	first := slices.IndexFunc(scope, func(s scoped) bool {
		return slices.ContainsFunc(s.Plans, func(p plan.Plan) bool { return p.Summary.Path != "" })
	})
	for _, s := range scope[max(first, 0):] {
		if open := s.Incomplete(); len(open) > 0 && s.isTicked() && s.dropped == "" && !g.isChecklist {
			reason := fmt.Sprintf("Phase %s is ticked, though plan %s is not complete. Commit its SUMMARY once it is done, or give the plan `status: superseded`.",
				s.Number, open[0].ID)
			return plan.Step{Action: plan.Write, Plan: open[0], Place: g.placeOf(open[0]), NeedsPerson: true, Reason: reason}
		}
	}
	switch {
	case len(scope) > 0:
		return plan.Step{Action: plan.Done, Reason: "Every phase in scope is over."}
	case g.roadmapFile == "" && !g.hasShipped() && g.isChecklist:
		return plan.Step{Action: plan.Write, Reason: "There is no roadmap yet."}
	}
	return plan.Step{Action: plan.Done, Reason: "The roadmap has no open milestone."}
}

const (
	planLineExample = "a line such as `- [ ] 01-01: Title` for each plan"
	verifyWord      = "Verify "
)

// describeStep fills in a step's Command, its Description and the files to read.
func (g *project) describeStep(p plan.Progress, step plan.Step) plan.Step {
	phase, _ := p.Phases.Find(step.Phase)
	named := plan.Titled("phase "+string(step.Phase), phase.Name)
	number := " " + string(step.Phase)
	step.Read = []string{cmp.Or(g.roadmapFile, RoadmapFile)}
	var command string
	switch {
	case step.Action == plan.Execute:
		command = "execute-phase" + number
		step.Description = plan.Titled("Execute plan "+step.Plan.ID.Text, step.Plan.Title)
	case step.Action == plan.Done && len(p.Phases) == 0:
		command = "new-milestone"
		step.Description = "No phase is open; add the next ones to the roadmap"
	case step.Action == plan.Done:
		command, step.Description = "complete-milestone", "All plans are complete"
	case phase.State == plan.Unverified:
		command, step.Description = "execute-phase"+number, verifyWord+named
	case phase.State == plan.Human:
		command, step.Description = "verify-work"+number, "Check "+named+" by hand"
	case phase.State == plan.Gaps:
		command, step.Description = "plan-phase"+number+" --gaps", "Plan the gaps of "+named
	case phase.State == plan.Unplanned:
		command, step.Description = "plan-phase"+number, "Plan "+named
	case step.Plan.File != "":
		step.Description = plan.Titled("Finish or drop plan "+step.Plan.ID.Text, step.Plan.Title)
	case step.NeedsPerson:
		step.Description = "Correct " + plan.TidyTitle(step.Path) + ", so that all the work can be counted"
	default:
		command = "new-project"
		step.Description = "Write " + RoadmapFile + ", with " + planLineExample
		step.Read = []string{}
	}
	step.Files = slices.Clone(step.Read)
	if step.Plan.File != "" {
		step.Read, step.Files = append(step.Read, step.Plan.File), append(step.Files, step.Plan.Path())
	}
	// A project with no PLAN files may not use GSD at all, so suggest GSD's commands for it only if it has GSD's
	// PROJECT.md.
	switch {
	case !g.isChecklist || g.hasProject:
		step.Command = g.spell(p.Hints, command)
	case step.Action == plan.Execute:
		step.Command = plan.SuccessCommand(step.Plan)
	case len(p.Phases) == 0 && g.roadmapFile != "":
		step.Description += ", with " + planLineExample
	}
	return step
}

// spell returns one of GSD's commands with the prefix that the project's agent expects, such as
// "/gsd:".
func (g *project) spell(from plan.Hints, command string) string {
	if command == "" {
		return ""
	}
	spelling := cmp.Or(from.Spelling, g.roadmap.spelling, from.Fallback, plan.Colon)
	if g.config.Runtime == "codex" {
		spelling = plan.Dollar
	}
	if name := workstream(g.source); name != "" {
		command += " --ws " + shell.Word(markdown.OneLine(name))
	}
	return string(spelling) + command
}

// waiting has the incomplete plans that count, and their phases. A plan that depends on any of them is not ready.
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

// met reports whether all that a plan depends on is complete. A dependency that does not count, such as an
// archived plan, is taken as complete.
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

// ready returns the plans of a phase that can be worked on now: the plans of one wave whose dependencies are
// complete, and then the plans whose summary says that they stopped. A plan with no depends_on waits for all
// earlier waves.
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

// mayStart reports whether all the phases that a phase depends on are over. Without a "Depends on"
// line in the roadmap, a phase depends on every unfinished phase before it.
func (g *project) mayStart(phase plan.Phase, unfinished []plan.Number) bool {
	needs, stated := g.roadmap.needs[phase.Number]
	if !stated {
		return len(unfinished) == 0
	}
	return !slices.ContainsFunc(needs, func(n plan.Number) bool { return slices.Contains(unfinished, n) })
}
