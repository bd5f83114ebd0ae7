package plan

// Versions are a project's files before and after a change.
type Versions struct {
	Before, After Source
	// Adopting is set for the commit that starts to use gsd-state. The complete plans that it adds were
	// done earlier, so they are not in Diff.Completed.
	Adopting bool
}

// A Diff is what a change did to the plans. A plan that was only reworded, renumbered or moved
// appears in no field but Renumbered.
type Diff struct {
	// Completed and Added describe plans as they are after the change. A plan that is written and
	// completed in one change is in both.
	Completed, Added []Plan
	// Reopened and Removed describe plans as they were before the change. A plan is removed when it is
	// deleted, archived, superseded or made optional.
	Reopened, Removed []Plan
	// Renumbered maps a plan's old id to its new one, if another plan now has the old id.
	Renumbered map[ID]ID

	// Moved are the phases in which the change made progress. The first is where work is likeliest to continue.
	Moved []Number
	// Finished is the phase, if any, whose last open plan the change completed. Of several, it is the highest.
	Finished Number
	// Afresh is set if the project's plans were the roadmap's checklist lines until this change. Once there is a
	// PLAN file, only PLAN files count.
	Afresh bool
}

// Anchor returns the phase in which work is likeliest to continue, or "" if the change made no progress.
func (d Diff) Anchor() Number {
	if len(d.Moved) == 0 {
		return ""
	}
	return d.Moved[0]
}

// Complete records that p was completed; phase is p's phase after the change. Call it in the order of the phases,
// since each call overwrites Moved and may overwrite Finished.
func (d *Diff) Complete(p Plan, phase Phase) {
	d.Completed = append(d.Completed, p)
	d.Moved = []Number{phase.Number}
	if phase.Finished() {
		d.Finished = phase.Number
	}
}

// DiffTo returns what changed in the plans between t and a later version.
func (t *Tree) DiffTo(after *Tree) (Diff, error) {
	return diffAcross(t.Format, after.Format, Versions{Before: t.Source, After: after.Source})
}

// diffAcross compares two versions of a project, each kept in its own Format. If the formats differ, every plan of
// the earlier version counts as removed.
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

// Subtract returns some minus others, comparing by key and counting repeats: [a a b] minus [a] is [a b].
func Subtract[T any, K comparable](some, others []T, key func(T) K) (left []T) {
	spare := map[K]int{}
	for _, other := range others {
		spare[key(other)]++
	}
	for _, value := range some {
		if k := key(value); spare[k] > 0 {
			spare[k]--
		} else {
			left = append(left, value)
		}
	}
	return left
}
