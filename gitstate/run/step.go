package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// A Step is a plan to execute, or a phase to plan or to verify. Its paths are
// from the top of the working tree.
type Step struct {
	// ID is its task in the history, and List the list or phase that it is in.
	ID, Title, List string
	IsPlan          bool
	plan.Finish
	// Awaits is the state of its phase that a step which is no plan must end.
	Awaits plan.State
	// Checks are a plan's own, for the prompt.
	Checks []string
	// Person says why the step needs one, and Holder who has claimed it.
	Person, Holder string

	next plan.Step
}

// A Standing is where the run's scope stands.
type Standing struct {
	// Steps are best first. Only plans can be worked on side by side.
	Steps []Step
	// Plans are the numbers of the whole project.
	Plans runlog.Plans
	Done  bool
	// Scope names what is to be done, and Next what comes next if nothing is passed over.
	Scope, Next string
}

// stepFor says what a step asks of an agent.
func stepFor(s *state.State, next plan.Step) Step {
	step := Step{
		ID: next.TaskID(), Title: next.Plan.Title, IsPlan: next.Action == plan.Execute, List: string(next.Phase),
		Finish: s.Plans.Finish(s.Progress, next), next: next,
	}
	if !step.IsPlan {
		phase, _ := s.Progress.Phases.Find(next.Phase)
		step.Title, step.Awaits, step.State = phase.Name, phase.State, []string{s.Project.State(), s.Project.Archive()}
	}
	// No agent can guess what a project without phases is for.
	if next.NeedsPerson || !step.IsPlan && next.Phase == "" {
		step.Person = cmp.Or(next.Reason, next.Description)
	}
	return step
}

// isCalled reports whether a task is the step, with or without its list.
func (s Step) isCalled(task string) bool {
	word, _, _ := strings.Cut(task, " ")
	return plan.TaskKey(task) == plan.TaskKey(s.ID) || strings.EqualFold(s.List+"/"+word, s.ID) || s.IsPlan && strings.EqualFold(task, s.Title)
}

// isWithin reports whether a path is one of some places, or lies below one.
func isWithin(path string, places []string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return path == place || strings.HasPrefix(path, place+"/") })
}
