package gsd

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A project is one version of a planning directory. It is the Rules of its Tree.
type project struct {
	*format
	source plan.Source
	// only, if set, chooses the directories of phases that are read.
	only func(dir string) bool

	// roadmapFile is "" if there is no roadmap.
	roadmapFile string
	roadmap     *roadmap
	config      config
	archive     *archive
	phases      map[plan.Number]*plan.Phase

	// hasPlanFiles counts those of past milestones too.
	hasPlanFiles bool
	isChecklist  bool
	hasProject   bool // there is a PROJECT.md, so GSD's commands are in use
	verifies     bool
	workstreams  bool

	verdicts   map[plan.Number][]verdict
	superseded map[plan.Number]bool // the phase has PLAN files, which may all be superseded
	closesGaps map[string]bool      // by the path of a PLAN file
	leftOver   map[string]phaseDir  // directories of shipped phases whose number is used again
	// orphans are the summaries in a directory that has no PLAN file.
	orphans map[plan.Number][]plan.Plan
	dirs    []phaseDir
	doubts  map[plan.Number][]plan.Doubt
	// aftermaths are by the path of a verdict.
	aftermaths map[string]aftermath
	// skipped are the directories that have plans and no number.
	skipped []string
	invalid []plan.Warning
}

func (f *format) load(source plan.Source, only func(dir string) bool) (*project, error) {
	source, err := withCommittedPhases(source)
	if err != nil {
		return nil, err
	}
	g := &project{
		format: f, source: source, only: only, roadmap: unreadableRoadmap(""), archive: &archive{}, phases: map[plan.Number]*plan.Phase{},
		verdicts: map[plan.Number][]verdict{}, superseded: map[plan.Number]bool{}, closesGaps: map[string]bool{}, leftOver: map[string]phaseDir{},
		orphans: map[plan.Number][]plan.Plan{}, doubts: map[plan.Number][]plan.Doubt{}, aftermaths: map[string]aftermath{},
	}
	entries, err := fs.ReadDir(source.Planning, ".")
	if err != nil {
		return nil, err
	}
	var roadmap plan.File
	var dirs []phaseDir
	var unread []plan.File // directories that may hold plans which are not in dirs
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		file := plan.FileAt(entry.Name(), entry)
		switch {
		case name == "roadmap.md":
			roadmap = file
		case name == "project.md":
			g.hasProject = true
		case !entry.IsDir():
		case name == phasesDir:
			dirs, err = g.readPhaseDirs(entry.Name())
			if only != nil {
				unread = append(unread, file)
			}
		case name == workstreamsDir:
			g.workstreams = true
		case name == milestonesDir:
			g.archive, err = listArchive(source.Planning, entry.Name(), f.cache)
			unread = append(unread, file)
		case strings.Contains(name, "archive"):
			unread = append(unread, file)
		}
		if err != nil {
			return nil, err
		}
	}
	var archiveErr error
	g.archive.failed = func(err error) { archiveErr = cmp.Or(archiveErr, err) }
	if roadmap.Path == "" {
		roadmap = g.archive.takeActive()
	}
	if roadmap.Path != "" {
		g.roadmapFile = roadmap.Path
		if g.roadmap, err = f.readRoadmap(source.Planning, roadmap); err != nil {
			return nil, err
		}
	}
	if g.config, err = readConfig(source, entries, f.cache); err != nil {
		return nil, err
	}
	g.verifies = g.config.verifier
	for _, dir := range dirs {
		g.addDir(dir)
	}
	if err := g.addActiveMilestones(); err != nil {
		return nil, err
	}
	if err := g.search(unread); err != nil {
		return nil, err
	}
	if archiveErr != nil {
		return nil, archiveErr
	}
	if source.Failed != nil {
		g.archive.failed = source.Failed
	}
	g.isChecklist = !g.hasPlanFiles
	g.addRoadmap()
	return g, nil
}

// phase returns the phase to fill in while the project is loaded.
func (g *project) phase(n plan.Number) *plan.Phase {
	if g.phases[n] == nil {
		g.phases[n] = &plan.Phase{Number: n}
	}
	return g.phases[n]
}

// phaseAt returns the phase of that number, in scope or not, which may be empty.
func (g *project) phaseAt(n plan.Number) plan.Phase {
	if phase := g.phases[n]; phase != nil {
		return *phase
	}
	return plan.Phase{Number: n}
}

func (g *project) numbers() []plan.Number {
	return slices.SortedFunc(maps.Keys(g.phases), plan.Number.Compare)
}

