package gsd

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// Diff reads only the phases in which a plan or a summary has changed.
func (f *format) Diff(c plan.Versions) (plan.Diff, error) {
	files, err := changedFiles(c)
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
		after.phase(n) // one that is gone is compared too
	}
	for _, n := range after.numbers() {
		files.diffPhase(&d, before.phaseAt(n), after.phaseAt(n), c.Adopting)
	}
	return d, nil
}

// numberOf returns the phase that a directory's name gives. It remembers the answer, since
// a walk through commits asks about every directory at each commit.
func (f *format) numberOf(dir string) plan.Number {
	n, known := f.dirNumbers[dir]
	if !known {
		if name, ok := parseDirName(dir); ok {
			n = name.number
		}
		f.dirNumbers[dir] = n
	}
	return n
}

// A changeOfFiles is what a change did to the files of plans.
type changeOfFiles struct {
	// phases are those whose directories have such a file, by the directory's name.
	phases  map[plan.Number]bool
	roadmap bool
	// moved has the paths, old and new, of those that only moved, and written the
	// paths of those that are new.
	moved, written map[string]bool
}

func changedFiles(c plan.Versions) (changeOfFiles, error) {
	files := changeOfFiles{phases: map[plan.Number]bool{}, moved: map[string]bool{}, written: map[string]bool{}}
	var added, gone []plan.File
	err := plan.Globs{"**"}.Diff(c.Before.Planning, c.After.Planning, func(was, is plan.File) error {
		name := max(was.Path, is.Path)
		files.roadmap = files.roadmap || strings.HasSuffix(strings.ToUpper(name), "ROADMAP.MD")
		if k, _ := classify(name); k != planFile && k != summaryFile {
			return nil
		}
		if dir, ok := parseDirName(path.Base(strings.TrimSuffix(path.Dir(name), "/"+plansDir))); ok {
			files.phases[dir.number] = true
		}
		if was.Path == "" {
			added = append(added, is)
		} else if is.Path == "" {
			gone = append(gone, was)
		}
		return nil
	})
	for _, file := range slices.Concat(added, gone) {
		files.moved[file.Path] = true
	}
	// Pair added files with removed ones to find the moves: by name and content, then by
	// content, and then by name.
	for _, likeness := range []func(plan.File) string{
		func(f plan.File) string { return path.Base(f.Path) + f.ID },
		func(f plan.File) string { return f.ID },
		func(f plan.File) string { return path.Base(f.Path) },
	} {
		added, gone = unpaired(added, gone, likeness), unpaired(gone, added, likeness)
	}
	for _, file := range slices.Concat(added, gone) {
		delete(files.moved, file.Path)
	}
	for _, file := range added {
		files.written[file.Path] = true
	}
	return files, err
}

// unpaired pairs files of some with files of others that have the same kind and likeness,
// and returns those of some that are left.
func unpaired(some, others []plan.File, likeness func(plan.File) string) (left []plan.File) {
	type like struct {
		isPlan bool
		text   string
	}
	spare := map[like]int{}
	for _, f := range others {
		spare[like{isPlanFile(f.Path), likeness(f)}]++
	}
	for _, f := range some {
		if key := (like{isPlanFile(f.Path), likeness(f)}); key.text != "" && spare[key] > 0 {
			spare[key]--
		} else {
			left = append(left, f)
		}
	}
	return left
}

// diffPhase adds what became of one phase's plans.
func (files changeOfFiles) diffPhase(d *plan.Diff, was, is plan.Phase, adopting bool) {
	earlier := pairPlans(was.Plans, is.Plans)
	kept := make([]bool, len(was.Plans))
	for i, p := range is.Plans {
		j, known := earlier[i]
		if !known {
			d.Added = append(d.Added, p)
			// Real histories often commit a PLAN file after its summary.
			isWork := files.written[p.Summary.Path] || files.written[p.Path()] && !files.moved[p.Summary.Path]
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

// pairPlans maps the index of each plan in is to its index in was. It pairs plans by their
// file's path, and then, since files get renamed, by id and title.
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
