package plan

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// The usual names in a planning directory.
const (
	RoadmapFile = "ROADMAP.md"
	PhasesDir   = "phases"

	milestonesDir  = "milestones"
	workstreamsDir = "workstreams"
)

// gsd is the Format of GSD: a roadmap, and PLAN and SUMMARY files in a
// directory for each phase.
type gsd struct {
	roadmap *roadmap
	config  config
	archive *archive
	cache   *Cache

	// hasPlanFiles counts those of past milestones too.
	hasPlanFiles bool
	hasProject   bool // there is a PROJECT.md, so GSD's commands are in use
	verifies     bool
	workstreams  bool

	verdicts   map[Number][]verdict
	superseded map[Number]bool // the phase has PLAN files, which may all be superseded
	leftOver   map[string]bool // directories of shipped phases whose number is used again
	doubts     map[Number][]Doubt
}

func loadGSD(source Source, cache *Cache) (*Tree, *gsd, error) {
	g := &gsd{
		roadmap: parseRoadmap(nil), archive: &archive{}, cache: cache,
		verdicts: map[Number][]verdict{}, superseded: map[Number]bool{}, leftOver: map[string]bool{}, doubts: map[Number][]Doubt{},
	}
	t := &Tree{format: g, source: source, phases: map[Number]*Phase{}}
	entries, err := fs.ReadDir(source.Planning, ".")
	if err != nil {
		return nil, nil, err
	}
	var dirs []phaseDir
	var archives []fs.DirEntry
	for _, entry := range entries {
		switch name := strings.ToLower(entry.Name()); {
		case name == "roadmap.md":
			err = g.readRoadmap(t, entry.Name(), entry)
		case name == "project.md":
			g.hasProject = true
		case !entry.IsDir():
		case name == PhasesDir:
			dirs, err = readPhaseDirs(source.Planning, entry.Name(), cache)
		case name == workstreamsDir:
			g.workstreams = true
		case name == milestonesDir:
			g.archive, err = listArchive(source.Planning, entry.Name(), cache)
			archives = append(archives, entry)
		case strings.Contains(name, "archive"):
			archives = append(archives, entry)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if t.Roadmap == "" {
		if entry := g.archive.takeActive(); entry != nil {
			err = g.readRoadmap(t, path.Join(g.archive.dir, entry.Name()), entry)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if g.config, err = readConfig(source, entries, cache); err != nil {
		return nil, nil, err
	}
	g.verifies = g.config.verifier
	for _, dir := range dirs {
		g.addDir(t, dir)
	}
	if err := cmp.Or(g.addActiveMilestones(t), g.searchArchives(t, archives), g.archive.err); err != nil {
		return nil, nil, err
	}
	g.addRoadmap(t)
	return t, g, nil
}

func (g *gsd) readRoadmap(t *Tree, name string, entry fs.DirEntry) error {
	t.Roadmap = name
	id := contentID(entry)
	if cached := g.cache.roadmaps[id]; cached != nil && !isLinkInGit(entry) {
		g.roadmap = cached
		return nil
	}
	content, err := readEntry(t.source.Planning, name, entry)
	if why := whyUnreadable(err); why != "" {
		g.roadmap.unreadable = why
		return nil
	}
	g.roadmap = parseRoadmap(content)
	if id != "" && err == nil {
		g.cache.roadmaps = map[string]*roadmap{id: g.roadmap} // a commit and its parent mostly share one
	}
	return err
}

// addDir gives a phase what one of its directories holds.
func (g *gsd) addDir(t *Tree, dir phaseDir) {
	planned := dir.has(planFile)
	g.hasPlanFiles = g.hasPlanFiles || planned
	if dir.number == "" && planned {
		t.Skipped = append(t.Skipped, dir.path)
	}
	if dir.number == "" || dir.isBacklog() {
		return
	}
	g.verifies = g.verifies || dir.has(verificationFile)
	dir.settleNumber(g.roadmap)
	if g.isLeftOver(dir) {
		g.leftOver[dir.path] = true
		return
	}
	n := dir.number
	phase := t.phase(n)
	phase.Name, phase.Path = cmp.Or(phase.Name, dir.title()), cmp.Or(phase.Path, dir.path)
	phase.Plans = append(phase.Plans, dir.plans()...)
	g.superseded[n] = g.superseded[n] || planned
	for _, f := range dir.files {
		if f.unreadable != "" {
			g.doubts[n] = append(g.doubts[n], unreadDoubt(dir.path+"/"+f.name, f.unreadable))
		}
		if f.invalid != "" {
			t.Invalid = append(t.Invalid, invalidAt(dir.path+"/"+f.name, f.invalid))
		}
	}
	g.verdicts[n] = append(g.verdicts[n], dir.verdicts()...)
}

// isLeftOver reports whether a directory is that of a shipped phase, whose
// number the roadmap has given to a new one.
func (g *gsd) isLeftOver(dir phaseDir) bool {
	mentions := g.roadmap.byNumber[dir.number]
	live := slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool { return m.milestone.isPast() })
	if len(live) == 0 {
		return false
	}
	if own := dir.milestone(); own != "" && live[0].bracket != "" {
		return own != live[0].bracket
	}
	fit := bestLikeness(dir.slug, live)
	if fit == 1 {
		return false
	}
	past := max(bestLikeness(dir.slug, mentions), bestLikeness(dir.slug, g.archive.mentions()[dir.number]))
	return past >= alike && past > fit && fit < alike
}

func bestLikeness(name string, mentions []mention) float64 {
	best := 0.0
	for _, m := range mentions {
		best = max(best, likeness(name, m.name))
	}
	return best
}

// addActiveMilestones reads the phases that are worked on below milestones/.
func (g *gsd) addActiveMilestones(t *Tree) error {
	for _, folder := range g.archive.folders {
		if g.isShipped(folder.version) {
			continue
		}
		dirs, err := readPhaseDirs(t.source.Planning, folder.path, g.cache)
		if err != nil {
			return err
		}
		for _, dir := range dirs {
			dir.settleNumber(g.roadmap)
			isOwn := func(m mention) bool {
				return !m.milestone.isClosed() && (m.milestone.is(folder.version) || likeness(dir.slug, m.name) >= alike)
			}
			if len(t.Phase(dir.number).Plans) == 0 && slices.ContainsFunc(g.roadmap.byNumber[dir.number], isOwn) {
				g.addDir(t, dir)
			}
		}
	}
	return nil
}

// searchArchives looks into past milestones for what phases/ left open.
func (g *gsd) searchArchives(t *Tree, archives []fs.DirEntry) (err error) {
	for _, archive := range archives {
		if !g.hasPlanFiles && err == nil {
			g.hasPlanFiles, err = holds(t.source.Planning, ".", archive, planFile, g.cache)
		}
		if !g.verifies && err == nil {
			g.verifies, err = holds(t.source.Planning, ".", archive, verificationFile, g.cache)
		}
	}
	return err
}

// addRoadmap gives plans their titles and order, and phases their plan lines.
func (g *gsd) addRoadmap(t *Tree) {
	for _, phase := range t.phases {
		g.entitle(phase.Plans)
		sortPlans(phase.Plans)
	}
	for _, line := range g.roadmap.lines {
		if phase := t.phase(line.id.Phase); len(phase.Plans) == 0 {
			phase.Listed++
		}
	}
}

func sortPlans(plans []Plan) {
	slices.SortStableFunc(plans, func(a, b Plan) int {
		return cmp.Or(cmp.Compare(a.Wave, b.Wave), compareNaturally(a.ID.text, b.ID.text))
	})
}

// entitle prefers the roadmap's titles. Plans that share an id get titles that
// differ, since their rows must.
func (g *gsd) entitle(plans []Plan) {
	namesakes := make(map[ID]int, len(plans))
	for _, p := range plans {
		namesakes[p.ID]++
	}
	tasks := map[string]int{}
	for i, p := range plans {
		if namesakes[p.ID] == 1 {
			plans[i].Title = cmp.Or(g.roadmap.titles[p.ID], p.Title)
		} else {
			tasks[p.Task()]++
		}
	}
	for i, p := range plans {
		if namesakes[p.ID] > 1 && (p.Title == "" || tasks[p.Task()] > 1) {
			plans[i].Title = tidyTitle(p.Path())
		}
	}
}

func (g *gsd) resolve(t *Tree, task string) []Plan {
	code, rest := cutCode(task)
	id, ok := ParseID(task)
	if !ok && code != "" {
		id, ok = ParseID(rest)
		ok = ok && strings.HasPrefix(path.Base(t.Phase(id.Phase).Path), code+"-")
	}
	if !ok {
		return nil
	}
	for _, p := range t.Phase(id.Phase).Plans {
		if p.ID == id {
			return []Plan{p}
		}
	}
	if title, listed := g.roadmap.titles[id]; listed {
		return []Plan{{ID: id, Title: title}}
	}
	return nil
}

// tick changes nothing, since only a summary completes a PLAN file.
func (*gsd) tick(content []byte, _ map[ID]bool) []byte { return content }
