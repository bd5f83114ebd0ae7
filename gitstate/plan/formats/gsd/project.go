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
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A project is one version of a planning directory. It implements plan.Rules.
type project struct {
	*format
	source plan.Source
	// only, if set, says by name which phase directories to read. It is used where the whole project is not
	// needed.
	only func(dir string) bool

	// roadmapFile is "" if there is no roadmap.
	roadmapFile string
	roadmap     *roadmap
	config      config
	archive     archive
	phases      map[plan.Number]*plan.Phase

	// isChecklist is set if the project has never had a PLAN file, so that the roadmap's boxes are the plans.
	// checklist has those boxes, counting as ticked any that a SUCCESS trailer has completed.
	isChecklist bool
	checklist   *checkbox.List
	// hasProject is set if there is a PROJECT.md, which shows that GSD's commands are in use.
	hasProject bool
	// verifies is set if a phase needs a VERIFICATION file to be complete.
	verifies       bool
	hasWorkstreams bool

	// dirs are each phase's directories, without those left over from a shipped phase of the same number.
	dirs     map[plan.Number][]phaseDir
	verdicts map[plan.Number][]verdict
	// orphans are the summaries in a directory that has no PLAN file.
	orphans map[plan.Number][]plan.Plan
	doubts  map[plan.Number][]plan.Doubt
	// closesGaps has the paths of the PLAN files with "gap_closure: true".
	closesGaps map[string]bool
	// leftOver has, by path, the directories of shipped phases whose number is used again.
	leftOver map[string]phaseDir
	// unnumbered are the paths of directories that have plans, and no phase number in their name.
	unnumbered []string
	// invalid are the warnings about frontmatter that is not YAML.
	invalid []plan.Warning
	// laterWork caches, by the path of a VERIFICATION or UAT file, the work done since that file was written.
	laterWork map[string]laterWork
}

func (f *format) load(source plan.Source, only func(dir string) bool) (*project, error) {
	source, err := withCommittedPhases(source)
	if err != nil {
		return nil, err
	}
	g := &project{
		format: f, source: source, only: only, roadmap: unreadableRoadmap(""), isChecklist: true, phases: map[plan.Number]*plan.Phase{},
		dirs: map[plan.Number][]phaseDir{}, verdicts: map[plan.Number][]verdict{}, closesGaps: map[string]bool{}, leftOver: map[string]phaseDir{},
		orphans: map[plan.Number][]plan.Plan{}, doubts: map[plan.Number][]plan.Doubt{}, laterWork: map[string]laterWork{},
	}
	// milestones/ is read lazily. Collect any error from that while loading, to return it below.
	var archiveErr error
	g.source.Failed = func(err error) { archiveErr = cmp.Or(archiveErr, err) }
	if err := g.readFiles(); err != nil {
		return nil, err
	}
	if source.Failed != nil {
		g.source.Failed = source.Failed
	}
	g.addRoadmap()
	return g, archiveErr
}

func (g *project) readFiles() error {
	fsys := g.source.Planning
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return err
	}
	var roadmap plan.File
	var dirs []phaseDir
	var unread []plan.File // directories that are not loaded as phases, but may hold plans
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
			dirs, err = g.readPhaseDirs(file.Path)
			if g.only != nil {
				unread = append(unread, file)
			}
		case name == workstreamsDir:
			g.hasWorkstreams = true
		case name == milestonesDir:
			g.archive, err = listArchive(fsys, file.Path)
			unread = append(unread, file)
		case strings.Contains(name, "archive"):
			unread = append(unread, file)
		}
		if err != nil {
			return err
		}
	}
	if roadmap.Path == "" {
		if roadmap, err = g.archive.takeActive(fsys); err != nil {
			return err
		}
	}
	if roadmap.Path != "" {
		g.roadmapFile = roadmap.Path
		if g.roadmap, err = g.readRoadmap(fsys, roadmap); err != nil {
			return err
		}
	}
	if g.config, err = readConfig(g.source, entries, g.cache); err != nil {
		return err
	}
	g.verifies = g.config.Exists && g.config.Verifier != "false"
	for _, dir := range dirs {
		g.addDir(dir)
	}
	if err := g.addActiveMilestones(); err != nil {
		return err
	}
	return g.searchUnread(unread)
}

// failed passes a non-nil error to Source.Failed, for methods that read lazily and cannot return an error.
func (g *project) failed(err error) {
	if err != nil {
		g.source.Failed(err)
	}
}

// at turns a roadmap line, counted from 0, into a Place, which counts from 1.
func (g *project) at(line int) plan.Place { return plan.Place{Path: g.roadmapFile, Line: line + 1} }

// phase returns a pointer to phase n for filling in, and creates the phase if it is new.
func (g *project) phase(n plan.Number) *plan.Phase {
	if g.phases[n] == nil {
		g.phases[n] = &plan.Phase{Number: n}
	}
	return g.phases[n]
}

// phaseAt returns phase n, whether or not it counts towards progress. An unknown phase is empty.
func (g *project) phaseAt(n plan.Number) plan.Phase {
	if phase := g.phases[n]; phase != nil {
		return *phase
	}
	return plan.Phase{Number: n}
}

func (g *project) numbers() []plan.Number {
	return slices.SortedFunc(maps.Keys(g.phases), plan.Number.Compare)
}

