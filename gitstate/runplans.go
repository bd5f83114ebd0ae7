package gitstate

import (
	"cmp"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	runner "github.com/gsd-state/gsd-state/gitstate/run"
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

func (p runPlans) phase(n plan.Number) (plan.Phase, bool) { return p.Progress.Phases.Find(n) }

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

// forPerson returns the open plans that are marked as a person's.
func (p runPlans) forPerson() []string {
	return plan.IDs(slices.DeleteFunc(p.Tree.Plans(), func(pl plan.Plan) bool { return pl.Complete || pl.Person == "" }))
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
	finish := p.Tree.Finish(p.Progress, next)
	step := runner.Step{
		ID: next.TaskID(), Title: next.Plan.Title, IsPlan: next.Action == plan.Execute, List: string(next.Phase), Next: next,
		Task: finish.Task, Finish: finish.How, State: finish.State,
	}
	if !step.IsPlan {
		phase, _ := p.phase(next.Phase)
		step.Title, step.Awaits, step.State = phase.Name, string(phase.State), []string{p.file(statefile.Name), p.file(history.ArchiveFile)}
	}
	// No agent can guess what a project without phases is for.
	if next.NeedsPerson || !step.IsPlan && next.Phase == "" {
		step.Person = cmp.Or(next.Reason, next.Description)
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
