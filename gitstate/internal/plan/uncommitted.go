package plan

import (
	"io/fs"
	"slices"
)

// CompleteOnlyIn returns the plans that are complete in another copy of the
// planning directory, and not in this one. It reads only those phases whose
// directory has a summary that completes no plan here.
func (t *Tree) CompleteOnlyIn(other fs.FS) []Plan {
	var complete []Plan
	if t.Checklist {
		content, _ := fs.ReadFile(other, t.Roadmap)
		for _, line := range parseRoadmap(content).lines {
			if line.ticked {
				complete = append(complete, Plan{ID: line.id})
			}
		}
	}
	entries, _ := fs.ReadDir(other, PhasesDir) // what cannot be read completes nothing
	for _, entry := range entries {
		n, _, numbered := parseDirName(entry.Name())
		dir, cache := phaseDir{name: entry.Name()}, &Cache{}
		if !numbered || n.isBacklog() || !entry.IsDir() {
			continue
		}
		if _, err := dir.list(other, PhasesDir, cache); err == nil && t.lacksSummary(n, dir) && dir.read(other, PhasesDir, cache) == nil {
			complete = append(complete, slices.DeleteFunc(dir.plans(n, PhasesDir), func(p Plan) bool { return !p.Complete })...)
		}
	}
	if len(complete) == 0 {
		return nil
	}
	here := map[ID]bool{}
	for _, p := range t.Plans() {
		here[p.ID] = here[p.ID] || p.Complete
	}
	return slices.DeleteFunc(complete, func(p Plan) bool { return here[p.ID] })
}

func (t *Tree) lacksSummary(n Number, dir phaseDir) bool {
	known := map[string]bool{}
	for _, p := range t.Phase(n).Plans {
		known[p.summary] = true
	}
	return slices.ContainsFunc(dir.entries, func(entry fs.DirEntry) bool {
		k, _ := classify(entry.Name())
		return k == summaryFile && !known[entry.Name()]
	})
}
