package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/run/branch"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Position returns the steps that are ready on the user's branch. In a list with carried steps,
// those are the steps that would be ready once the carried ones had landed.
func (r *run) Position(skip map[string]bool, carried []schedule.Carried) (position schedule.Position, err error) {
	err = r.branch.ReadTip(func(v state.View, s *state.State) error {
		p := s.Progress
		position = schedule.Position{
			Plans: runlog.Plans{Completed: p.Completed, Total: p.Total, Percent: p.Percent(), Lists: p.OfLists},
			Done:  r.scope.isDone(s), Scope: r.scope.describe(s), Next: r.scope.next(s),
		}
		if position.Steps, err = r.stepsOf(v, s, skip); err != nil {
			return err
		}
		for _, list := range seq.Distinct(seq.Map(carried, func(c schedule.Carried) string { return c.Step.List })) {
			inList := func(step schedule.Step) bool { return step.List == list }
			next, err := r.stepsAfter(v, s, seq.Filter(carried, func(c schedule.Carried) bool { return inList(c.Step) }), skip)
			if err != nil {
				return err
			}
			next = seq.Filter(next, func(step schedule.Step) bool { return inList(step) && step.IsPlan })
			position.Steps = slices.Concat(next, slices.DeleteFunc(position.Steps, inList))
		}
		return nil
	})
	return position, err
}

// stepsAfter returns the steps that would be ready once some carried ones had landed. It returns
// none if their work conflicts with the user's branch.
func (r *run) stepsAfter(v state.View, before *state.State, carried []schedule.Carried, skip map[string]bool) ([]schedule.Step, error) {
	top, err := r.stack(v.Git, before.Commit.ID, r.withWork(carried))
	if branch.IsConflict(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	commit, err := v.Git.Commit(top)
	if err != nil {
		return nil, err
	}
	after, err := r.stateAfter(v, before, commit.Tree, "", seq.Map(carried, schedule.Carried.Task))
	if err != nil {
		return nil, err
	}
	return r.stepsOf(v, after, skip)
}

// stateAfter returns the state after a trial commit on top of an earlier state. The commit has the given tree and
// untracked plans, and trailers that declare the tasks in successes complete.
func (r *run) stateAfter(v state.View, before *state.State, tree, plans git.ID, successes []string) (*state.State, error) {
	message := history.Message{Subject: "Try the work", Trailers: r.branch.SuccessTrailers(successes)}
	return r.branch.StateAfter(v, before.Commit.ID, tree, plans, message)
}

func (r *run) stepsOf(v state.View, s *state.State, skip map[string]bool) (steps []schedule.Step, err error) {
	items, notes := r.boardItems(v.Git), s.Log.Notes()
	for _, next := range r.scope.steps(s, skip) {
		step := stepFor(s, next)
		step.Holder = r.holderOf(items, step.ID)
		if question, open := notes.Open(step.ID); open {
			step.Person = question.Reason()
		}
		if slices.Contains(r.uncommitted, step.ID) && !slices.ContainsFunc(notes.About(step.ID), branch.IsRejection) {
			step.Person = "it is complete in your checkout, but not on " + r.branch.String() + "; bring that there, or undo it"
		}
		if r.PlanChecks {
			if step.Checks, err = s.Plans.Checks(next.Plan); err != nil {
				return nil, err
			}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// stepFor turns the plans' next step into one for the scheduler, with what an agent must do to finish it.
func stepFor(s *state.State, next plan.Step) schedule.Step {
	step := schedule.Step{
		ID: next.TaskID(), Title: next.Plan.Title, IsPlan: next.Action == plan.Execute, List: string(next.Phase),
		Finish: s.Plans.Finish(s.Progress, next), Next: next,
	}
	if !step.IsPlan {
		phase, _ := s.Progress.Phases.Find(next.Phase)
		step.Title, step.PhaseState = phase.Name, phase.State
		step.State = []string{s.Project.State(), s.Project.Archive()}
	}
	hasNoPhases := !step.IsPlan && next.Phase == "" // a project without any phase needs a person to say what it is for
	if next.NeedsPerson || hasNoPhases {
		step.Person = cmp.Or(next.Reason, next.Description)
	}
	return step
}

// IsComplete reports whether a step is complete on the user's branch.
func (r *run) IsComplete(step schedule.Step) bool {
	var complete bool
	err := r.branch.ReadTip(func(_ state.View, s *state.State) error {
		complete = isCompleteIn(s, step)
		return nil
	})
	if err != nil {
		return false // the next call of Position reports the error
	}
	return complete
}

// isCompleteIn reports whether a step is complete in s. It finds a plan by its id, and so misses a reworded one.
func isCompleteIn(s *state.State, step schedule.Step) bool {
	if step.IsPlan {
		p, _ := s.Plans.Find(step.ID)
		return p.Complete
	}
	// The phase must have plans, or merely ticking it in the roadmap would count as having planned it.
	phase, found := s.Progress.Phases.Find(plan.Number(step.List))
	return found && phase.State != step.PhaseState && len(phase.Plans) > 0
}

// namesStep reports whether a task that an agent has named is the step: by its id with or
// without its list, or by its title.
func namesStep(task string, step schedule.Step) bool {
	firstWord, _, _ := strings.Cut(task, " ")
	return plan.TaskKey(task) == plan.TaskKey(step.ID) ||
		strings.EqualFold(step.List+"/"+firstWord, step.ID) ||
		step.IsPlan && strings.EqualFold(task, step.Title)
}
