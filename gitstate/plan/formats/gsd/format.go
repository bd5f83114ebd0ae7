// Package gsd is the Format of GSD: a roadmap, and PLAN and SUMMARY files in a
// directory for each phase. Until there is a PLAN file, the roadmap's lines are
// the plans.
package gsd

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// The usual names in a planning directory.
const (
	RoadmapFile = "ROADMAP.md"

	phasesDir      = "phases"
	milestonesDir  = "milestones"
	workstreamsDir = "workstreams"
)

type format struct {
	cache *plan.Cache
	// roadmaps are the last two roadmaps that were read, since a commit mostly has the same one as its
	// parent.
	roadmaps [2]*roadmap
	// lastDir caches the phase directory that was read last. When commits are compared in sequence, the directory
	// after one commit is needed again as the directory before the next.
	lastDir    phaseDir
	dirNumbers map[string]plan.Number
}

// New returns the Format that reads GSD's planning directory.
func New(cache *plan.Cache) plan.Format {
	return &format{cache: cache, dirNumbers: map[string]plan.Number{}}
}

func (*format) Watched(plan.Globs) plan.Globs { return nil }

func (f *format) Fit(source plan.Source) (plan.Fit, string, error) {
	entries, err := fs.ReadDir(source.Planning, ".")
	if err != nil {
		return plan.ByDefault, "", err
	}
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), RoadmapFile) }); i >= 0 {
		return plan.InPlanning, entries[i].Name(), nil
	}
	if !slices.ContainsFunc(entries, fs.DirEntry.IsDir) {
		return plan.ByDefault, "", nil
	}
	g, err := f.load(source, func(string) bool { return false })
	if err != nil {
		return plan.ByDefault, "", err
	}
	if g.roadmapFile == "" && g.isChecklist {
		return plan.ByDefault, "", nil
	}
	return plan.InPlanning, g.roadmapFile, nil
}

func (f *format) Read(source plan.Source) (*plan.Tree, error) {
	g, err := f.load(source, nil)
	if err != nil {
		return nil, err
	}
	t := &plan.Tree{
		Rules: g, Format: f, Source: source, Nouns: plan.Nouns{Plan: "plan", Phase: "phase"},
		Phases: seq.Map(g.numbers(), g.phaseAt), Boxes: g.isChecklist, Unwritten: map[plan.ID]bool{},
	}
	for _, i := range g.unwritten() {
		t.Unwritten[g.roadmap.lines[i].id] = true
	}
	warn := func(path, what, fix string) {
		t.Warnings = append(t.Warnings, plan.Warning{Place: plan.Place{Path: path, Line: 1}, What: what, Fix: fix})
	}
	if g.roadmapFile == "" {
		t.Starter = &plan.Starter{Path: RoadmapFile, Content: starterRoadmap}
		warn(RoadmapFile, "the file is missing, so every phase directory is in scope", "run `gsd-state init` for a starter")
	}
	for _, dir := range g.unnumbered {
		warn(dir, "its plans are not counted, since its name starts with no phase number", "rename it, as in 02-name or 02.1-name")
	}
	t.Warnings = append(t.Warnings, g.invalid...)
	return t, nil
}

func (f *format) readRoadmap(fsys fs.FS, file plan.File) (*roadmap, error) {
	key := file.Key("")
	for _, r := range f.roadmaps {
		if r != nil && key != "" && r.key == key {
			return r, nil
		}
	}
	text, fault, err := file.Text(fsys)
	if err != nil {
		return nil, err
	}
	if fault != "" {
		return unreadableRoadmap(fault), nil
	}
	r := f.roadmaps[0].remarked(text)
	if r == nil {
		r = parseRoadmap(text)
	}
	r.key = key
	f.roadmaps = [2]*roadmap{r, f.roadmaps[0]}
	return r, nil
}

const firstRoadmap = `# Roadmap

Each phase has a heading, and each plan a line.

A plan is complete when its box is ticked.

## Phase 1: First steps

- [ ] 01-01: Write the roadmap
- [ ] 01-02: Build the first thing
`

// starterRoadmap returns the roadmap that `gsd-state init` writes. It names every phase that has a directory,
// since a phase that the roadmap omits would no longer count.
func starterRoadmap(p plan.Progress) string {
	if p.Written == 0 {
		return firstRoadmap
	}
	var text strings.Builder
	text.WriteString("# Roadmap\n")
	for _, phase := range p.Phases {
		text.WriteString("\n" + strings.TrimSuffix(fmt.Sprintf("## Phase %s: %s", phase.Number, markdown.Escape(phase.Name)), ": ") + "\n")
	}
	return text.String()
}

// withCommittedPhases makes a planning directory on disk show HEAD's phases/ instead of its own, if HEAD has one.
// In a project that commits its plans, uncommitted plans do not count.
func withCommittedPhases(source plan.Source) (plan.Source, error) {
	if source.Committed == nil {
		return source, nil
	}
	entries, err := fs.ReadDir(source.Committed, ".")
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == phasesDir && e.IsDir() }) {
		source.Planning = trackedPhases{source.Planning, source.Committed}
	}
	return source, err
}

// trackedPhases reads phases/ from a commit, and every other path from the disk.
type trackedPhases struct{ disk, commit fs.FS }

func (t trackedPhases) Open(name string) (fs.File, error) {
	if top, _, _ := strings.Cut(name, "/"); top == phasesDir {
		return t.commit.Open(name)
	}
	return t.disk.Open(name)
}

// workstream returns NAME if the planning directory is workstreams/NAME, one of GSD's parallel lines of work, or
// else "".
func workstream(source plan.Source) string {
	if path.Base(path.Dir(source.Dir)) != workstreamsDir {
		return ""
	}
	return path.Base(source.Dir)
}
