package gsd

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	planLineExample = "a line such as `- [ ] 01-01: Title` for each plan"
	verifyWord      = "Verify "
)

// word gives a step its Command, Description and files.
func (g *project) word(p plan.Progress, step plan.Next) plan.Next {
	phase, _ := p.Phases.Find(step.Phase)
	named, number := plan.Titled("phase "+string(step.Phase), phase.Name), " "+string(step.Phase)
	step.Read = []string{cmp.Or(g.roadmapFile, RoadmapFile)}
	var command string
	switch {
	case step.Action == plan.Execute:
		command, step.Description = "execute-phase"+number, plan.Titled("Execute plan "+step.Plan.ID.Text, step.Plan.Title)
	case step.Action == plan.Done && len(p.Phases) == 0:
		command, step.Description = "new-milestone", "No phase is open; add the next ones to the roadmap"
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
		command, step.Description, step.Read = "new-project", "Write "+RoadmapFile+", with "+planLineExample, []string{}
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

var planWord = lazyregexp.New(`(?i)^(.*)PLAN`)

func (g *project) Finish(p plan.Progress, step plan.Next) plan.Finish {
	f := plan.Finish{Task: step.Description + ".", State: []string{g.source.Dir}}
	switch {
	case step.Action != plan.Execute:
		f.How, f.State = g.howToFinishPhase(p, step), nil
	case g.isChecklist:
		f.How = plan.HowToTick(g.source.FromTop(g.roadmapFile), step.Plan)
	default:
		summary := g.source.FromTop(path.Join(step.Plan.Dir, planWord().ReplaceAllString(step.Plan.File, "${1}SUMMARY")))
		f.Task += " Leave the phase's other plans alone, even if the command above would go on to them."
		f.How = fmt.Sprintf("When the work is done, say what you did in %s, and commit that too.\n", textfile.Visible(summary)) +
			"If only a person can go on, give that file the frontmatter `status: blocked`, and say why."
	}
	return f
}

func (g *project) howToFinishPhase(p plan.Progress, step plan.Next) string {
	phase, _ := p.Phases.Find(step.Phase)
	number := step.Phase.Padded()
	start := textfile.Visible(g.source.FromTop(path.Join(cmp.Or(phase.Path, path.Join(phasesDir, number+"-NAME")), number)))
	switch {
	case step.Action == plan.Verify:
		return fmt.Sprintf("Check that the code does what the phase promised, and change no code. Commit your findings as %s-VERIFICATION.md,\n"+
			"with `status: passed`, `status: gaps_found` or `status: human_needed` in its frontmatter, and the time as `verified:`.", start)
	case phase.State == plan.Gaps:
		return fmt.Sprintf("Commit a plan for each gap as %s-NN-PLAN.md, with `gap_closure: true` in its frontmatter. Do not execute them.", start)
	case g.isChecklist && !g.hasProject:
		return fmt.Sprintf("Commit a line such as `- [ ] %s-01: Title` for each plan, below the phase in %s. Do not execute them.", number, g.source.FromTop(g.roadmapFile))
	}
	return fmt.Sprintf("Commit the phase's plans together, as %s-01-PLAN.md and so on. Do not execute them.", start)
}
