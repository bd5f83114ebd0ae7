// Package plan computes progress from a planning directory: which plans there
// are, which are complete, and what comes next. It reads an fs.FS and knows
// nothing of git, the clock or the disk.
package plan

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// The usual names in a planning directory.
const (
	RoadmapFile = "ROADMAP.md"
	PhasesDir   = "phases"
)

// A Plan is a PLAN file, or in a checklist project a line of the roadmap.
type Plan struct {
	ID ID
	// Dir and File are empty in a checklist project.
	Dir, File string
	Title     string
	Wave      int
	DependsOn []string
	Complete  bool

	summary string
}

// Task returns the plan as a task of the history: "02-01: Title".
func (p Plan) Task() string { return strings.TrimSuffix(p.ID.String()+": "+p.Title, ": ") }

// A Phase is a numbered group of plans.
type Phase struct {
	Number Number
	Name   string
	// Plans are in order of wave, then of number.
	Plans []Plan
	// Listed counts the roadmap's plan lines for a phase with no PLAN file yet.
	Listed int

	verified bool
}

// Completed counts the phase's complete plans.
func (p Phase) Completed() int {
	count := 0
	for i := range p.Plans {
		if p.Plans[i].Complete {
			count++
		}
	}
	return count
}

// Finished reports whether the phase has plans and all are complete.
func (p Phase) Finished() bool { return len(p.Plans) > 0 && p.Completed() == len(p.Plans) }

// A Tree is a planning directory, read.
type Tree struct {
	// Checklist is set if the plans are the roadmap's lines.
	Checklist bool
	// Roadmap is the roadmap's file name, or "" if there is none.
	Roadmap string
	// Skipped names the directories of phases/ that have plans and no number.
	Skipped []string
	Invalid []Invalid

	fsys     fs.FS
	roadmap  *roadmap
	phases   map[Number]*Phase
	usesGSD  bool
	verifies bool // the project has VERIFICATION files
}

