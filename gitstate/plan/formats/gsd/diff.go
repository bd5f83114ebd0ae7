package gsd

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Diff finds what a commit did to the plans, reading only the phases in which a PLAN or SUMMARY file changed.
func (f *format) Diff(c plan.Versions) (plan.Diff, error) {
	files, err := findChangedFiles(c)
	if err != nil {
		return plan.Diff{}, err
	}
	if len(files.phases) == 0 && !files.roadmap && len(c.Before.Ticks)+len(c.After.Ticks) == 0 {
		return plan.Diff{}, nil
	}
	only := func(dir string) bool { return files.phases[f.numberOf(dir)] }
	before, err := f.load(c.Before, only)
	if err != nil {
		return plan.Diff{}, err
	}
	after, err := f.load(c.After, only)
	if err != nil {
		return plan.Diff{}, err
	}
	if after.isChecklist && before.isChecklist {
		return diffChecklists(before, after, c.Adopting), nil
	}
	d := plan.Diff{Afresh: before.isChecklist}
	for n := range before.phases {
		after.phase(n) // so that a phase that was deleted is compared too
	}
	for _, n := range after.numbers() {
		files.diffPhase(&d, before.phaseAt(n), after.phaseAt(n), c.Adopting)
	}
	return d, nil
}

// numberOf returns the phase number in a directory's name. It remembers the answer, since a walk
// through commits asks about every directory at each commit.
func (f *format) numberOf(dir string) plan.Number {
	n, known := f.dirNumbers[dir]
	if !known {
		n = parseDirName(dir).number
		f.dirNumbers[dir] = n
	}
	return n
}

// changedFiles says which PLAN and SUMMARY files a change has touched.
type changedFiles struct {
	// phases are the numbers in the names of those files' directories.
	phases  map[plan.Number]bool
	roadmap bool
	// added has the paths that did not exist before the change. written is the same without the files that were
	// only moved or renamed.
	added, written map[string]bool
}

// findChangedFiles compares two versions of a planning directory.
func findChangedFiles(c plan.Versions) (changedFiles, error) {
	files := changedFiles{phases: map[plan.Number]bool{}, added: map[string]bool{}, written: map[string]bool{}}
	pairs, err := plan.Globs{"**"}.Diff(c.Before.Planning, c.After.Planning)
	var added, gone []plan.File
	for _, pair := range pairs {
		name := pair.Path()
		files.roadmap = files.roadmap || strings.HasSuffix(strings.ToUpper(name), "ROADMAP.MD")
		if k, _ := classify(name); k != planFile && k != summaryFile {
			continue
		}
		if dir := parseDirName(path.Base(strings.TrimSuffix(path.Dir(name), "/"+plansDir))); dir.number != "" {
			files.phases[dir.number] = true
		}
		if pair.Was.Path == "" {
			added = append(added, pair.Is)
			files.added[name] = true
		} else if pair.Is.Path == "" {
			gone = append(gone, pair.Was)
		}
	}
	// Pair added files with removed ones to find the moves: by name and content, then by content,
	// and then by name. A file on disk has no object id, so its content pairs with nothing.
	for _, likeness := range []func(plan.File) string{
		func(f plan.File) string { return path.Base(f.Path) + f.ID },
		func(f plan.File) string { return cmp.Or(f.ID, f.Path) },
		func(f plan.File) string { return path.Base(f.Path) },
	} {
		key := func(f plan.File) string { return strconv.FormatBool(isPlanFile(f.Path)) + likeness(f) }
		added, gone = plan.Subtract(added, gone, key), plan.Subtract(gone, added, key)
	}
	for _, file := range added {
		files.written[file.Path] = true
	}
	return files, err
}

// diffPhase adds to a Diff what the change did to the plans of one phase.
func (files changedFiles) diffPhase(d *plan.Diff, was, is plan.Phase, adopting bool) {
	earlier := pairPlans(was.Plans, is.Plans)
	kept := make([]bool, len(was.Plans))
	for i, p := range is.Plans {
		j, known := earlier[i]
		if !known {
			d.Added = append(d.Added, p)
			// The plan is new and already complete. This change completed it if it wrote the SUMMARY file, or
			// wrote the PLAN file for a summary that was there before. Moving files completes nothing.
			isWork := files.written[p.Summary.Path] || files.written[p.Path()] && !files.added[p.Summary.Path]
			if p.Complete && isWork && !adopting {
				d.Complete(p, is)
			}
			continue
		}
		old := was.Plans[j]
		kept[j] = true
		switch {
		case p.Complete && !old.Complete:
			p.Was, p.Person = old.ID, max(p.Person, old.Person)
			d.Complete(p, is)
		case old.Complete && !p.Complete:
			d.Reopened = append(d.Reopened, old)
		}
	}
	for j, old := range was.Plans {
		if !kept[j] {
			d.Removed = append(d.Removed, old)
		}
	}
	if d.Moved == nil && was.Finished() && !is.Finished() && len(is.Plans) > 0 {
		d.Moved = []plan.Number{is.Number}
	}
}

// pairPlans maps the index of each plan after a change to the plan's index before the change. Plans
// are paired by their file's path and then, since files get renamed, by id and title.
func pairPlans(was, is []plan.Plan) map[int]int {
	earlier, taken := make(map[int]int, len(is)), make([]bool, len(was))
	for _, name := range []func(plan.Plan) string{plan.Plan.Path, plan.Plan.Task} {
		spare := make(map[string]int, len(was))
		for j, p := range was {
			if !taken[j] {
				spare[name(p)] = j
			}
		}
		for i, p := range is {
			if _, paired := earlier[i]; paired || len(spare) == 0 {
				continue
			}
			if j, found := spare[name(p)]; found && !taken[j] {
				earlier[i], taken[j] = j, true
			}
		}
	}
	return earlier
}

func (g *project) CompleteOnlyIn(other plan.Source) []plan.Plan {
	complete := g.summarisedIn(other)
	if g.isChecklist && g.roadmapFile != "" {
		r := parseRoadmap(textOf(other.Planning, g.roadmapFile))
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

// summarisedIn returns the complete plans in another copy of the project, such as the working tree. Files on disk
// cannot be cached, so it reads only the phases that have a new SUMMARY file.
func (g *project) summarisedIn(other plan.Source) (complete []plan.Plan) {
	known := map[string]bool{}
	for _, phase := range g.phases {
		for _, p := range phase.Plans {
			known[p.Summary.Path] = known[p.Summary.Path] || p.Complete
		}
	}
	entries, _ := fs.ReadDir(other.Planning, phasesDir) // a file that cannot be read completes nothing
	for _, entry := range entries {
		dir := newPhaseDir(phasesDir, entry)
		if dir.number == "" || dir.isBacklog() || !entry.IsDir() || g.leftOver[dir.Path].Path != "" {
			continue
		}
		if err := dir.list(other.Planning, ""); err != nil {
			continue
		}
		isNew := func(f file) bool { return f.Kind == summaryFile && !known[dir.pathOf(f.Name)] }
		if !slices.ContainsFunc(dir.files, isNew) {
			continue
		}
		if err := dir.read(other.Planning, g.cache); err != nil {
			continue
		}
		dir.resolveNumber(g.roadmap)
		complete = append(complete, seq.Filter(dir.plans(), isComplete)...)
	}
	return complete
}

func isComplete(p plan.Plan) bool { return p.Complete }
