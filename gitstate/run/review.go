package run

import (
	"cmp"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A review describes how an agent's work changes the plans, and above all the step that the agent was given.
type review struct {
	gate.Plans
	// complete is set if the work completes the step, and keepsID if the step still has its id afterwards.
	complete, keepsID bool
	// parts are the plans that have taken the step's place, if it was split or reworded.
	parts     []plan.Plan
	addsPlans bool
	// others are the ids of the plans that the work completes besides the step.
	others []string
	// person says why the step now needs a person.
	person string
	// hasNext is set if the step's list has further work for an agent.
	hasNext bool
	// checks are the commands that the completed plans give for verifying them. They are read from the plans as
	// they were before the work, so that an agent cannot weaken them.
	checks []string
}

func (r *run) reviewOf(step schedule.Step, before, after *state.State) (review, error) {
	diff, err := before.Plans.DiffTo(after.Plans)
	if err != nil {
		return review{}, err
	}
	v := review{addsPlans: len(diff.Added) > 0}
	v.Reopened, v.Removed = plan.IDs(diff.Reopened), plan.IDs(diff.Removed)
	v.Unmarked, v.Unreadable = unmarked(before, after, diff), whyUnreadable(before, after)
	if step.IsPlan {
		v.addPlan(step, before, after, diff)
		v.hasNext = slices.ContainsFunc(r.scope.steps(after, nil), func(next plan.Step) bool {
			return string(next.Phase) == step.List && next.Action == plan.Execute && !next.NeedsPerson
		})
	} else {
		v.complete = isCompleteIn(after, step)
	}
	v.keepsID = !step.IsPlan || !isCompleteIn(before, step) && slices.ContainsFunc(diff.Completed, func(done plan.Plan) bool {
		return done.ID.String() == step.ID && formerID(done) == step.ID
	})
	v.addOthers(step, r.scope, diff)
	if !before.Progress.OfLists {
		v.addPhases(before, after)
	}
	if r.PlanChecks {
		v.checks, err = checksOf(before, diff.Completed)
	}
	return v, err
}

func whyUnreadable(before, after *state.State) string {
	if len(before.File.Bytes()) > 0 && len(after.File.Bytes()) == 0 {
		return after.Project.State() + " is deleted or damaged; see `gsd-state validate`"
	}
	for _, doubt := range after.Progress.Doubts {
		if doubt.Unread && !before.Progress.Unread() {
			return after.Project.File(doubt.Path) + ": " + doubt.Message
		}
	}
	return ""
}

func checksOf(before *state.State, completed []plan.Plan) (all []string, err error) {
	for _, done := range completed {
		earlier, _ := before.Plans.Find(formerID(done))
		checks, err := before.Plans.Checks(earlier)
		if err != nil {
			return nil, err
		}
		all = append(all, checks...)
	}
	return all, nil
}

// formerID returns the id that a completed plan had while it was open.
func formerID(done plan.Plan) string { return cmp.Or(done.Was.String(), done.ID.String()) }

// forPerson returns the ids of the open plans that are marked as needing a person.
func forPerson(s *state.State) []string {
	return plan.IDs(seq.Filter(s.Plans.Plans(), func(p plan.Plan) bool { return !p.Complete && p.Person != "" }))
}

// unmarked returns the open plans from which the work has removed the mark "needs a person". It returns none
// unless fewer plans have the mark than before, since rewording a plan changes its id and would look the same.
func unmarked(before, after *state.State, diff plan.Diff) []string {
	gone := slices.Concat(plan.IDs(diff.Removed), seq.Map(diff.Completed, formerID))
	was := slices.DeleteFunc(forPerson(before), func(id string) bool { return slices.Contains(gone, id) })
	if len(was) == 0 {
		return nil // most attempts end here, without reading every list again
	}
	is := forPerson(after)
	if len(is) >= len(was) {
		return nil
	}
	return slices.DeleteFunc(was, func(id string) bool { return slices.Contains(is, id) })
}

// addPlan records what became of the step's own plan: completed, stopped, marked as needing a person, or replaced.
func (v *review) addPlan(step schedule.Step, before, after *state.State, diff plan.Diff) {
	phase := plan.Number(step.List)
	own, found := after.Plans.Find(step.ID)
	// Compare by the ids from before the work, since the agent may have renumbered the plans.
	v.complete = isCompleteIn(before, step) || slices.Contains(seq.Map(diff.Completed, formerID), step.ID)
	asked, _ := before.Plans.Find(step.ID)
	wasMarkedMeanwhile := asked.Person != "" && !asked.Complete && step.Next.Plan.Person == ""
	switch {
	case v.complete && wasMarkedMeanwhile:
		v.Completed = append(v.Completed, gate.Completion{ID: step.ID, Person: asked.Person})
	case v.complete:
	case own.Stopped != "":
		v.person = "it is stopped: " + own.Stopped
	case own.Person != "":
		v.person = "it is now marked as a person's: " + own.Person
	case !found && !slices.Contains(v.Removed, step.ID):
		known := plan.IDs(before.Plans.Phase(phase).All())
		v.parts = seq.Filter(after.Plans.Phase(phase).All(), func(p plan.Plan) bool { return !slices.Contains(known, p.ID.String()) })
	case !found || !slices.Contains(seq.Map(stepsIn(after, phase, nil), plan.Step.TaskID), step.ID):
		v.parts = seq.Filter(diff.Added, func(p plan.Plan) bool { return p.ID.Phase == phase })
	}
	v.Replaced = len(v.parts) > 0
	if v.Replaced {
		v.complete = !found && !slices.ContainsFunc(v.parts, func(p plan.Plan) bool { return !p.Complete })
	}
}

// addOthers records the plans that the work completes although the agent was not asked to.
func (v *review) addOthers(step schedule.Step, sc *scope, diff plan.Diff) {
	for _, done := range diff.Completed {
		id := formerID(done)
		if id == step.ID || done.Groups && done.Person == "" || slices.Contains(plan.IDs(v.parts), id) {
			continue
		}
		// --only does not forbid completing a plan that the agent has itself added to the step's list.
		isNew := slices.Contains(plan.IDs(diff.Added), id) && string(done.ID.Phase) == step.List
		v.Completed = append(v.Completed, gate.Completion{ID: id, Person: done.Person, OutOfScope: !isNew && !sc.has(id, done.ID.Phase)})
		v.others = append(v.others, id)
	}
}

// addPhases records the phases that the work removes while unfinished, or ends although they need a person. An
// edit of the roadmap or of a phase's verification can do that.
func (v *review) addPhases(before, after *state.State) {
	for _, was := range before.Progress.Phases {
		is, inScope := after.Progress.Phases.Find(was.Number)
		switch label := phaseLabel(before, was.Number); {
		case was.Over(), inScope && !is.Over():
		case was.State == plan.Human:
			v.Completed = append(v.Completed, gate.Completion{ID: label, Person: was.Reason})
		case was.State == plan.Gaps && is.State != plan.Complete, !after.Plans.Phase(was.Number).Finished():
			v.Removed = append(v.Removed, label)
		}
	}
}
