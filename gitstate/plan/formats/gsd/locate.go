package gsd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

func (g *project) Locate(from plan.Hints) plan.Progress {
	scope := g.scope(from)
	work := g.surveyWork(scope, from)
	p := plan.Progress{Hints: from, HasPlans: work.planned >= 0}
	for i, s := range scope {
		p.Phases = append(p.Phases, g.withState(s, from, work.hasLeft(i)))
	}
	p.Doubts = g.findDoubts(scope, p.Phases, from)
	if len(scope) == 0 {
		p.Shipped = g.lastShipped()
		return g.conclude(p, scope)
	}
	current := currentPhase(p.Phases, work.position)
	p.Current = p.Phases[current]
	for _, phase := range p.Phases[:current] {
		p.LeftBehind = append(p.LeftBehind, phase.Incomplete()...)
	}
	if p.Current.Over() {
		return g.conclude(p, scope)
	}
	p.Next = g.describeStep(p, g.firstStep(p))
	return p
}

// lastShipped returns the phases of the newest milestone, if they still have headings in the
// roadmap and plans in phases/.
func (g *project) lastShipped() (phases []plan.Phase) {
	var newest *milestone
	for _, n := range slices.Backward(g.numbers()) {
		i := slices.IndexFunc(g.roadmap.byNumber[n], func(m mention) bool { return m.form == inHeading && !m.collapsed })
		if i < 0 || g.phaseAt(n).Completed() == 0 {
			continue
		}
		m := g.roadmap.byNumber[n][i]
		if len(phases) > 0 && m.milestone != newest {
			break
		}
		phase := finding{state: plan.Closed, reason: "its milestone has shipped"}.appliedTo(g.phaseAt(n))
		phase.Name = m.name
		phases, newest = slices.Insert(phases, 0, phase), m.milestone
	}
	return phases
}

// work says how far the project has come. scope has the phases that count, in order, and the ints index it.
type work struct {
	scope      []scoped
	closesGaps map[string]bool
	// position is the phase of the latest work, else the phase that STATE.md names, else the last with a complete
	// plan.
	position int
	// executed is the last phase with a complete plan, planned the last with any plan, and ticked the last that
	// the roadmap ticks. Each is -1 if there is none.
	executed, planned, ticked int
}

func (g *project) surveyWork(scope []scoped, from plan.Hints) work {
	w := work{scope: scope, closesGaps: g.closesGaps, executed: -1, planned: -1, ticked: -1}
	for i, s := range scope {
		if s.Completed() > 0 || len(g.orphans[s.Number]) > 0 {
			w.executed = i
		}
		if len(s.Plans) > 0 {
			w.planned = i
		}
		if s.isTicked() {
			w.ticked = i
		}
	}
	w.position = max(w.executed, 0)
	// STATE.md's "Phase: 02-01" may really name a plan, so try phase 2 as well.
	statedPhase, _, _ := strings.Cut(string(from.Stated), "-")
	for _, n := range []plan.Number{from.Anchor, from.Stated, plan.Number(statedPhase)} {
		if i := slices.IndexFunc(scope, func(s scoped) bool { return s.Number == n }); i >= 0 {
			w.position = i
			break
		}
	}
	// An inserted phase, such as 2.1, is urgent, and comes before a later phase that has
	// not begun.
	for i := w.position - 1; i > w.executed; i-- {
		if strings.Contains(string(scope[i].Number), ".") && !scope[i].isTicked() {
			w.position = i
		}
	}
	return w
}

// hasLeft reports whether work has moved on from a phase to a later one.
func (w work) hasLeft(i int) bool {
	s := w.scope[i]
	if i == w.position && w.isReturnTo(i) {
		return false
	}
	if w.executed > i {
		return true
	}
	hasGapPlans := slices.ContainsFunc(s.Incomplete(), func(p plan.Plan) bool { return w.closesGaps[p.Path()] })
	return w.position > i && (s.isTicked() || w.planned > i) && !hasGapPlans
}

// isReturnTo reports whether work has really gone back to the earlier phase i; otherwise STATE.md just names it
// from before. It has if the phase is ticked but only partly done, or is unticked and either was inserted, like
// 2.1, or precedes a ticked phase.
func (w work) isReturnTo(i int) bool {
	s := w.scope[i]
	if s.isTicked() {
		return s.Completed() > 0 && !s.Finished()
	}
	return w.ticked > i || strings.Contains(string(s.Number), ".")
}

// isGivenUp reports whether a phase's open plans were abandoned: the roadmap ticks the phase, and STATE.md, a
// passing verification or ticks on all those plans' boxes confirm that it is over. The tick of a plan whose
// summary says that work stopped is ignored, since GSD ticks that box anyway.
func (g *project) isGivenUp(s scoped, from plan.Hints) bool {
	if !s.isTicked() || s.Finished() {
		return false
	}
	isOpenInRoadmap := func(p plan.Plan) bool {
		i, listed := g.roadmap.boxes.Index(p.ID.Text)
		return p.Stopped != "" || !listed || !g.roadmap.boxes.IsDone(i)
	}
	return from.StatedOver && from.Stated == s.Number || !slices.ContainsFunc(s.Incomplete(), isOpenInRoadmap) || g.passedDespiteOpen(s.Phase)
}

