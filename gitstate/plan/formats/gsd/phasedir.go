package gsd

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// maxPlans is the most plans that a project may have in phases/.
const maxPlans = 100_000

// plansDir is a subfolder of a phase's directory, in which some projects keep the plans.
const plansDir = "plans"

// A phaseDir is the directory of a phase, such as phases/02-search.
type phaseDir struct {
	plan.File
	dirName
	files []file
	// listed[i] has the path and object id with which to read files[i]. It is empty if files came from the cache.
	listed []plan.File
}

// A file is a PLAN, SUMMARY, VERIFICATION or UAT file. The cache keeps it.
type file struct {
	// Name is the file's path from the phase's directory. Stem is the part that a plan shares with its summary,
	// such as "02-01-".
	Name, Stem string
	Kind       kind
	facts
}

func newPhaseDir(root string, entry fs.DirEntry) phaseDir {
	return phaseDir{File: plan.FileAt(root+"/"+entry.Name(), entry), dirName: parseDirName(entry.Name())}
}

// readPhaseDirs reads the phase directories in root. It lists them all before it reads any file, so that a project
// with too many plans is refused quickly.
func (g *project) readPhaseDirs(root string) (dirs []phaseDir, err error) {
	entries, err := fs.ReadDir(g.source.Planning, root)
	if err != nil {
		return nil, err
	}
	dirs = make([]phaseDir, 0, len(entries))
	var unread []int // indexes into dirs, of those whose files are yet to be read
	plans := 0
	for _, entry := range entries {
		if !entry.IsDir() || g.only != nil && !g.only(entry.Name()) {
			continue
		}
		dir := newPhaseDir(root, entry)
		if g.only != nil && dir.ID != "" && dir.File == g.lastDir.File {
			dir = g.lastDir
		} else if !g.cache.Get(dir.ID, &dir.files) {
			if err := dir.list(g.source.Planning, ""); err != nil {
				return nil, err
			}
			unread = append(unread, len(dirs))
		}
		plans += dir.count(planFile)
		if plans > maxPlans {
			return nil, fmt.Errorf("%s/ holds more than %d plans; move finished phases to milestones/", root, maxPlans)
		}
		dirs = append(dirs, dir)
	}
	for _, i := range unread {
		if err := dirs[i].read(g.source.Planning, g.cache); err != nil {
			return nil, err
		}
		// A directory that is read only to compare two commits is seldom needed again, so it is not cached.
		if g.only == nil {
			g.cache.Put(dirs[i].ID, dirs[i].files)
		}
		g.lastDir = dirs[i]
	}
	return dirs, nil
}

