package gsd

import (
	"cmp"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	planLineExample = "a line such as `- [ ] 01-01: Title` for each plan"
	verifyWord      = "Verify "
)

// describeStep gives a step its Command, Description and files.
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
	// A checklist has GSD's commands only in a project that GSD has just started.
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

// spell returns one of GSD's commands as this project's runtime takes it.
func (g *project) spell(from plan.Hints, command string) string {
	if command == "" {
		return ""
	}
	spelling := cmp.Or(from.Spelling, g.roadmap.spelling, from.Fallback, plan.Colon)
	if g.config.codex {
		spelling = plan.Dollar
	}
	if name := workstream(g.source); name != "" {
		command += " --ws " + shell.Word(markdown.OneLine(name))
	}
	return string(spelling) + command
}
