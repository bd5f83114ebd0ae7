package gsd

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// maxPlans is the most plans that a project may have in phases/.
const maxPlans = 100_000

// plansDir is the folder of a phase in which its plans may lie.
const plansDir = "plans"

// A phaseDir is a directory below phases/, on its way to being read.
type phaseDir struct {
	path string
	// dirName has no number if the name has none.
	dirName
	id, cacheKey string
	entries      []listed // its planning files, unless they were cached
	files        []file
}

// A listed is a file that is not read yet. Its name starts at the phase's directory.
type listed struct {
	name string
	kind kind
	plan.File
}

// A file is a plan, a summary or a verdict.
type file struct {
	name string
	kind kind
	stem string
	facts
}

func newPhaseDir(root string, entry fs.DirEntry) phaseDir {
	dir := phaseDir{path: root + "/" + entry.Name(), id: plan.FileAt("", entry).ID}
	if name, ok := parseDirName(entry.Name()); ok {
		dir.dirName = name
	}
	return dir
}

// readPhaseDirs lists every directory before it reads any file, so that too
// many plans are refused quickly.
func (g *project) readPhaseDirs(root string) ([]phaseDir, error) {
	fsys, cache := g.source.Planning, g.cache
	entries, err := fs.ReadDir(fsys, root)
	if err != nil {
		return nil, err
	}
	dirs := []phaseDir{}
	plans := 0
	for _, entry := range entries {
		if !entry.IsDir() || g.only != nil && !g.only(entry.Name()) {
			continue
		}
		dir := newPhaseDir(root, entry)
		// A version that is read only for a Diff is not cached, since it is seldom needed
		// again.
		if g.only == nil {
			dir.cacheKey = dir.id
		} else if dir.id != "" && dir.id == g.lastDir.id && dir.path == g.lastDir.path {
			dirs = append(dirs, g.lastDir)
			continue
		}
		count, err := dir.list(fsys, cache)
		if err != nil {
			return nil, err
		}
		plans += count
		if plans > maxPlans {
			return nil, fmt.Errorf("%s/ holds more than %d plans; move finished phases to milestones/", root, maxPlans)
		}
		dirs = append(dirs, dir)
	}
	for i := range dirs {
		if err := dirs[i].read(fsys, cache); err != nil {
			return nil, err
		}
		g.lastDir = dirs[i]
	}
	return dirs, nil
}

func (d *phaseDir) list(fsys fs.FS, cache *plan.Cache) (plans int, err error) {
	if cached, ok := cache.Get(d.cacheKey); ok {
		d.files = make([]file, 0, strings.Count(cached, fileSeparator))
		for record := range strings.SplitSeq(cached, fileSeparator) {
			if name, encoded, ok := strings.Cut(record, fieldSeparator); ok && d.add(name, encoded) == planFile {
				plans++
			}
		}
		return plans, nil
	}
	err = d.listFolder(fsys, "")
	for _, e := range d.entries {
		if e.kind == planFile {
			plans++
		}
	}
	return plans, err
}

