package gitstate

import (
	"errors"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/landing"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/runner"
)

func (p runProject) Review(step runner.Step, beforeID, afterID git.ID) (review runner.Review, err error) {
	err = p.open(func(r *Repo) error {
		before, err := p.stateAt(r, beforeID, nil)
		if err != nil {
			return err
		}
		after, diff := before, plan.Diff{}
		if afterID != beforeID {
			// An agent does not change where the plans are read from.
			source := derive.Commits
			if !before.Tracked || isSavedPlans(before.Commit) {
				source = derive.WorkingFiles
			}
			if after, err = p.stateAt(r, afterID, func(request *derive.Request) { request.Source = source }); err != nil {
				return err
			}
			if diff, err = before.Plans.DiffTo(after.Plans); err != nil {
				return err
			}
		}
		review = p.review(step, plansOf(before), plansOf(after), diff)
		for _, done := range diff.Completed {
			earlier, _ := before.Plans.Find(done.ID.String())
			checks, err := p.checksOf(before, earlier)
			if err != nil {
				return err
			}
			review.Checks = append(review.Checks, checks...)
		}
		if isSavedPlans(before.Commit) {
			review.Untracked, err = p.changesSince(r, before.Commit)
		}
		return errors.Join(err, before.Err(), after.Err())
	})
	return review, err
}

func (p runProject) review(step runner.Step, before, after runPlans, diff plan.Diff) (review runner.Review) {
	review.Reopened, review.Removed, review.Planned = plan.IDs(diff.Reopened), plan.IDs(diff.Removed), len(diff.Added) > 0
	if step.IsPlan {
		p.reviewPlan(&review, step, after, diff)
	} else {
		// A tick in the roadmap closes a phase without planning it.
		phase, inScope := after.phase(plan.Number(step.List))
		review.Complete = inScope && string(phase.State) != step.Awaits && len(phase.Plans) > 0
	}
	for _, done := range diff.Completed {
		id := done.ID.String()
		_, existed := before.Tree.Find(id)
		if id == step.ID || !existed && review.Replaced {
			continue
		}
		completion := landing.Completion{ID: id, Person: done.Person, OutOfScope: !p.scope.has(id, done.ID.Phase)}
		review.Completed, review.Others = append(review.Completed, completion), append(review.Others, id)
	}
	for _, gone := range diff.Removed {
		if !gone.Complete && p.scope.has(gone.ID.String(), gone.ID.Phase) {
			review.Dropped = append(review.Dropped, gone.ID.String())
		}
	}
	if !before.Progress.OfLists {
		p.reviewPhases(&review, before, after)
	}
	if after.Progress.Unread() && !before.Progress.Unread() {
		i := slices.IndexFunc(after.Progress.Doubts, func(d plan.Doubt) bool { return d.Unread })
		review.Unreadable = after.file(after.Progress.Doubts[i].Path) + ": " + after.Progress.Doubts[i].Message
	}
	return review
}

// reviewPlan says how the plan stands that an agent was given.
func (p runProject) reviewPlan(review *runner.Review, step runner.Step, after runPlans, diff plan.Diff) {
	own, found := after.Tree.Find(step.ID)
	review.Complete = own.Complete || slices.Contains(plan.IDs(diff.Completed), step.ID)
	if own.Stopped != "" {
		review.Person = "it is stopped: " + own.Stopped
	}
	parts := slices.DeleteFunc(slices.Clone(diff.Added), func(pl plan.Plan) bool { return string(pl.ID.Phase) != step.List })
	p.scope.split(step.ID, parts)
	next := slices.DeleteFunc(p.scope.steps(after, map[string]bool{}), func(next plan.Next) bool {
		return string(next.Phase) != step.List || next.Action != plan.Execute || next.NeedsPerson
	})
	review.HasNext = len(next) > 0
	if len(parts) == 0 || review.Complete {
		return
	}
	// Its parts have taken its place, or come before it now.
	review.Replaced = !found || own.Stopped == "" && !slices.ContainsFunc(next, func(next plan.Next) bool { return next.TaskID() == step.ID })
	review.Complete = !found && !slices.ContainsFunc(parts, func(pl plan.Plan) bool { return !pl.Complete })
}

// reviewPhases finds what an edit of the roadmap, or a verdict, has done to whole phases.
func (p runProject) reviewPhases(review *runner.Review, before, after runPlans) {
	for _, was := range before.Progress.Phases {
		is, inScope := after.phase(was.Number)
		switch label := before.label(was.Number); {
		case !isOpen(was) || inScope && isOpen(is):
		case was.State == plan.Human:
			review.Completed = append(review.Completed, landing.Completion{ID: label, Person: was.Reason})
		case was.State == plan.Gaps && is.State != plan.Complete, !after.Tree.Phase(was.Number).Finished():
			review.Removed = append(review.Removed, label)
			if p.scope.has("", was.Number) {
				review.Dropped = append(review.Dropped, label)
			}
		}
	}
}
