package gsd

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// findDoubts returns everything that may make the answer wrong, the most serious first. phases[i] is scope[i] with
// its State filled in.
func (g *project) findDoubts(scope []scoped, phases []plan.Phase, from plan.Hints) []plan.Doubt {
	doubts := g.roadmapDoubts(scope)
	for _, dir := range g.unnumbered {
		doubts = append(doubts, plan.Doubt{
			Place: plan.Place{Path: dir}, Unread: true,
			Message: "its plans are not counted, since its name starts with no phase number; rename it, as in 02-name",
		})
	}
	for _, s := range scope {
		doubts = slices.Concat(doubts, g.doubts[s.Number], s.doubts)
	}
	doubts = slices.Concat(doubts, g.unplacedDoubts(scope), g.likeShippedDoubts(scope))
	if g.isChecklist && !g.hasProject {
		doubts = append(doubts, g.checklistDoubts()...)
	}
	if len(scope) == 0 {
		_, unsure := g.latePhases(from)
		for _, m := range unsure {
			doubts = append(doubts, g.hiddenWork(m.line,
				"phase %s is not finished, though its milestone is marked as shipped; move it to a new milestone, or strike it through", m.number))
		}
	}
	if g.config.Damaged {
		doubts = append(doubts, plan.Doubt{Place: plan.Place{Path: configFile}, Message: "it is not valid JSON, so GSD's defaults apply; correct it"})
	}
	for i, s := range scope {
		if doubt, ok := g.phaseDoubt(s, phases[i]); ok {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

func (g *project) roadmapDoubts(scope []scoped) []plan.Doubt {
	r := g.roadmap
	if r.unreadable != "" {
		return []plan.Doubt{plan.UnreadDoubt(g.roadmapFile, r.unreadable)}
	}
	var doubts []plan.Doubt
	for _, m := range r.unparsed {
		if !g.mayBePhase(m, scope) {
			continue
		}
		doubts = append(doubts, plan.Doubt{
			Place: g.at(m.line), Unread: true,
			Message: fmt.Sprintf("the heading %q is not read as a phase; write it in the form \"Phase 2: Name\"", m.name),
		})
	}
	if len(doubts) == 0 && g.roadmapFile != "" && len(r.mentions)+len(r.titles) == 0 && !g.hasShipped() {
		doubts = append(doubts, plan.Doubt{
			Place: plan.Place{Path: g.roadmapFile, Line: 1}, Unread: len(scope) == 0, HidesWork: true,
			Message: "the roadmap names no phase; give each a heading such as \"## Phase 1: Name\"",
		})
	}
	return doubts
}

// mayBePhase reports whether a heading that could not be read as a phase, such as "Fase 2", may
// stand for work that is not counted. A heading with phases below it only groups them.
func (g *project) mayBePhase(m mention, scope []scoped) bool {
	if m.groups || m.milestone != nil && g.isShipped(m.milestone.version) {
		return false
	}
	isNamed := func(s scoped) bool { return s.Number == m.number && (s.named.Line > 0 || g.isChecklist) }
	return !slices.ContainsFunc(scope, isNamed)
}

// unplacedDoubts returns a doubt for each phase that has open plans and that the roadmap does not name. A phase
// numbered below the active milestone's first is taken for old work, and gets no doubt.
func (g *project) unplacedDoubts(scope []scoped) []plan.Doubt {
	if len(scope) == 0 || scope[0].named.Line == 0 {
		return nil
	}
	var doubts []plan.Doubt
	for _, n := range g.numbers() {
		phase := g.phaseAt(n)
		isOld := n.Compare(scope[0].Number) < 0 && (g.hasShipped() || len(g.roadmap.milestones) > 0)
		if !isOld && g.isUnplaced(phase) {
			doubts = append(doubts, plan.Doubt{
				Place: g.placeOf(phase.Incomplete()[0]), HidesWork: true,
				Message: fmt.Sprintf("phase %s has open plans that are not counted, since the roadmap does not name it; add its heading", n),
			})
		}
	}
	return doubts
}

// phaseDoubt returns a doubt if the roadmap and a phase's summaries disagree, or if work
// went on before the phase was verified.
func (g *project) phaseDoubt(s scoped, phase plan.Phase) (plan.Doubt, bool) {
	open := s.Incomplete()
	switch {
	case phase.PassedBy:
		return plan.Doubt{Place: phase.Cause, Message: fmt.Sprintf("work has moved on from phase %s, though %s", s.Number, phase.Reason)}, true
	case s.dropped != "" && len(open) > 0 && phase.State == plan.Closed:
		return plan.Doubt{Place: s.droppedAt, Message: fmt.Sprintf("phase %s is called %s, so its open plans are not counted", s.Number, s.dropped)}, true
	case g.lacksPlanFiles(s.Phase) && !s.isTicked():
		return plan.Doubt{Place: plan.Place{Path: s.Path}, Message: fmt.Sprintf("the summaries of phase %s are not counted, since git has no PLAN file for them; commit those", s.Number)}, true
	case s.isTicked() && len(open) > 0:
		message := fmt.Sprintf("phase %s is ticked, though plan %s is not complete", s.Number, open[0].ID)
		if phase.State == plan.Closed {
			message += "; its open plans are not counted"
		}
		return plan.Doubt{Place: s.tick, Message: message}, true
	}
	return plan.Doubt{}, false
}

// workstreamDoubts returns a doubt for each separate planning directory in workstreams/ that has work left. One
// that cannot be read is skipped; its errors show when the user chooses it.
func (g *project) workstreamDoubts() []plan.Doubt {
	if !g.hasWorkstreams {
		return nil
	}
	var doubts []plan.Doubt
	entries, _ := fs.ReadDir(g.source.Planning, workstreamsDir)
	for _, entry := range entries {
		dir := workstreamsDir + "/" + entry.Name()
		if entry.IsDir() && g.hasWorkLeftIn(dir) {
			name := markdown.OneLine(entry.Name())
			doubts = append(doubts, plan.Doubt{Place: plan.Place{Path: dir}, Message: "the workstream " + name + " has work left; choose it with GSD_WORKSTREAM"})
		}
	}
	return doubts
}

func (g *project) hasWorkLeftIn(dir string) bool {
	files, err := fs.Sub(g.source.Planning, dir)
	if err != nil {
		return false
	}
	tree, err := g.Read(plan.Source{Planning: files})
	if err != nil {
		return false
	}
	p := tree.Progress(plan.Hints{})
	return len(p.Phases) > 0 && p.Next.Action != plan.Done
}

// hiddenWork returns a doubt about a line of the roadmap that may stand for work which is not counted.
func (g *project) hiddenWork(line int, format string, args ...any) plan.Doubt {
	return plan.Doubt{Place: g.at(line), HidesWork: true, Message: fmt.Sprintf(format, args...)}
}

// checklistDoubts returns a doubt for each plan box in the roadmap that is not counted, because it is malformed,
// as "[?]" is, or is open and repeats an earlier id.
func (g *project) checklistDoubts() (doubts []plan.Doubt) {
	for _, line := range g.roadmap.unknown {
		doubts = append(doubts, g.hiddenWork(line.line, "this is not counted as a plan; write its box as `[ ]` or `[x]`"))
	}
	for _, twin := range g.roadmap.repeated {
		i, _ := g.roadmap.boxes.Index(twin.id.Text)
		if first := g.roadmap.lines[i]; !twin.repeats(first) || g.roadmap.boxes.IsDone(i) {
			doubts = append(doubts, g.hiddenWork(twin.line,
				"this open box is not counted, since line %d has the id %s too; renumber it, or tick it", first.line+1, twin.id))
		}
	}
	return doubts
}