// Load reads the planning directory at the root of fsys.
func Load(fsys fs.FS, cache *Cache) (*Tree, error) {
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, err
	}
	t := &Tree{Checklist: true, fsys: fsys, roadmap: parseRoadmap(nil), phases: map[Number]*Phase{}}
	var archives []fs.DirEntry
	for _, entry := range entries {
		switch name := strings.ToLower(entry.Name()); {
		case name == "roadmap.md":
			err = t.readRoadmap(entry, cache)
		case name == "project.md":
			t.usesGSD = true
		case !entry.IsDir():
		case name == PhasesDir:
			err = t.readPhases(entry.Name(), cache)
		case name == "milestones", strings.Contains(name, "archive"):
			archives = append(archives, entry)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := t.readArchives(archives, cache); err != nil {
		return nil, err
	}
	t.addRoadmap()
	return t, nil
}

func (t *Tree) readRoadmap(entry fs.DirEntry, cache *Cache) error {
	t.Roadmap = entry.Name()
	id := contentID(entry)
	if t.roadmap = cache.roadmaps[id]; t.roadmap != nil {
		return nil
	}
	content, err := fs.ReadFile(t.fsys, entry.Name())
	if t.roadmap = parseRoadmap(content); id != "" && err == nil {
		cache.roadmaps = map[string]*roadmap{id: t.roadmap} // a commit and its parent mostly share one
	}
	return err
}

func (t *Tree) readPhases(root string, cache *Cache) error {
	dirs, err := readPhaseDirs(t.fsys, root, cache)
	for _, dir := range dirs {
		n, name, numbered := parseDirName(dir.name)
		planned := slices.ContainsFunc(dir.files, func(f file) bool { return f.kind == planFile })
		t.Checklist = t.Checklist && !planned
		if !numbered && planned {
			t.Skipped = append(t.Skipped, root+"/"+dir.name)
		}
		if !numbered || n.isBacklog() {
			continue
		}
		phase := t.phase(n)
		phase.Name = cmp.Or(phase.Name, tidyTitle(name))
		phase.Plans = append(phase.Plans, dir.plans(n, root)...)
		for _, f := range dir.files {
			if f.kind == verificationFile {
				phase.verified, t.verifies = true, true
			} else if f.invalid != "" {
				t.Invalid = append(t.Invalid, invalidAt(root+"/"+dir.name+"/"+f.name, f.invalid))
			}
		}
	}
	return err
}

// readArchives looks into past milestones for what phases/ left open.
func (t *Tree) readArchives(archives []fs.DirEntry, cache *Cache) (err error) {
	for _, archive := range archives {
		if t.Checklist {
			planned, err := holds(t.fsys, ".", archive, planFile, cache)
			if t.Checklist = !planned; err != nil {
				return err
			}
		}
		if !t.verifies {
			if t.verifies, err = holds(t.fsys, ".", archive, verificationFile, cache); err != nil {
				return err
			}
		}
	}
	return nil
}

// addRoadmap gives plans their titles and order, and phases their plan lines.
func (t *Tree) addRoadmap() {
	for _, phase := range t.phases {
		t.entitle(phase.Plans)
	}
	for _, line := range t.roadmap.lines {
		if phase := t.phase(line.id.Phase); t.Checklist {
			phase.Plans = append(phase.Plans, Plan{ID: line.id, Title: line.title, Wave: 1, Complete: line.ticked})
		} else if len(phase.Plans) == 0 {
			phase.Listed++
		}
	}
	for _, phase := range t.phases {
		slices.SortStableFunc(phase.Plans, func(a, b Plan) int { return cmp.Or(cmp.Compare(a.Wave, b.Wave), a.ID.compare(b.ID)) })
	}
}

// entitle prefers the roadmap's titles. Plans that share an id get titles that
// differ, since their rows must.
func (t *Tree) entitle(plans []Plan) {
	namesakes := make(map[ID]int, len(plans))
	for _, p := range plans {
		namesakes[p.ID]++
	}
	tasks := map[string]int{}
	for i, p := range plans {
		if namesakes[p.ID] == 1 {
			plans[i].Title = cmp.Or(t.roadmap.titles[p.ID], p.Title)
		} else {
			tasks[p.Task()]++
		}
	}
	for i, p := range plans {
		if namesakes[p.ID] > 1 && (p.Title == "" || tasks[p.Task()] > 1) {
			plans[i].Title = tidyTitle(p.Dir + "/" + p.File)
		}
	}
}

func (t *Tree) phase(n Number) *Phase {
	if t.phases[n] == nil {
		t.phases[n] = &Phase{Number: n}
	}
	return t.phases[n]
}

// Phase returns the phase of that number, in scope or not, which may be empty.
func (t *Tree) Phase(n Number) Phase {
	if phase := t.phases[n]; phase != nil {
		return *phase
	}
	return Phase{Number: n}
}

// Find returns the plan that a task's id names. One that the roadmap lists and
// that has no PLAN file yet is found too.
func (t *Tree) Find(task string) (Plan, bool) {
	id, ok := ParseID(task)
	if !ok {
		return Plan{}, false
	}
	for _, p := range t.Phase(id.Phase).Plans {
		if p.ID == id {
			return p, true
		}
	}
	title, listed := t.roadmap.titles[id]
	return Plan{ID: id, Title: title}, listed
}

func (t *Tree) numbers() []Number { return slices.SortedFunc(maps.Keys(t.phases), Number.Compare) }

// Ticked returns a checklist project as it is once these boxes are ticked.
func (t *Tree) Ticked(ids map[ID]bool) *Tree {
	if !t.Checklist || len(ids) == 0 {
		return t
	}
	ticked := *t
	ticked.phases = maps.Clone(t.phases)
	for n, phase := range t.phases {
		copied := *phase
		copied.Plans = slices.Clone(phase.Plans)
		for i, p := range copied.Plans {
			copied.Plans[i].Complete = p.Complete || ids[p.ID]
		}
		ticked.phases[n] = &copied
	}
	return &ticked
}

// Plans returns the plans of all phases, in scope or not, in order.
func (t *Tree) Plans() []Plan {
	var plans []Plan
	for _, n := range t.numbers() {
		plans = append(plans, t.phases[n].Plans...)
	}
	return plans
}