// list finds the planning files in the directory, or in a folder of it, and reads none of them.
func (d *phaseDir) list(fsys fs.FS, folder string) error {
	entries, err := fs.ReadDir(fsys, path.Join(d.Path, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if k, stem := classify(name); k != "" {
			d.files = append(d.files, file{Name: name, Stem: stem, Kind: k})
			d.listed = append(d.listed, plan.FileAt(d.pathOf(name), entry))
		} else if name == plansDir && entry.IsDir() {
			if err := d.list(fsys, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// read parses the files that d.list found, and fills in their facts.
func (d *phaseDir) read(fsys fs.FS, cache *plan.Cache) (err error) {
	for i, listed := range d.listed {
		f := &d.files[i]
		if strings.ContainsFunc(f.Name, unicode.IsControl) {
			f.Name = markdown.OneLine(f.Name)
			_, f.Stem = classify(f.Name)
			f.facts = unreadableFacts("its name holds a control character; rename it")
			continue
		}
		f.facts, err = plan.Memo(cache, listed.Key(string(f.Kind[:1])), func() (facts, error) { return readFacts(fsys, listed, f.Kind) })
		if err != nil {
			return err
		}
	}
	return nil
}

// pathOf returns the path of one of the directory's files, from the planning directory.
func (d *phaseDir) pathOf(name string) string { return d.Path + "/" + name }

func (d *phaseDir) count(k kind) (count int) {
	for i := range d.files {
		if d.files[i].Kind == k {
			count++
		}
	}
	return count
}

// resolveNumber decides whether the directory 02-01-name is phase 2, or phase 2-01 (milestone 2's first), going by
// the roadmap and the files' names.
func (d *phaseDir) resolveNumber(r *roadmap) {
	prefixed := d.prefixed()
	namesPrefixed := func(f file) bool {
		id, _, ok := plan.CutID(d.withoutCode(f.Stem))
		return ok && id.Phase == prefixed.number
	}
	if prefixed.number != "" && (len(r.byNumber[prefixed.number]) > 0 || slices.ContainsFunc(d.files, namesPrefixed)) {
		d.dirName = prefixed
	}
}

// pairingStem returns a key that is the same for a plan and for the summary that is named after it.
func (d *phaseDir) pairingStem(f file) string {
	return strings.TrimPrefix(d.localStem(f.Stem), noPhase)
}

// plans returns a Plan for each PLAN file that is not superseded, with its SUMMARY file if it has one.
func (d *phaseDir) plans() []plan.Plan {
	byStem := make(map[string]*file, len(d.files)/2)
	for i, f := range d.files {
		if f.Kind == summaryFile {
			byStem[d.pairingStem(f)] = &d.files[i]
		}
	}
	byNumber, count := sync.OnceValue(d.spareSummaries), d.count(planFile)
	plans := make([]plan.Plan, 0, count)
	for _, f := range d.files {
		if f.Kind != planFile || f.Status == "superseded" {
			continue
		}
		id, number := planID(d.number, d.localStem(f.Stem), count == 1)
		summary := byStem[d.pairingStem(f)]
		if summary == nil && number != "" && len(byStem) > 0 {
			summary = byNumber()[number]
		}
		p := plan.Plan{ID: id, Dir: d.Path, File: f.Name, Title: f.Objective, Wave: f.Wave, DependsOn: f.DependsOn}
		if f.NeedsPerson {
			p.Person = "it has `autonomous: false`"
		}
		if summary != nil {
			p.Complete = summary.Stopped == ""
			p.Stopped = summary.Stopped
			p.Summary = plan.Place{Path: d.pathOf(summary.Name), Line: summary.Line}
		}
		plans = append(plans, p)
	}
	return plans
}

// spareSummaries returns, by plan number, the summaries whose name matches no PLAN file. If two have the same
// number, a summary that completes its plan is preferred.
func (d *phaseDir) spareSummaries() map[plan.Number]*file {
	taken := map[string]bool{}
	for _, f := range d.files {
		if f.Kind == planFile {
			taken[d.pairingStem(f)] = true
		}
	}
	byNumber := map[plan.Number]*file{}
	for i, f := range d.files {
		if f.Kind != summaryFile || taken[d.pairingStem(f)] {
			continue
		}
		if number := summaryNumber(d.localStem(f.Stem)); byNumber[number] == nil || f.Stopped == "" {
			byNumber[number] = &d.files[i]
		}
	}
	return byNumber
}

// orphans returns a complete plan for each summary that has no PLAN file.
func (d *phaseDir) orphans() (plans []plan.Plan) {
	for number, summary := range d.spareSummaries() {
		if number != "" && summary.Stopped == "" {
			plans = append(plans, plan.Plan{ID: plan.NumberedID(d.number, number, ""), Dir: d.Path, Complete: true, Summary: plan.Place{Path: d.pathOf(summary.Name)}})
		}
	}
	return plans
}

// hasFileOf reports whether any of dirs holds a file of the wanted kind, such as a PLAN file, at any depth.
func (g *project) hasFileOf(wanted kind, dirs []plan.File) (bool, error) {
	for _, dir := range dirs {
		found, err := plan.Memo(g.cache, dir.Key(string(wanted)), func() (found bool, err error) {
			err = fs.WalkDir(g.source.Planning, dir.Path, func(name string, _ fs.DirEntry, err error) error {
				if k, _ := classify(name); k == wanted {
					found = true
					return fs.SkipAll
				}
				return err
			})
			return found, err
		})
		if err != nil {
			return false, err
		}
		if found {
			return true, nil
		}
	}
	return false, nil
}