// withState decides a phase's State, with the Reason and Cause. left means that work has moved on to a later
// phase.
func (g *project) withState(s scoped, from plan.Hints, left bool) plan.Phase {
	phase := s.Phase
	open := phase.Incomplete()
	// onlyListed means that the phase has no PLAN file: GSD's roadmap lists plans long before they are written.
	onlyListed := len(phase.Plans) == 0 || g.isChecklist && g.hasProject && len(open) > 0 || g.lacksPlanFiles(phase)
	var f finding
	switch {
	case s.isTicked() && onlyListed:
		f = finding{plan.Closed, "the roadmap ticks it, and it has no PLAN file", s.tick}
	case s.dropped != "" && !phase.Finished() && from.Anchor != s.Number:
		f = finding{plan.Closed, "the roadmap calls it " + s.dropped, s.droppedAt}
	case g.lacksPlanFiles(phase) && (left || g.isSummarised(s.Number)):
		f = finding{plan.Closed, "it has summaries, whose PLAN files were never committed", plan.Place{Path: phase.Path}}
	case g.lacksPlanFiles(phase):
		f = finding{plan.Unplanned, "it has summaries, whose PLAN files were never committed", plan.Place{Path: phase.Path}}
	case s.isTicked() && len(open) > 0 && (left || g.isGivenUp(s, from)):
		f = finding{plan.Closed, "the roadmap ticks it, and work has moved past its open plans", s.tick}
	case onlyListed:
		f = finding{plan.Unplanned, "no plan is written for it", cmp.Or(s.named, plan.Place{Path: cmp.Or(phase.Path, g.roadmapFile)})}
	case len(open) > 0:
		f = finding{plan.Open, fmt.Sprintf("%d of its %d plans are complete", phase.Completed(), len(phase.Plans)), g.placeOf(open[0])}
	default:
		f = g.judgeVerdicts(phase)
		if !left {
			f = g.unlessOutdated(phase, f, from)
		}
		phase.PassedBy = f.state != plan.Complete && left
	}
	return f.appliedTo(phase)
}

// appliedTo returns the phase with f's state, reason and cause. A closed phase loses its open plans, which do not
// count.
func (f finding) appliedTo(phase plan.Phase) plan.Phase {
	if f.state == plan.Closed {
		phase.Plans = seq.Filter(phase.Plans, isComplete)
		phase.Listed = 0
	}
	phase.State, phase.Reason, phase.Cause = f.state, f.reason, f.cause
	return phase
}

// lacksPlanFiles reports whether a phase has SUMMARY files but no PLAN files. Where the roadmap's boxes are the
// plans, a summary whose box is ticked is ignored.
func (g *project) lacksPlanFiles(phase plan.Phase) bool {
	if !g.isChecklist {
		return len(phase.Plans) == 0 && len(g.orphans[phase.Number]) > 0
	}
	return slices.ContainsFunc(g.orphans[phase.Number], func(orphan plan.Plan) bool {
		return !slices.ContainsFunc(phase.Plans, func(p plan.Plan) bool { return p.ID == orphan.ID && p.Complete })
	})
}

// isSummarised reports whether a phase with no PLAN file is done anyway: all its verifications passed or, if it
// has none, each plan in the roadmap has a summary or a tick.
func (g *project) isSummarised(n plan.Number) bool {
	lines := g.roadmap.linesOf[n]
	isOpen := func(i int) bool {
		return !g.roadmap.boxes.IsDone(i) && !slices.ContainsFunc(g.orphans[n], func(p plan.Plan) bool { return p.ID == g.roadmap.lines[i].id })
	}
	if len(g.verdicts[n]) > 0 {
		return len(g.passing(n)) == len(g.verdicts[n])
	}
	return len(lines) > 0 && !slices.ContainsFunc(lines, isOpen)
}

// placeOf returns the file and line that show why a plan is not complete.
func (g *project) placeOf(p plan.Plan) plan.Place {
	if p.Stopped != "" {
		return p.Summary
	}
	return plan.Place{Path: cmp.Or(p.Path(), g.roadmapFile), Line: p.Line}
}

// currentPhase returns the index of the phase to work on; position is where the latest work was. An earlier phase
// that only awaits verification comes first, then the first unfinished phase from position on, wrapping around. If
// all are over, it returns the last.
func currentPhase(phases []plan.Phase, position int) int {
	if i := slices.IndexFunc(phases[:position], func(p plan.Phase) bool { return p.Finished() && !p.Over() }); i >= 0 {
		return i
	}
	for step := range phases {
		if i := (position + step) % len(phases); !phases[i].Over() {
			return i
		}
	}
	return len(phases) - 1
}

// conclude sets the next step of a project in which no phase asks for work.
func (g *project) conclude(p plan.Progress, scope []scoped) plan.Progress {
	step, mayBeLeft := plan.WorkMayBeLeft(p.Doubts)
	if !mayBeLeft {
		step = g.lastStep(scope)
		p.Doubts = append(p.Doubts, g.workstreamDoubts()...)
	}
	p.Next = g.describeStep(p, step)
	return p
}
