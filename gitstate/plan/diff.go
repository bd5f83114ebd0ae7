package plan

// A Change is two versions of a project.
type Change struct {
	Before, After Source
	// Adopting is set if plans that arrive complete are the past, and no work of
	// this change.
	Adopting bool
}

// A Diff is what a change did to the plans. One that was only reworded,
// renumbered or moved is in none of its lists.
type Diff struct {
	// Completed and Added are as they are after the change. A plan that is
	// written and completed at once is in both.
	Completed, Added []Plan
	// Reopened and Removed are as they were before it. A plan is removed if it
	// counts no more: it is deleted, archived, superseded or made optional.
	Reopened, Removed []Plan
	// Renumbered has the new id of each plan whose old one is now another's.
	Renumbered map[ID]ID

	// Moved are the phases in which work went on, the likeliest to go on first.
	Moved []Number
	// Finished is the highest phase that the change finished.
	Finished Number
	// Afresh is set if the plans before were only an outline, which the first
	// real ones replace.
	Afresh bool
}

// Anchor returns the phase that work is now in, or "".
func (d Diff) Anchor() Number {
	if len(d.Moved) == 0 {
		return ""
	}
	return d.Moved[0]
}

// Complete adds a completion in a phase, as that is after the change. Call it
// in the order of the phases.
func (d *Diff) Complete(p Plan, phase Phase) {
	d.Completed, d.Moved = append(d.Completed, p), []Number{phase.Number}
	if phase.Finished() {
		d.Finished = phase.Number
	}
}

// DiffTo finds what was done between two trees.
func (t *Tree) DiffTo(after *Tree) (Diff, error) {
	return diffAcross(t.Format, after.Format, Change{Before: t.Source, After: after.Source})
}

// diffAcross adds to a Diff that no plan of another Format counts any more.
func diffAcross(was, is Format, c Change) (Diff, error) {
	diff, err := is.Diff(c)
	if err != nil || was == is {
		return diff, err
	}
	before, err := was.Read(c.Before)
	if err == nil {
		diff.Removed = before.Plans()
	}
	return diff, err
}

// Files returns the paths of the matching files that are new, and of all that differ.
func (c Change) Files(globs Globs) (added, changed []string, err error) {
	err = globs.Diff(c.Before.Root, c.After.Root, func(was, is File) error {
		changed = append(changed, max(was.Path, is.Path))
		if was.Path == "" {
			added = append(added, is.Path)
		}
		return nil
	})
	return added, changed, err
}
