package plan

// Versions are a project's files before and after a change.
type Versions struct {
	Before, After Source
	// Adopting is set for the change that starts to use gsd-state. Plans that it adds as
	// complete were done earlier, and do not count as its completions.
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
	// Renumbered maps a plan's old id to its new one, if another plan now has the old id.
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

// Complete adds a completed plan. Phase is its phase after the change. Call it in the
// order of the phases.
func (d *Diff) Complete(p Plan, phase Phase) {
	d.Completed = append(d.Completed, p)
	d.Moved = []Number{phase.Number}
	if phase.Finished() {
		d.Finished = phase.Number
	}
}

// DiffTo finds what was done between two trees.
func (t *Tree) DiffTo(after *Tree) (Diff, error) {
	return diffAcross(t.Format, after.Format, Versions{Before: t.Source, After: after.Source})
}

// diffAcross returns the Diff in the later format. If the format has changed, all plans of
// the earlier one are removed.
func diffAcross(was, is Format, c Versions) (Diff, error) {
	diff, err := is.Diff(c)
	if err != nil {
		return Diff{}, err
	}
	if was == is {
		return diff, nil
	}
	before, err := was.Read(c.Before)
	if err != nil {
		return Diff{}, err
	}
	diff.Removed = before.Plans()
	return diff, nil
}

// Files returns the paths of the matching files that are new, and of all that differ.
func (c Versions) Files(globs Globs) (added, changed []string, err error) {
	err = globs.Diff(c.Before.Root, c.After.Root, func(was, is File) error {
		changed = append(changed, max(was.Path, is.Path))
		if was.Path == "" {
			added = append(added, is.Path)
		}
		return nil
	})
	return added, changed, err
}
