package gsd

import (
	"maps"
	"slices"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Boxes parses a roadmap into its plans' boxes, the lines such as "- [ ] 01-02: Title".
var Boxes checkbox.Parser = func(text []byte) *checkbox.List { return parseRoadmap(text).boxes }

// unwritten returns the indexes of the roadmap's plan boxes that a SUCCESS trailer has completed, but that are
// still open in the file.
func (g *project) unwritten() (lines []int) {
	for id := range g.source.Ticks {
		if i, listed := g.roadmap.boxes.Index(id.Text); listed && g.isChecklist && !g.roadmap.boxes.IsDone(i) {
			lines = append(lines, i)
		}
	}
	return lines
}

func (l planLine) plan(ticked bool) plan.Plan {
	return plan.Plan{ID: l.id, Line: l.line + 1, Title: l.title, Wave: 1, Complete: ticked}
}

// planAt returns the roadmap's i-th plan box as a Plan.
func (g *project) planAt(i int) plan.Plan { return g.roadmap.lines[i].plan(g.checklist.IsDone(i)) }

// tally counts how many of phase n's plan boxes are ticked in boxes. The Phase that it returns has only the
// counts.
func (r *roadmap) tally(boxes *checkbox.List, n plan.Number) plan.Phase {
	lines := r.linesOf[n]
	return plan.Phase{Number: n, Counted: &plan.Counted{Completed: len(seq.Filter(lines, boxes.IsDone)), Written: len(lines)}}
}

// diffChecklists compares two versions of a project with no PLAN files, whose plans are the roadmap's boxes. A box
// that is added already ticked counts as completed only if its title is new, since it may just have been
// renumbered.
func diffChecklists(before, after *project, adopting bool) plan.Diff {
	was, is := before.checklist, after.checklist
	boxes := checkbox.Compare(was, is)
	d := plan.Diff{
		Added:    seq.Map(boxes.Added, after.planAt),
		Reopened: seq.Map(boxes.Reopened, before.planAt),
		Removed:  seq.Map(boxes.Removed, before.planAt),
	}
	mayArrive := !adopting && before.roadmapFile != "" && before.roadmap.unreadable == ""
	titles := sync.OnceValue(func() []string { return slices.Sorted(maps.Values(before.roadmap.titles)) })
	var completed []plan.Plan
	for _, i := range boxes.Completed {
		p := after.planAt(i)
		if j := boxes.Earlier[i]; j != checkbox.None {
			p.Was = before.roadmap.lines[j].id
		} else if _, known := slices.BinarySearch(titles(), p.Title); known || !mayArrive {
			continue
		}
		completed = append(completed, p)
	}
	slices.SortStableFunc(completed, byID)
	for _, p := range completed {
		d.Complete(p, after.roadmap.tally(is, p.ID.Phase))
	}
	for _, p := range slices.Concat(d.Reopened, d.Added) {
		if n := p.ID.Phase; d.Moved == nil && before.roadmap.tally(was, n).Finished() && !after.roadmap.tally(is, n).Finished() {
			d.Moved = []plan.Number{n}
		}
	}
	return d
}
