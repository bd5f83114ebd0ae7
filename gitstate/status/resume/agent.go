package resume

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
)

// NextFor returns the next step for one of several agents: a plan that it has
// claimed, else the best that nobody holds or has finished elsewhere.
func NextFor(agent string, s *state.State, claims []board.Item, unmerged []Unmerged) plan.Step {
	holder := func(p plan.Plan) string {
		i := slices.IndexFunc(claims, func(item board.Item) bool { return item.IsPlan(string(s.Project), p.ID.String()) })
		if i < 0 {
			return ""
		}
		return claims[i].ClaimedBy
	}
	taken := map[string]bool{}
	for _, u := range unmerged {
		taken[u.Plan] = true
	}
	for _, step := range s.Plans.Steps(s.Progress, nil) {
		switch {
		case step.Action != plan.Execute:
		case holder(step.Plan) == agent && !taken[step.TaskID()]:
			step.Reason = agent + " has claimed it."
			return step
		case holder(step.Plan) != "":
			taken[step.TaskID()] = true
		}
	}
	next := s.Progress.Next
	if next.Action != plan.Execute || !taken[next.TaskID()] && slices.Contains([]string{"", agent}, holder(next.Plan)) {
		return next
	}
	for _, step := range s.Plans.Steps(s.Progress, taken) {
		if step.Action == plan.Execute && holder(step.Plan) == "" && !step.LeftBehind {
			return step
		}
	}
	return plan.Step{
		Action: plan.Execute, Read: []string{}, Command: "gsd-state work claim --next",
		Description: "Wait until a plan is free", Reason: "Other agents hold or have finished every plan that is ready.",
	}
}
