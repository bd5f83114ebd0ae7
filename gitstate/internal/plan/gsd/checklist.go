package gsd

import (
	"maps"
	"slices"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan/box"
)

// Boxes reads the plan lines of a roadmap.
var Boxes box.Parser = func(text []byte) *box.List { return parseRoadmap(text).boxes }

// useChecklist makes the roadmap's lines the plans, and returns the ticks that
// the roadmap lacks.
func (g *project) useChecklist() (unwritten map[plan.ID]bool) {
	g.verifies = false
	boxes := g.checklist()
	for i, line := range g.roadmap.lines {
		phase := g.phase(line.id.Phase)
		phase.Plans = append(phase.Plans, line.plan(boxes.IsDone(i)))
	}
	for _, phase := range g.phases {
		sortPlans(phase.Plans)
	}
	unwritten = map[plan.ID]bool{}
	for _, i := range g.unwritten() {
		unwritten[g.roadmap.lines[i].id] = true
	}
	return unwritten
}

func (g *project) checklist() *box.List { return g.roadmap.boxes.WithTicks(g.unwritten()) }

// unwritten returns the open lines that count as ticked.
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

func (g *project) Edits(p plan.Progress, keepTrue bool) []plan.Edit {
	ticks := g.unwritten()
	if g.roadmapFile == "" || len(ticks) == 0 && !keepTrue {
		return nil
	}
	return []plan.Edit{{Path: g.roadmapFile, Apply: func(content []byte) []byte {
		if len(ticks) > 0 {
			copied := Boxes.File(content)
			content = copied.Tick(content, g.roadmap.boxes.OpenIn(copied, ticks))
		}
		if keepTrue {
			content = trueRoadmap(content, p)
		}
		return content
	}}}
}

// diffChecklists takes a line that arrives ticked for new work if its title is new.
func diffChecklists(before, after *project, adopting bool) (d plan.Diff) {
	was, is := before.checklist(), after.checklist()
	boxes := box.Compare(was, is)
	plansAt := func(g *project, list *box.List, indexes []int) (plans []plan.Plan) {
		for _, i := range indexes {
			plans = append(plans, g.roadmap.lines[i].plan(list.IsDone(i)))
		}
		return plans
	}
	d.Added, d.Reopened, d.Removed = plansAt(after, is, boxes.Added), plansAt(before, was, boxes.Reopened), plansAt(before, was, boxes.Removed)

	mayArrive := !adopting && before.isChecklist && before.roadmapFile != "" && before.roadmap.unreadable == ""
	titles := sync.OnceValue(func() []string { return slices.Sorted(maps.Values(before.roadmap.titles)) })
	var completed []plan.Plan
	for _, i := range boxes.Completed {
		p := after.roadmap.lines[i].plan(true)
		if j := boxes.Earlier[i]; j != box.None {
			p.Was = before.roadmap.lines[j].id
		} else if _, known := slices.BinarySearch(titles(), p.Title); known || !mayArrive {
			continue
		}
		completed = append(completed, p)
	}
	slices.SortStableFunc(completed, func(a, b plan.Plan) int { return plan.CompareNaturally(a.ID.Text, b.ID.Text) })
	for _, p := range completed {
		d.Complete(p, after.linesOf(is, p.ID.Phase))
	}
	for _, p := range slices.Concat(d.Reopened, d.Added) {
		if n := p.ID.Phase; d.Moved == nil && before.linesOf(was, n).Finished() && !after.linesOf(is, n).Finished() {
			d.Moved = []plan.Number{n}
		}
	}
	return d
}

// linesOf counts the lines of a phase.
func (g *project) linesOf(list *box.List, n plan.Number) plan.Phase {
	counted := &plan.Counted{}
	for _, i := range g.roadmap.linesOf[n] {
		counted.Written++
		if list.IsDone(i) {
			counted.Completed++
		}
	}
	return plan.Phase{Number: n, Counted: counted}
}
