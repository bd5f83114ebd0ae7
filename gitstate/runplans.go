package gitstate

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/runner"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// runPlans are a project's plans as of one commit, in the words of a run.
type runPlans struct {
	Tree     *plan.Tree
	Progress plan.Progress
	// Dir is the planning directory.
	Dir string
}

func plansOf(s *derive.State) runPlans {
	return runPlans{Tree: s.Plans, Progress: s.Progress, Dir: string(s.Project)}
}

func (p runPlans) file(name string) string { return path.Join(p.Dir, name) }

func (p runPlans) phase(n plan.Number) (plan.Phase, bool) {
	i := slices.IndexFunc(p.Progress.Phases, func(phase plan.Phase) bool { return phase.Number == n })
	if i < 0 {
		return plan.Phase{}, false
	}
	return p.Progress.Phases[i], true
}

// boxFile returns the file that has a plan's box, or "" if it has a PLAN file.
func (p runPlans) boxFile(pl plan.Plan) string {
	if !p.Tree.Checklist {
		return ""
	}
	return p.file(cmp.Or(pl.Path(), p.Tree.Roadmap))
}

// Awaits reports whether a task is still to be done.
func (p runPlans) Awaits(task string) bool {
	if pl, ok := p.Tree.Find(task); ok {
		return !pl.Complete
	}
	for _, phase := range p.Progress.Phases {
		step := plan.Next{Action: plan.Verify, Phase: phase.Number}
		if phase.State == plan.Unplanned || phase.State == plan.Gaps {
			step.Action = plan.Write
		}
		if step.TaskID() == task {
			return phase.State != plan.Complete && phase.State != plan.Closed
		}
	}
	return task == p.Progress.Next.TaskID()
}

// Unearned returns the items that an agent has completed whose plans are open.
func (p runPlans) Unearned(items []board.Item, agent string) []board.Item {
	open := slices.DeleteFunc(p.Tree.Plans(), func(pl plan.Plan) bool { return pl.Complete })
	return slices.DeleteFunc(items, func(item board.Item) bool {
		return item.Status != board.Completed || item.CompletedBy != agent ||
			!slices.ContainsFunc(open, func(pl plan.Plan) bool { return item.IsPlan(p.Dir, pl.ID.String()) })
	})
}

// step says what a step asks of an agent.
func (p runPlans) step(next plan.Next) runner.Step {
	var step runner.Step
	if next.Action == plan.Execute {
		step = p.planStep(next.Plan)
	} else {
		step = p.phaseStep(next)
	}
	step.Next, step.List, step.Task = next, string(next.Phase), next.Description+"."
	if next.Action == plan.Execute && p.boxFile(next.Plan) == "" {
		step.Task += " Leave the phase's other plans alone, even if the command above would go on to them."
	} else if next.Plan.InList() {
		step.Task += " Leave the list's other tasks alone, even if the command above would go on to them."
	}
	// No agent can guess what a project without phases is for.
	if next.NeedsPerson || !step.IsPlan && next.Phase == "" {
		step.Person = cmp.Or(next.Reason, next.Description)
	}
	return step
}

func (p runPlans) planStep(pl plan.Plan) runner.Step {
	step := runner.Step{ID: pl.ID.String(), Title: pl.Title, IsPlan: true, State: []string{p.Dir}}
	if file := p.boxFile(pl); file != "" {
		step.State = append(step.State, file)
		step.Finish = fmt.Sprintf("When the work is done, tick its box at %s:%d, and commit that too. Tick no other box.", textfile.Visible(file), pl.Line)
		return step
	}
	summary := path.Join(path.Dir(p.file(pl.Path())), summaryName(pl.File))
	step.Finish = fmt.Sprintf("When the work is done, say what you did in %s, and commit that too.\n", textfile.Visible(summary)) +
		"If only a person can go on, give that file the frontmatter `status: blocked`, and say why."
	return step
}

var planWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(.*)PLAN`) })

func summaryName(planFile string) string { return planWord().ReplaceAllString(planFile, "${1}SUMMARY") }

func (p runPlans) phaseStep(next plan.Next) runner.Step {
	phase, _ := p.phase(next.Phase)
	step := runner.Step{
		ID: next.TaskID(), Title: phase.Name, Awaits: string(phase.State),
		State: []string{p.file(statefile.Name), p.file(history.ArchiveFile)},
	}
	number := string(next.Phase)
	if whole, _, _ := strings.Cut(number, "."); len(whole) == 1 {
		number = "0" + number
	}
	start := textfile.Visible(p.file(path.Join(cmp.Or(phase.Path, path.Join(plan.PhasesDir, number+"-NAME")), number)))
	switch {
	case next.Action == plan.Verify:
		step.Finish = fmt.Sprintf("Check that the code does what the phase promised, and change no code. Commit your findings as %s-VERIFICATION.md,\n"+
			"with `status: passed`, `status: gaps_found` or `status: human_needed` in its frontmatter.", start)
	case phase.State == plan.Gaps:
		step.Finish = fmt.Sprintf("Commit a plan for each gap as %s-NN-PLAN.md, with `gap_closure: true` in its frontmatter. Do not execute them.", start)
	case p.Tree.Checklist && next.Command == "":
		step.Finish = fmt.Sprintf("Commit a line such as `- [ ] %s-01: Title` for each plan, below the phase in %s. Do not execute them.", number, p.file(p.Tree.Roadmap))
	default:
		step.Finish = fmt.Sprintf("Commit the phase's plans together, as %s-01-PLAN.md and so on. Do not execute them.", start)
	}
	return step
}

// statePaths returns the planning directory and the task lists.
func (p runPlans) statePaths() []string {
	paths := []string{p.Dir}
	for _, phase := range p.Progress.Phases {
		if p.Progress.OfLists {
			paths = append(paths, p.file(phase.Path))
		}
	}
	return paths
}

var automatedTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<(/?)automated(?:\s[^<>]*)?>`) })

// automatedCommands returns the commands in a plan's <automated> elements.
func automatedCommands(plan string) []string {
	var commands []string
	start := -1
	for _, tag := range automatedTag().FindAllStringSubmatchIndex(plan, -1) {
		if closes := tag[3] > tag[2]; !closes {
			start = tag[1] // an earlier one that is never closed is prose
		} else if start >= 0 {
			// GSD writes MISSING where a test is yet to be made.
			if command := unwrap(plan[start:tag[0]]); command != "" && !strings.HasPrefix(command, "MISSING") {
				commands = append(commands, command)
			}
			start = -1
		}
	}
	return commands
}

// unwrap takes a command out of the XML and markdown that planners put around it.
func unwrap(text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if data, ok := strings.CutPrefix(text, "<![CDATA["); ok {
		return strings.TrimSpace(strings.TrimSuffix(data, "]]>"))
	}
	if strings.HasPrefix(text, "```") {
		_, text, _ = strings.Cut(strings.TrimSuffix(text, "```"), "\n")
	} else if strings.Count(text, "`") == 2 && strings.HasPrefix(text, "`") && strings.HasSuffix(text, "`") {
		text = strings.Trim(text, "`")
	}
	return strings.TrimSpace(strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'").Replace(text))
}
