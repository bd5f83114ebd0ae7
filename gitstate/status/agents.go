package status

import (
	"cmp"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// NextFor returns the next step for one of several agents that share the work: a plan that this agent has claimed,
// or else the first ready plan that no other agent has claimed or has finished in another worktree.
func NextFor(agent string, s *state.State, claims []board.Item, unmerged []UnmergedPlan) plan.Step {
	holder := func(p plan.Plan) string {
		i := slices.IndexFunc(claims, func(item board.Item) bool { return item.IsPlan(string(s.Project), p.ID.String()) })
		if i < 0 {
			return ""
		}
		return claims[i].ClaimedBy
	}
	// taken has the plans that other agents have claimed or finished.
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

// An UnmergedPlan is a plan that is finished on another branch: that of another worktree, or of `run --onto`.
type UnmergedPlan struct {
	Plan string `json:"plan"`
	// Branch is the branch on which the plan is finished, or a short commit id for a worktree with a detached
	// HEAD.
	Branch string `json:"branch"`
}

// UnmergedPlans returns the plans that are open here, but finished in another worktree or on the branch that `run
// --onto` lands on (onto, which may be nil). With an error it still returns the plans that it could read.
func UnmergedPlans(r state.Repo, s *state.State, onto *Unmerged) ([]UnmergedPlan, error) {
	if s.Commit.ID == "" {
		return nil, nil
	}
	worktrees, err := r.Git.Worktrees()
	if err != nil {
		return nil, err
	}
	if onto != nil {
		tip, err := r.Git.Client().BranchTip(onto.Branch)
		if err != nil {
			return nil, err
		}
		worktrees = append(worktrees, git.Worktree{Head: tip, Branch: onto.Branch})
	}
	var found []UnmergedPlan
	err = r.View(func(v state.View) error {
		files := v.Files(s.Project)
		for _, w := range worktrees {
			if w.Head == "" || w.Head == s.Commit.ID {
				continue
			}
			base := files.At(r.Git.MergeBase([]git.ID{s.Commit.ID, w.Head}))
			if base.ID == "" || base.ID == w.Head {
				continue
			}
			for _, done := range files.Diff(base, files.At(w.Head)).Completed {
				if here, known := s.Plans.Find(done.ID.String()); known && !here.Complete {
					found = append(found, UnmergedPlan{done.ID.String(), cmp.Or(w.Branch, w.Head.Short())})
				}
			}
		}
		return nil
	})
	return seq.Distinct(found), err
}
