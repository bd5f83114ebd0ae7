package plan

import "io/fs"

// checklist is the Format of a roadmap whose lines are the plans, because the
// project has no PLAN file. Its phases and their order are GSD's.
type checklist struct{ *gsd }

// useChecklist turns the roadmap's lines into the plans of a tree that has none.
func useChecklist(t *Tree, layout *gsd) {
	t.format, t.Checklist, layout.verifies = checklist{layout}, true, false
	for _, line := range layout.roadmap.lines {
		phase := t.phase(line.id.Phase)
		phase.Plans, phase.Listed = append(phase.Plans, line.plan()), 0
	}
	for _, phase := range t.phases {
		sortPlans(phase.Plans)
	}
}

// word keeps GSD's commands only for a project that GSD has just started.
func (c checklist) word(t *Tree, p Progress, step Next) Next {
	step = c.gsd.word(t, p, step)
	if c.hasProject {
		return step
	}
	step.Command = ""
	switch {
	case step.Action == Execute:
		step.Command = "gsd-state commit --outcome success --task " + step.Plan.ID.String()
	case len(p.Phases) == 0 && t.Roadmap != "":
		step.Description += ", with " + planLineExample
	}
	return step
}

// compare takes a line that arrives ticked for new work if its title is new.
func (c checklist) compare(before, after *Tree, adopting bool) (Change, error) {
	earlier, wasChecklist := before.format.(checklist)
	var titles map[string]bool
	return comparePlans(before, after, func(p Plan) bool {
		if adopting || !wasChecklist || before.Roadmap == "" || earlier.roadmap.unreadable != "" {
			return false
		}
		if titles == nil {
			titles = map[string]bool{}
			for _, title := range earlier.roadmap.titles {
				titles[title] = true
			}
		}
		return !titles[p.Title]
	}), nil
}

func (checklist) tick(content []byte, ids map[ID]bool) []byte { return Tick(content, ids) }

func (c checklist) completeIn(t *Tree, other Source) []Plan {
	complete := c.gsd.completeIn(t, other)
	entries, _ := fs.ReadDir(other.Planning, ".") // what cannot be read completes nothing
	for _, entry := range entries {
		if entry.Name() != t.Roadmap {
			continue
		}
		content, _ := readEntry(other.Planning, t.Roadmap, entry)
		for _, line := range parseRoadmap(content).lines {
			if line.ticked {
				complete = append(complete, line.plan())
			}
		}
	}
	return complete
}
