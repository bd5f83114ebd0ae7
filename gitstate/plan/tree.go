package plan

import "strings"

// A Tree is one version of a project's plans, as a Format has read it.
type Tree struct {
	Rules
	Format Format
	Source Source
	// Phases are all that there are, in scope or not.
	Phases Phases

	Nouns Nouns
	// Boxes is set if the plans are boxes, which a success ticks.
	Boxes bool
	// Lists has the patterns of the files that are the phases, if each is one, and
	// Archive those for the lists that have been put away.
	Lists, Archive Globs
	// Unwritten are those of Source.Ticks that name a box which is open in its file.
	Unwritten map[ID]bool

	// Starter is a file that the project lacks, and cannot do without.
	Starter *Starter
	// Warnings are for validation.
	Warnings []Warning

	// others are the formats that the project does not use.
	others []candidate
}

// Rules are the questions about a Tree that each Format answers in its own way.
type Rules interface {
	// Locate returns the Phases in scope with their states, Current, Next,
	// LeftBehind and Doubts. Tree.Progress adds the counts.
	Locate(Hints) Progress
	// Steps returns all that could be worked on now, side by side, best first. It
	// leaves out the steps whose TaskID is in passOver, and those that wait for
	// them. A step that needs a person is returned, and marked so.
	Steps(p Progress, passOver map[string]bool) []Step
	// OutOfScope returns the phases that do not count, each with the reason.
	OutOfScope(p Progress) Phases
	// Candidates returns the plans that a task's id may mean.
	Candidates(task string) []Plan

	// Finish tells an unattended agent what a step asks for.
	Finish(p Progress, step Step) Finish
	// Checks returns the commands that a plan itself asks to be checked by.
	Checks(Plan) ([]string, error)
	// Edits returns what writes the Unwritten ticks into the files. With
	// keepTrue it also corrects what those say of the progress.
	Edits(p Progress, keepTrue bool) []Edit
	// CompleteOnlyIn returns the plans that are open here, and complete in
	// another copy of the project. What cannot be read completes nothing.
	CompleteOnlyIn(other Source) []Plan
}

// Nouns are what a Format's users call a plan and a phase.
type Nouns struct{ Plan, Phase string }

// A Finish is the instructions that an unattended agent gets for one step.
type Finish struct {
	// Task says all that is to be done. If Leaves is set, the step is complete once a file
	// matches that pattern, from the top of the repository. Otherwise a SUCCESS trailer
	// completes it.
	Task, Leaves string
	// Read are more files to read first, from the top of the repository.
	Read []string
	// Template is the name of GSD's template for what the step leaves.
	Template string
	// State are the files and directories, from the top of the repository, in
	// which a change is no progress at this step.
	State []string
}

// An Edit changes any copy of a file, and changes nothing when made again.
type Edit struct {
	Path  string
	Apply func(content []byte) []byte
}

// A Starter is a first version of a file.
type Starter struct {
	Path    string
	Content func(Progress) string
}

// A Warning is something that a person should mend.
type Warning struct {
	Place
	What, Fix string
}

// OfLists reports whether each phase is a list of boxes.
func (t *Tree) OfLists() bool { return t.Lists != nil }

// IsState reports whether a path from the top of the repository is that of
// plans or state, so that a change to it is no work.
func (t *Tree) IsState(file string) bool {
	return strings.HasPrefix(file, t.Source.Dir+"/") || t.Lists.Match(file) || t.Archive.Match(file)
}

// Phase returns the phase of that number, in scope or not, which may be empty.
func (t *Tree) Phase(n Number) Phase {
	phase, _ := t.Phases.Find(n)
	return phase
}

// Plans returns the plans of all phases, in scope or not, in order.
func (t *Tree) Plans() []Plan {
	var plans []Plan
	for _, phase := range t.Phases {
		plans = append(plans, phase.All()...)
	}
	return plans
}

// Find returns the plan that a task's id names, if it names just one. One that
// is only listed so far is found too.
func (t *Tree) Find(task string) (Plan, bool) {
	if plans := t.Candidates(task); len(plans) == 1 {
		return plans[0], true
	}
	return Plan{}, false
}

// Ready returns the plans among the Steps.
func (t *Tree) Ready(p Progress) []Plan {
	var ready []Plan
	for _, step := range t.Steps(p, nil) {
		// A box that needs a person is not handed out. A plan that needs one is, since an
		// agent can do part of it.
		if step.Action == Execute && (!step.NeedsPerson || !step.Plan.InList) {
			ready = append(ready, step.Plan)
		}
	}
	return ready
}
