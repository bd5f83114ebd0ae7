package plan

import (
	"io/fs"
	"slices"
)

// completeIn reads only those phases whose directory has a summary that
// completes no plan in t. What cannot be read completes nothing.
func (g *gsd) completeIn(t *Tree, other Source) []Plan {
	known := map[string]bool{}
	for _, phase := range t.phases {
		for _, p := range phase.Plans {
			if p.Complete {
				known[p.Dir+"/"+p.summary] = true
			}
		}
	}
	var complete []Plan
	entries, _ := fs.ReadDir(other.Planning, PhasesDir)
	for _, entry := range entries {
		dir, cache := newPhaseDir(PhasesDir, entry), &Cache{}
		if dir.number == "" || dir.isBacklog() || !entry.IsDir() || g.leftOver[dir.path] {
			continue
		}
		_, err := dir.list(other.Planning, cache)
		isNew := func(e listed) bool { return e.kind == summaryFile && !known[dir.path+"/"+e.name] }
		if err != nil || !slices.ContainsFunc(dir.entries, isNew) || dir.read(other.Planning, cache) != nil {
			continue
		}
		dir.settleNumber(g.roadmap)
		complete = append(complete, slices.DeleteFunc(dir.plans(), func(p Plan) bool { return !p.Complete })...)
	}
	return complete
}
