package plan

import "strings"

// A Tree is one version of a project's plans, as a Format has read it.
type Tree struct {
	Rules
	Format Format
	Source Source
	// Phases are all the phases, including those that do not count towards progress.
	Phases Phases

	Nouns Nouns
	// Boxes is set if the plans are boxes, so that a SUCCESS trailer can tick one.
	Boxes bool
	// Lists has the patterns of the task lists, and Archive those of the archived lists. Both are nil
	// for GSD.
	Lists, Archive Globs
	// Unwritten are the boxes that a SUCCESS trailer has completed, but that are not yet ticked in their files.
	Unwritten map[ID]bool

	// Starter is the file for `gsd-state init` to create, such as a missing roadmap, or nil.
	Starter  *Starter
	Warnings []Warning

	// others are the formats that the project does not use.
	others []candidate
}

// Rules are the questions about a Tree that each Format answers in its own way.
type Rules interface {
	// Locate works out where the project stands: each phase's state, the current phase, the next step, abandoned
	// plans and doubts. Tree.Progress adds the counts.
	Locate(Hints) Progress
	// Steps returns the steps that could be worked on now in parallel, the best first, including steps that need a
	// person. It omits each step whose TaskID is in passOver, and any step that depends on an omitted one.
	Steps(p Progress, passOver map[string]bool) []Step
	// OutOfScope returns the phases that do not count, each with the reason.
	OutOfScope(p Progress) Phases
	// Candidates returns the plans that task, an id such as "T012" from a trailer, may mean.
	Candidates(task string) []Plan

	// Finish returns the instructions with which an unattended agent can complete a step.
	Finish(p Progress, step Step) Finish
	// Checks returns the commands that a plan's own text gives for checking the work.
	Checks(Plan) ([]string, error)
	// Edits returns the edits that tick the boxes which SUCCESS trailers have completed. With keepTrue they also
	// correct the roadmap's plan boxes and progress table.
	Edits(p Progress, keepTrue bool) []Edit
	// CompleteOnlyIn returns the plans that are open in this tree and complete in another copy of the
	// project, such as the working tree. Files that cannot be read there are skipped.
	CompleteOnlyIn(other Source) []Plan
}

// Nouns are the words that a Format's users have for a plan and a phase, such as "task" and "list".
type Nouns struct{ Plan, Phase string }

// An Edit is a change to one file. It can be applied to the committed, the staged and the working
// copy, and applying it twice changes nothing more.
type Edit struct {
	Path  string
	Apply func(content []byte) []byte
}

// A Starter is a file that `gsd-state init` writes for a project that lacks it.
type Starter struct {
	Path    string
	Content func(Progress) string
}

// A Warning is a flaw in a file that `gsd-state validate` reports, with advice on how to fix it.
type Warning struct {
	Place
	What, Fix string
}

// OfLists reports whether each phase is a list of boxes.
func (t *Tree) OfLists() bool { return t.Lists != nil }

// IsState reports whether a file, by its path from the top of the repository, holds plans or state.
// A commit that changes only these files has done no work on the code.
func (t *Tree) IsState(file string) bool {
	return strings.HasPrefix(file, t.Source.Dir+"/") || t.Lists.Match(file) || t.Archive.Match(file)
}

// Phase returns the phase of that number, even if it does not count towards progress. An unknown phase has no
// plans.
func (t *Tree) Phase(n Number) Phase {
	phase, _ := t.Phases.Find(n)
	return phase
}

// Plans returns the plans of all phases in order, even of phases that do not count towards progress.
func (t *Tree) Plans() []Plan {
	var plans []Plan
	for _, phase := range t.Phases {
		plans = append(plans, phase.All()...)
	}
	return plans
}

// Find returns the plan that a task's id names, if it names just one. It also finds a plan that the
// roadmap lists and that has no PLAN file yet.
func (t *Tree) Find(task string) (Plan, bool) {
	if plans := t.Candidates(task); len(plans) == 1 {
		return plans[0], true
	}
	return Plan{}, false
}

// Ready returns the plans that the work board may hand out now.
func (t *Tree) Ready(p Progress) []Plan {
	var ready []Plan
	for _, step := range t.Steps(p, nil) {
		// Skip a list's task that needs a person. Keep a GSD plan that needs one, since an agent can do part of
		// it.
		if step.Action == Execute && (!step.NeedsPerson || !step.Plan.InList) {
			ready = append(ready, step.Plan)
		}
	}
	return ready
}