func (d *phaseDir) listFolder(fsys fs.FS, folder string) error {
	entries, err := fs.ReadDir(fsys, path.Join(d.path, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if k, _ := classify(name); k != "" {
			d.entries = append(d.entries, listed{name, k, plan.FileAt(d.path+"/"+name, entry)})
		} else if name == plansDir && entry.IsDir() {
			if err := d.listFolder(fsys, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *phaseDir) read(fsys fs.FS, cache *plan.Cache) error {
	if d.files != nil {
		return nil
	}
	var records strings.Builder
	for _, e := range d.entries {
		encoded, err := d.factsOf(e, fsys, cache)
		if err != nil {
			return err
		}
		if strings.ContainsFunc(e.name, unicode.IsControl) {
			e.name = markdown.OneLine(e.name)
		}
		d.add(e.name, encoded)
		records.WriteString(e.name + fieldSeparator + encoded + fileSeparator)
	}
	cache.Put(d.cacheKey, records.String())
	return nil
}

func (d *phaseDir) factsOf(e listed, fsys fs.FS, cache *plan.Cache) (string, error) {
	if strings.ContainsFunc(e.name, unicode.IsControl) {
		return unreadableFacts("its name holds a control character; rename it").encode(), nil
	}
	return encodedFacts(fsys, e.File, e.kind, cache)
}

func (d *phaseDir) add(name, encodedFacts string) kind {
	k, stem := classify(name)
	d.files = append(d.files, file{name, k, stem, decodeFacts(encodedFacts)})
	return k
}

func (d *phaseDir) has(k kind) bool {
	return slices.ContainsFunc(d.files, func(f file) bool { return f.kind == k })
}

// settleNumber decides whether 02-01-name is phase 2 or phase 2-01.
func (d *phaseDir) settleNumber(r *roadmap) {
	prefixed := d.prefixed()
	if prefixed.number == "" {
		return
	}
	if len(r.byNumber[prefixed.number]) > 0 || slices.ContainsFunc(d.files, func(f file) bool { return d.isPrefixOf(f.stem) }) {
		d.dirName = prefixed
	}
}

// pairingStem is the same for a plan and the summary that is named after it.
func (d *phaseDir) pairingStem(f file) string {
	return strings.TrimPrefix(d.localStem(f.stem), noPhase)
}

// plans pairs the directory's plans with their summaries.
func (d *phaseDir) plans() []plan.Plan {
	count := 0
	byStem := make(map[string]*file, len(d.files)/2)
	for i, f := range d.files {
		switch f.kind {
		case planFile:
			count++
		case summaryFile:
			byStem[d.pairingStem(f)] = &d.files[i]
		}
	}
	var byNumber map[plan.Number]*file
	plans := make([]plan.Plan, 0, count)
	for _, f := range d.files {
		if f.kind != planFile || f.status == "superseded" {
			continue
		}
		id, number := planID(d.number, d.localStem(f.stem), count == 1)
		summary := byStem[d.pairingStem(f)]
		if summary == nil && number != "" && len(byStem) > 0 {
			if byNumber == nil {
				byNumber = d.spareSummaries()
			}
			summary = byNumber[number]
		}
		p := plan.Plan{ID: id, Dir: d.path, File: f.name, Title: f.objective, Wave: f.wave, DependsOn: f.dependsOn}
		if f.needsPerson {
			p.Person = "it has `autonomous: false`"
		}
		if summary != nil {
			p.Complete = summary.stopped == ""
			p.Stopped = summary.stopped
			p.Summary = plan.Place{Path: d.path + "/" + summary.name, Line: summary.line}
		}
		plans = append(plans, p)
	}
	return plans
}

// spareSummaries returns, by plan number, the summaries that are not named after
// a plan. One that completes its plan is preferred.
func (d *phaseDir) spareSummaries() map[plan.Number]*file {
	taken := map[string]bool{}
	for _, f := range d.files {
		if f.kind == planFile {
			taken[d.pairingStem(f)] = true
		}
	}
	byNumber := map[plan.Number]*file{}
	for i, f := range d.files {
		if f.kind != summaryFile || taken[d.pairingStem(f)] {
			continue
		}
		if number := summaryNumber(d.localStem(f.stem)); byNumber[number] == nil || f.stopped == "" {
			byNumber[number] = &d.files[i]
		}
	}
	return byNumber
}

// orphans returns a complete plan for each summary that has no PLAN file.
func (d *phaseDir) orphans() (plans []plan.Plan) {
	for number, summary := range d.spareSummaries() {
		if number != "" && summary.stopped == "" {
			plans = append(plans, plan.Plan{ID: plan.NumberedID(d.number, number, ""), Dir: d.path, Complete: true, Summary: plan.Place{Path: d.path + "/" + summary.name}})
		}
	}
	return plans
}

// holds reports whether a directory has a file of that kind, at any depth.
func holds(fsys fs.FS, dir plan.File, wanted kind, cache *plan.Cache) (bool, error) {
	answer, err := cache.Memo(dir.Key(string(wanted)), func() (string, error) {
		found := false
		err := fs.WalkDir(fsys, dir.Path, func(name string, _ fs.DirEntry, err error) error {
			if k, _ := classify(name); k == wanted {
				found = true
				return fs.SkipAll
			}
			return err
		})
		return strconv.FormatBool(found), err
	})
	return answer == "true", err
}
