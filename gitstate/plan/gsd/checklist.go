package gsd

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// Boxes reads the plan lines of a roadmap.
var Boxes box.Parser = func(text []byte) *box.List { return parseRoadmap(text).boxes }

// useChecklist takes the roadmap's boxes as the plans. It returns those that count as
// ticked and are still open in the file.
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
			content = g.tick(content, ticks)
		}
		if keepTrue {
			content = trueRoadmap(content, p)
		}
		return content
	}}}
}

// tick ticks some lines in a copy of the roadmap, and any that only repeat them.
func (g *project) tick(content []byte, lines []int) []byte {
	text, _ := textfile.Decode(content) // what is not text has no boxes
	copied := parseRoadmap(text)
	changes := map[int]func(string) string{}
	for _, i := range g.roadmap.boxes.OpenIn(copied.boxes, lines) {
		for _, line := range append([]planLine{copied.lines[i]}, copied.twins...) {
			if line.repeats(copied.lines[i]) {
				changes[line.line] = func(text string) string { return box.WithMark(text, box.Ticked) }
			}
		}
	}
	return box.ChangeLines(content, changes)
}

func (l planLine) repeats(other planLine) bool { return l.id == other.id && l.title == other.title }

// checklistDoubts finds the open lines that are not counted.
func (g *project) checklistDoubts() (doubts []plan.Doubt) {
	doubt := func(line planLine, message string) {
		doubts = append(doubts, plan.Doubt{Place: plan.Place{Path: g.roadmapFile, Line: line.line + 1}, Message: message, HidesWork: true})
	}
	for _, line := range g.roadmap.unknown {
		doubt(line, "this is not counted as a plan; write its box as `[ ]` or `[x]`")
	}
	for _, twin := range g.roadmap.twins {
		i, _ := g.roadmap.boxes.Index(twin.id.Text)
		if first := g.roadmap.lines[i]; !twin.repeats(first) || g.roadmap.boxes.IsDone(i) {
			doubt(twin, fmt.Sprintf("this open box is not counted, since line %d has the id %s too; renumber it, or tick it", first.line+1, twin.id))
		}
	}
	return doubts
}

// diffChecklists compares two roadmaps whose boxes are the plans. A box that is added
// already ticked counts as completed only if its title is new.
func diffChecklists(before, after *project, adopting bool) (d plan.Diff) {
	was, is := before.checklist(), after.checklist()
	boxes := box.Compare(was, is)
	plansAt := func(g *project, list *box.List, indexes []int) (plans []plan.Plan) {
		for _, i := range indexes {
			plans = append(plans, g.roadmap.lines[i].plan(list.IsDone(i)))
		}
		return plans
	}
	d.Added = plansAt(after, is, boxes.Added)
	d.Reopened = plansAt(before, was, boxes.Reopened)
	d.Removed = plansAt(before, was, boxes.Removed)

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
