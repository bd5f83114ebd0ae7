package gsd

import (
	"io/fs"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

func (g *project) CompleteOnlyIn(other plan.Source) []plan.Plan {
	complete := g.summarisedIn(other)
	if g.isChecklist && g.roadmapFile != "" {
		text, _ := readText(other.Planning, plan.File{Path: g.roadmapFile}) // what cannot be read completes nothing
		r := parseRoadmap(text)
		for i, line := range r.lines {
			if r.boxes.IsDone(i) {
				complete = append(complete, line.plan(true))
			}
		}
	}
	return slices.DeleteFunc(complete, func(p plan.Plan) bool {
		return slices.ContainsFunc(g.phaseAt(p.ID.Phase).Plans, func(here plan.Plan) bool { return here.ID == p.ID && here.Complete })
	})
}

// summarisedIn returns the plans that summaries complete in another copy of the project.
// Files on disk cannot be cached, so it reads only the phases that have a new summary.
func (g *project) summarisedIn(other plan.Source) (complete []plan.Plan) {
	known := map[string]bool{}
	for _, phase := range g.phases {
		for _, p := range phase.Plans {
			known[p.Summary.Path] = known[p.Summary.Path] || p.Complete
		}
	}
	entries, _ := fs.ReadDir(other.Planning, phasesDir) // what cannot be read completes nothing
	for _, entry := range entries {
		dir, cache := newPhaseDir(phasesDir, entry), &plan.Cache{}
		if dir.number == "" || dir.isBacklog() || !entry.IsDir() || g.leftOver[dir.path].path != "" {
			continue
		}
		if _, err := dir.list(other.Planning, cache); err != nil {
			continue
		}
		isNew := func(e listed) bool { return e.kind == summaryFile && !known[e.Path] }
		if !slices.ContainsFunc(dir.entries, isNew) {
			continue
		}
		if err := dir.read(other.Planning, cache); err != nil {
			continue
		}
		dir.settleNumber(g.roadmap)
		complete = append(complete, slices.DeleteFunc(dir.plans(), func(p plan.Plan) bool { return !p.Complete })...)
	}
	return complete
}
