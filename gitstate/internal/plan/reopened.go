package plan

import "slices"

// Reopened returns the tree as it was before some of its plans were complete.
func (t *Tree) Reopened(wasOpen func(Plan) bool) *Tree {
	before := *t
	before.phases = make(map[Number]*Phase, len(t.phases))
	for n, phase := range t.phases {
		copied := *phase
		copied.Plans = slices.Clone(phase.Plans)
		for i, p := range copied.Plans {
			copied.Plans[i].Complete = p.Complete && !wasOpen(p)
		}
		before.phases[n] = &copied
	}
	return &before
}

// IDs returns the ids of plans as text. It is never nil.
func IDs(plans []Plan) []string {
	ids := make([]string, len(plans))
	for i, p := range plans {
		ids[i] = p.ID.String()
	}
	return ids
}