// addDir adds a directory's plans, VERIFICATION and UAT files, and doubts to its phase.
func (g *project) addDir(dir phaseDir) {
	isPlanned := dir.count(planFile) > 0
	g.isChecklist = g.isChecklist && !isPlanned
	if dir.number == "" && isPlanned {
		g.unnumbered = append(g.unnumbered, dir.Path)
	}
	if dir.number == "" || dir.isBacklog() {
		return
	}
	g.verifies = g.verifies || dir.count(verificationFile) > 0
	dir.resolveNumber(g.roadmap)
	if g.isLeftOver(dir) {
		g.leftOver[dir.Path] = dir
		return
	}
	n := dir.number
	phase := g.phase(n)
	phase.Name, phase.Path = cmp.Or(phase.Name, dir.title()), cmp.Or(phase.Path, dir.Path)
	phase.Plans = append(phase.Plans, dir.plans()...)
	g.dirs[n] = append(g.dirs[n], dir)
	g.verdicts[n] = append(g.verdicts[n], dir.verdicts()...)
	if !isPlanned {
		g.orphans[n] = append(g.orphans[n], dir.orphans()...)
	}
	for _, f := range dir.files {
		if f.Unreadable != "" {
			g.doubts[n] = append(g.doubts[n], plan.UnreadDoubt(dir.pathOf(f.Name), f.Unreadable))
		}
		if f.Invalid != "" {
			place := plan.Place{Path: dir.pathOf(f.Name), Line: f.InvalidLine}
			g.invalid = append(g.invalid, plan.Warning{Place: place, What: "the frontmatter is not valid YAML (" + f.Invalid + ")", Fix: "put the value in quotes"})
		}
		if f.ClosesGaps {
			g.closesGaps[dir.pathOf(f.Name)] = true
		}
	}
}

// isSuperseded reports whether a phase has PLAN files, and all of them are superseded.
func (g *project) isSuperseded(phase plan.Phase) bool {
	return len(phase.Plans) == 0 && slices.ContainsFunc(g.dirs[phase.Number], func(dir phaseDir) bool { return dir.count(planFile) > 0 })
}

// addActiveMilestones adds the phases of unshipped milestones that a project keeps in milestones/,
// and not in phases/.
func (g *project) addActiveMilestones() error {
	for _, folder := range g.archive.folders {
		if g.isShipped(versionOf(folder)) {
			continue
		}
		dirs, err := g.readPhaseDirs(folder)
		if err != nil {
			return err
		}
		for _, dir := range dirs {
			dir.resolveNumber(g.roadmap)
			mentions := seq.Filter(g.roadmap.byNumber[dir.number], func(m mention) bool { return !m.milestone.isClosed() })
			isSure := sameName(dir.slug, mentions) || slices.ContainsFunc(mentions, func(m mention) bool { return m.milestone.is(versionOf(folder)) })
			if len(g.phaseAt(dir.number).Plans) > 0 || !isSure && !isAlike(dir.slug, mentions) {
				continue
			}
			g.addDir(dir)
			if !isSure {
				g.doubts[dir.number] = append(g.doubts[dir.number], plan.Doubt{
					Place: plan.Place{Path: dir.Path}, Message: fmt.Sprintf("it is counted for phase %s by a likeness of names alone; move it to phases/ if that is right", dir.number),
				})
			}
		}
	}
	return nil
}

// searchUnread looks through directories that were not loaded as phases, such as a past milestone's. A PLAN file
// there shows that the roadmap's boxes are not the plans, and a VERIFICATION file that phases need verifying.
func (g *project) searchUnread(dirs []plan.File) (err error) {
	if g.isChecklist {
		hasPlans, err := g.hasFileOf(planFile, dirs)
		if err != nil {
			return err
		}
		g.isChecklist = !hasPlans
	}
	if !g.verifies && g.only == nil {
		g.verifies, err = g.hasFileOf(verificationFile, dirs)
	}
	return err
}

// addRoadmap gives the plans their titles from the roadmap, sorts them, and counts the roadmap's plans that have
// no PLAN file.
func (g *project) addRoadmap() {
	g.checklist = g.roadmap.boxes.WithTicks(g.unwritten())
	g.verifies = g.verifies && !g.isChecklist
	for _, phase := range g.phases {
		g.setTitles(phase.Plans)
	}
	if g.only == nil {
		for i, line := range g.roadmap.lines {
			if phase := g.phase(line.id.Phase); g.isChecklist {
				phase.Plans = append(phase.Plans, g.planAt(i))
			} else if len(phase.Plans) == 0 {
				phase.Listed++
			}
		}
	}
	for _, phase := range g.phases {
		slices.SortStableFunc(phase.Plans, func(a, b plan.Plan) int { return cmp.Or(cmp.Compare(a.Wave, b.Wave), byID(a, b)) })
	}
}

func byID(a, b plan.Plan) int { return plan.CompareNaturally(a.ID.Text, b.ID.Text) }

// setTitles gives plans the titles that the roadmap has for them. Plans that share an id get
// different titles, so that their rows in the history differ.
func (g *project) setTitles(plans []plan.Plan) {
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

// Candidates returns the plan with an id. A plan with no PLAN file is found too, if the roadmap
// lists the plan or it has a summary.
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
			p.Summary = g.summaryOf(id) // the plan has a summary, but its box is not ticked yet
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
	for _, dir := range g.dirs[id.Phase] {
		for _, orphan := range dir.orphans() {
			if orphan.ID == id {
				return orphan.Summary
			}
		}
	}
	return plan.Place{}
}
