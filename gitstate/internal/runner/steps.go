package runner

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	"github.com/gsd-state/gsd-state/internal/runlog"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Step is a plan to execute, or a phase to plan or to verify. Its paths are
// from the top of the working tree.
type Step struct {
	// ID is its task in the history.
	ID, Title string
	IsPlan    bool
	// Task tells an agent what to do, and Finish how to mark that complete.
	Task, Finish string
	// File is a plan's PLAN file, if it has one.
	File string
	// Phase and Awaits are the phase, and the state that the step must end.
	Phase  plan.Number
	Awaits plan.State
	// State are the files and directories in which a change is no progress.
	State []string
	// Person says why the step needs one, and Holder who has claimed it.
	Person, Holder string
	// Next is for the brief, which an attempt of an earlier run does not need.
	Next plan.Next `json:"-"`
}

// Plans are a project's plans as of one commit.
type Plans struct {
	Tree     *plan.Tree
	Progress plan.Progress
	// Dir is the planning directory.
	Dir string
}

func (p Plans) file(name string) string { return path.Join(p.Dir, name) }

func (p Plans) phase(n plan.Number) (plan.Phase, bool) {
	i := slices.IndexFunc(p.Progress.Phases, func(phase plan.Phase) bool { return phase.Number == n })
	if i < 0 {
		return plan.Phase{}, false
	}
	return p.Progress.Phases[i], true
}

// boxFile returns the file that has a plan's box, or "" if it has a PLAN file.
func (p Plans) boxFile(pl plan.Plan) string {
	if !p.Tree.Checklist {
		return ""
	}
	return p.file(cmp.Or(pl.Path(), p.Tree.Roadmap))
}

// Standing is that of Project, given the items of the board.
func (p Plans) Standing(passOver map[string]bool, items []board.Item) Standing {
	progress := p.Progress
	standing := Standing{
		Plans: runlog.Plans{Completed: progress.Completed, Total: progress.Total, Percent: progress.Percent(), Lists: progress.OfLists},
		Done:  progress.Next.Action == plan.Done, Next: progress.Next.Description,
	}
	for _, next := range p.Tree.Steps(progress, passOver) {
		step := p.step(next)
		for _, item := range items {
			if item.Status == board.InProgress && item.IsPlan(p.Dir, step.ID) {
				step.Holder = item.ClaimedBy
			}
		}
		standing.Steps = append(standing.Steps, step)
	}
	return standing
}

// Awaits reports whether a task is still to be done.
func (p Plans) Awaits(task string) bool {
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
func (p Plans) Unearned(items []board.Item, agent string) []board.Item {
	open := slices.DeleteFunc(p.Tree.Plans(), func(pl plan.Plan) bool { return pl.Complete })
	return slices.DeleteFunc(items, func(item board.Item) bool {
		return item.Status != board.Completed || item.CompletedBy != agent ||
			!slices.ContainsFunc(open, func(pl plan.Plan) bool { return item.IsPlan(p.Dir, pl.ID.String()) })
	})
}

// step says what a step asks of an agent.
func (p Plans) step(next plan.Next) Step {
	var step Step
	if next.Action == plan.Execute {
		step = p.planStep(next.Plan)
	} else {
		step = p.phaseStep(next)
	}
	step.Next, step.Task = next, next.Description+"."
	if step.File != "" {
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

func (p Plans) planStep(pl plan.Plan) Step {
	step := Step{ID: pl.ID.String(), Title: pl.Title, IsPlan: true, State: []string{p.Dir}}
	if file := p.boxFile(pl); file != "" {
		step.State = append(step.State, file)
		step.Finish = fmt.Sprintf("When the work is done, tick its box at %s:%d, and commit that too. Tick no other box.", textfile.Visible(file), pl.Line)
		return step
	}
	step.File = p.file(pl.Path())
	summary := path.Join(path.Dir(step.File), summaryName(pl.File))
	step.Finish = fmt.Sprintf("When the work is done, say what you did in %s, and commit that too.\n", textfile.Visible(summary)) +
		"If only a person can go on, give that file the frontmatter `status: blocked`, and say why."
	return step
}

var planWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(.*)PLAN`) })

func summaryName(planFile string) string { return planWord().ReplaceAllString(planFile, "${1}SUMMARY") }

func (p Plans) phaseStep(next plan.Next) Step {
	phase, _ := p.phase(next.Phase)
	step := Step{
		ID: next.TaskID(), Title: phase.Name, Phase: next.Phase, Awaits: phase.State,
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

// Review says how a step stands. Completed are the plans that an attempt completed.
func (p Plans) Review(step Step, completed []plan.Plan) Review {
	var review Review
	for _, pl := range completed {
		review.Plans = append(review.Plans, p.planStep(pl))
	}
	if step.IsPlan {
		pl, _ := p.Tree.Find(step.ID)
		review.Complete = pl.Complete
		if pl.Stopped != "" {
			review.Person = "it is stopped: " + pl.Stopped
		}
		return review
	}
	// A tick in the roadmap closes a phase without planning it.
	phase, inScope := p.phase(step.Phase)
	review.Complete = inScope && phase.State != step.Awaits && len(phase.Plans) > 0
	return review
}
