package gitstate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/derive"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	runner "github.com/gsd-state/gsd-state/gitstate/run"
	"github.com/gsd-state/gsd-state/gitstate/run/gate"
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
		review.Undone = before.Tracked && hasUndone(before, after)
		if len(before.File.Bytes()) > 0 && len(after.File.Bytes()) == 0 {
			review.Unreadable = p.project.State() + " is deleted or damaged; see `gsd-state validate`"
		}
		for _, done := range diff.Completed {
			earlier, _ := before.Plans.Find(formerID(done))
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

// hasUndone reports whether a new row tells of a success at a plan that is open.
func hasUndone(before, after *derive.State) bool {
	isOpen := func(id string) bool {
		p, found := after.Plans.Find(id)
		return found && !p.Complete
	}
	return slices.ContainsFunc(after.Log.Since(before.Log), func(row history.Row) bool {
		ids, _ := row.Tasks()
		return row.Outcome == history.Success && slices.ContainsFunc(ids, isOpen)
	})
}

// formerID returns the id that a completed plan had while it was open.
func formerID(done plan.Plan) string { return cmp.Or(done.Was.String(), done.ID.String()) }

func (p runProject) review(step runner.Step, before, after runPlans, diff plan.Diff) (review runner.Review) {
	review.Reopened, review.Removed, review.Planned = plan.IDs(diff.Reopened), plan.IDs(diff.Removed), len(diff.Added) > 0
	review.Unmarked = unmarked(before, after, diff)
	var parts []plan.Plan
	if step.IsPlan {
		parts = p.reviewPlan(&review, step, before, after, diff)
	} else {
		// A tick in the roadmap closes a phase without planning it.
		phase, inScope := after.phase(plan.Number(step.List))
		review.Complete = inScope && string(phase.State) != step.Awaits && len(phase.Plans) > 0
	}
	for _, done := range diff.Completed {
		id := formerID(done)
		if id == step.ID || done.Groups || slices.Contains(plan.IDs(parts), id) {
			continue
		}
		// What an agent has both written and done was in nobody's scope.
		isNew := slices.Contains(plan.IDs(diff.Added), id) && string(done.ID.Phase) == step.List
		completion := gate.Completion{ID: id, Person: done.Person, OutOfScope: !isNew && !p.scope.has(id, done.ID.Phase)}
		review.Completed, review.Others = append(review.Completed, completion), append(review.Others, id)
		p.scope.settle(id, nil)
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

// unmarked returns the open plans that no longer need a person. Rewording changes
// an id, so it names none while there are as many such plans as before.
func unmarked(before, after runPlans, diff plan.Diff) []string {
	gone := slices.Concat(plan.IDs(diff.Removed), each(diff.Completed, formerID))
	was := slices.DeleteFunc(before.forPerson(), func(id string) bool { return slices.Contains(gone, id) })
	if len(was) == 0 {
		return nil // which spares most attempts a second reading of every list
	}
	is := after.forPerson()
	if len(is) >= len(was) {
		return nil
	}
	return slices.DeleteFunc(was, func(id string) bool { return slices.Contains(is, id) })
}

// reviewPlan says how the plan stands that an agent was given. It returns the
// plans that have taken its place, if it was split or reworded.
func (p runProject) reviewPlan(review *runner.Review, step runner.Step, before, after runPlans, diff plan.Diff) (parts []plan.Plan) {
	phase := plan.Number(step.List)
	earlier, _ := before.Tree.Find(step.ID)
	own, found := after.Tree.Find(step.ID)
	// Renumbering may have given its id to another, so only the Diff can tell.
	review.Complete = earlier.Complete || slices.ContainsFunc(diff.Completed, func(done plan.Plan) bool { return formerID(done) == step.ID })
	review.HasNext = slices.ContainsFunc(p.scope.steps(after, nil), func(next plan.Next) bool {
		return next.Phase == phase && next.Action == plan.Execute && !next.NeedsPerson
	})
	switch {
	case review.Complete:
		if own.Summary.Path != "" {
			review.Summary = after.file(own.Summary.Path)
		}
		p.scope.settle(step.ID, nil)
		return nil
	case own.Stopped != "":
		review.Person = "it is stopped: " + own.Stopped
		return nil
	case own.Person != "":
		review.Person = "it is now marked as a person's: " + own.Person
		return nil
	case !found && !slices.Contains(review.Removed, step.ID):
		known := plan.IDs(before.Tree.Phase(phase).All())
		parts = slices.DeleteFunc(slices.Clone(after.Tree.Phase(phase).All()), func(pl plan.Plan) bool { return slices.Contains(known, pl.ID.String()) })
	case !found || !slices.ContainsFunc(after.stepsIn(phase, nil), func(next plan.Next) bool { return next.TaskID() == step.ID }):
		parts = slices.DeleteFunc(slices.Clone(diff.Added), func(pl plan.Plan) bool { return pl.ID.Phase != phase })
	}
	review.Replaced = len(parts) > 0
	if review.Replaced {
		review.Complete = !found && !slices.ContainsFunc(parts, func(pl plan.Plan) bool { return !pl.Complete })
		p.scope.settle(step.ID, parts)
	}
	return parts
}

// reviewPhases finds what an edit of the roadmap, or a verdict, has done to whole phases.
func (p runProject) reviewPhases(review *runner.Review, before, after runPlans) {
	for _, was := range before.Progress.Phases {
		is, inScope := after.phase(was.Number)
		switch label := before.label(was.Number); {
		case !isOpen(was) || inScope && isOpen(is):
		case was.State == plan.Human:
			review.Completed = append(review.Completed, gate.Completion{ID: label, Person: was.Reason})
		case was.State == plan.Gaps && is.State != plan.Complete, !after.Tree.Phase(was.Number).Finished():
			review.Removed = append(review.Removed, label)
			if p.scope.has("", was.Number) {
				review.Dropped = append(review.Dropped, label)
			}
		}
	}
}