// addDir gives a phase what one of its directories holds.
func (g *project) addDir(dir phaseDir) {
	planned := dir.has(planFile)
	g.hasPlanFiles = g.hasPlanFiles || planned
	if dir.number == "" && planned {
		g.skipped = append(g.skipped, dir.path)
	}
	if dir.number == "" || dir.isBacklog() {
		return
	}
	g.verifies = g.verifies || dir.has(verificationFile)
	dir.settleNumber(g.roadmap)
	if g.isLeftOver(dir) {
		g.leftOver[dir.path] = dir
		return
	}
	g.dirs = append(g.dirs, dir)
	n := dir.number
	phase := g.phase(n)
	phase.Name, phase.Path = cmp.Or(phase.Name, dir.title()), cmp.Or(phase.Path, dir.path)
	phase.Plans = append(phase.Plans, dir.plans()...)
	g.superseded[n] = g.superseded[n] || planned
	if !planned {
		g.orphans[n] = append(g.orphans[n], dir.orphans()...)
	}
	for _, f := range dir.files {
		if f.unreadable != "" {
			g.doubts[n] = append(g.doubts[n], plan.UnreadDoubt(dir.path+"/"+f.name, f.unreadable))
		}
		if f.invalid != "" {
			g.invalid = append(g.invalid, invalidAt(dir.path+"/"+f.name, f.invalid))
		}
		if f.closesGaps {
			g.closesGaps[dir.path+"/"+f.name] = true
		}
	}
	g.verdicts[n] = append(g.verdicts[n], dir.verdicts()...)
}

// addActiveMilestones reads the phases that are worked on below milestones/.
func (g *project) addActiveMilestones() error {
	for _, folder := range g.archive.folders {
		if g.isShipped(folder.version) {
			continue
		}
		dirs, err := g.readPhaseDirs(folder.path)
		if err != nil {
			return err
		}
		for _, dir := range dirs {
			dir.settleNumber(g.roadmap)
			mentions := seq.Filter(g.roadmap.byNumber[dir.number], func(m mention) bool { return !m.milestone.isClosed() })
			isSure := sameName(dir.slug, mentions) || slices.ContainsFunc(mentions, func(m mention) bool { return m.milestone.is(folder.version) })
			if len(g.phaseAt(dir.number).Plans) > 0 || !isSure && !isAlike(dir.slug, mentions) {
				continue
			}
			g.addDir(dir)
			if !isSure {
				g.doubts[dir.number] = append(g.doubts[dir.number], plan.Doubt{
					Place: plan.Place{Path: dir.path}, Message: fmt.Sprintf("it is counted for phase %s by a likeness of names alone; move it to phases/ if that is right", dir.number),
				})
			}
		}
	}
	return nil
}

// search looks in directories that were not read for any PLAN or VERIFICATION file.
// One of either kind, even in a past milestone, shows how the project works.
func (g *project) search(dirs []plan.File) (err error) {
	for _, dir := range dirs {
		if !g.hasPlanFiles {
			if g.hasPlanFiles, err = holds(g.source.Planning, dir, planFile, g.cache); err != nil {
				return err
			}
		}
		if !g.verifies && g.only == nil {
			if g.verifies, err = holds(g.source.Planning, dir, verificationFile, g.cache); err != nil {
				return err
			}
		}
	}
	return nil
}

// addRoadmap gives plans their titles and order, and phases their plan lines.
func (g *project) addRoadmap() {
	for _, phase := range g.phases {
		g.entitle(phase.Plans)
		sortPlans(phase.Plans)
	}
	if g.only != nil || g.isChecklist {
		return
	}
	for _, line := range g.roadmap.lines {
		if phase := g.phase(line.id.Phase); len(phase.Plans) == 0 {
			phase.Listed++
		}
	}
}

func sortPlans(plans []plan.Plan) {
	slices.SortStableFunc(plans, func(a, b plan.Plan) int {
		return cmp.Or(cmp.Compare(a.Wave, b.Wave), plan.CompareNaturally(a.ID.Text, b.ID.Text))
	})
}

// entitle gives plans the titles that the roadmap has for them. Plans that share an id get
// different titles, so that their rows in the history differ.
func (g *project) entitle(plans []plan.Plan) {
	namesakes := make(map[plan.ID]int, len(plans))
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
			plans[i].Title = plan.TidyTitle(p.Path())
		}
	}
}

// Candidates returns the plan with an id. It also finds one that has no PLAN file, if the
// roadmap lists it or it has a summary.
func (g *project) Candidates(task string) []plan.Plan {
	code, rest := plan.CutCode(task)
	id, ok := plan.ParseID(task)
	if !ok && code != "" {
		id, ok = plan.ParseID(rest)
		ok = ok && strings.HasPrefix(path.Base(g.phaseAt(id.Phase).Path), code+"-")
	}
	if !ok {
		return nil
	}
	for _, p := range g.phaseAt(id.Phase).Plans {
		if p.ID != id {
			continue
		}
		if g.isChecklist {
			p.Summary = g.summaryOf(id) // its box is still to be ticked
		}
		return []plan.Plan{p}
	}
	title, listed := g.roadmap.titles[id]
	if summary := g.summaryOf(id); listed || summary.Path != "" {
		return []plan.Plan{{ID: id, Title: title, Summary: summary, Complete: summary.Path != ""}}
	}
	return nil
}

// summaryOf returns the summary that completes a plan which has no PLAN file.
func (g *project) summaryOf(id plan.ID) plan.Place {
	for _, dir := range g.dirs {
		if dir.number != id.Phase {
			continue
		}
		for _, orphan := range dir.orphans() {
			if orphan.ID == id {
				return orphan.Summary
			}
		}
	}
	return plan.Place{}
}
