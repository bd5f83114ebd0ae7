package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (g *gsd) locate(t *Tree, from Bearing) Progress {
	scope := g.scope(t, from)
	work := surveyWork(scope, from)
	var p Progress
	for i, s := range scope {
		p.Phases = append(p.Phases, g.withState(t, s, work.hasLeft(i) || g.isGivenUp(s, from)))
	}
	p.Doubts = g.findDoubts(t, scope, p.Phases)
	if len(scope) == 0 {
		p.shipped = g.lastShipped(t)
		return g.conclude(t, p)
	}
	p.hasPlans = slices.ContainsFunc(scope, func(s scoped) bool { return len(s.Plans) > 0 })
	current := currentPhase(p.Phases, work.position)
	p.Current = p.Phases[current]
	for _, phase := range p.Phases[:current] {
		p.LeftBehind = append(p.LeftBehind, incomplete(phase)...)
	}
	if p.Current.Over() {
		return g.conclude(t, p)
	}
	p.Next = g.firstStep(t, p)
	return p
}

// lastShipped returns the phases of the newest milestone, if the roadmap still
// lays them out and their plans have not been archived.
func (g *gsd) lastShipped(t *Tree) (phases []Phase) {
	var newest *milestone
	for _, n := range slices.Backward(t.numbers()) {
		i := slices.IndexFunc(g.roadmap.byNumber[n], func(m mention) bool { return m.form == inHeading && !m.folded })
		if i < 0 || t.Phase(n).Completed() == 0 {
			continue
		}
		m := g.roadmap.byNumber[n][i]
		if len(phases) > 0 && m.milestone != newest {
			break
		}
		phase := t.Phase(n)
		phase.Name, phase.State, phase.Reason, phase.Listed = m.name, Closed, "its milestone has shipped", 0
		phase.Plans = slices.DeleteFunc(slices.Clone(phase.Plans), func(p Plan) bool { return !p.Complete })
		phases, newest = slices.Insert(phases, 0, phase), m.milestone
	}
	return phases
}

// work is how far through the phases in scope people have come.
type work struct {
	scope []scoped
	// position is the phase that the commit worked in, or that STATE.md states.
	position int
	// These are the last phases with a complete plan, a written plan and a tick, or -1.
	executed, planned, ticked int
}

func surveyWork(scope []scoped, from Bearing) work {
	w := work{scope: scope, executed: -1, planned: -1, ticked: -1}
	for i, s := range scope {
		if s.Completed() > 0 {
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
	// "Phase: 02-01" may name a plan of phase 2.
	statedPhase, _, _ := strings.Cut(string(from.Stated), "-")
	for _, n := range []Number{from.Anchor, from.Stated, Number(statedPhase)} {
		if i := slices.IndexFunc(scope, func(s scoped) bool { return s.Number == n }); i >= 0 {
			w.position = i
			break
		}
	}
	// A phase that was inserted before one that has not begun is the urgent one.
	for i := w.position - 1; i > w.executed; i-- {
		if strings.Contains(string(scope[i].Number), ".") && !scope[i].isTicked() {
			w.position = i
		}
	}
	return w
}

// hasLeft reports whether work has moved on from a phase.
func (w work) hasLeft(i int) bool {
	s := w.scope[i]
	if i == w.position && w.isReturnTo(i) {
		return false
	}
	if w.executed > i {
		return true
	}
	if !s.Finished() {
		return w.position > i && (s.isTicked() || w.planned > i) && !slices.ContainsFunc(incomplete(s.Phase), func(p Plan) bool { return p.closesGaps })
	}
	return w.position > i && (s.isTicked() || w.planned > i)
}

// isReturnTo reports whether people have gone back to a phase, as opposed to
// STATE.md having stayed behind: it was inserted, is the one without a tick, or
// has gap plans to do.
func (w work) isReturnTo(i int) bool {
	s := w.scope[i]
	if s.isTicked() {
		return s.Completed() > 0 && !s.Finished()
	}
	return w.ticked > i || strings.Contains(string(s.Number), ".")
}

// isGivenUp reports whether a second witness bears out the tick of a phase with
// open plans: STATE.md, or the boxes of those plans. GSD ticks the box of a
// stopped plan too, so that one is no witness.
func (g *gsd) isGivenUp(s scoped, from Bearing) bool {
	if !s.isTicked() || s.Finished() {
		return false
	}
	isTicked := func(p Plan) bool {
		return p.Stopped == "" && slices.ContainsFunc(g.roadmap.lines, func(line planLine) bool { return line.id == p.ID && line.ticked })
	}
	return from.StatedOver && from.Stated == s.Number || !slices.ContainsFunc(incomplete(s.Phase), func(p Plan) bool { return !isTicked(p) })
}

func (g *gsd) withState(t *Tree, s scoped, left bool) Phase {
	phase := s.Phase
	open := incomplete(phase)
	// GSD's roadmap lists plans long before they are written.
	onlyListed := len(phase.Plans) == 0 || t.Checklist && g.hasProject && len(open) > 0
	var f finding
	switch {
	case s.isTicked() && onlyListed:
		f = finding{Closed, "the roadmap ticks it, and it has no PLAN file", s.tick}
	case s.isTicked() && len(open) > 0 && left:
		f = finding{Closed, "the roadmap ticks it, and work has moved past its open plans", s.tick}
	case onlyListed:
		f = finding{Unplanned, "no plan is written for it", cmp.Or(s.named, Place{Path: cmp.Or(phase.Path, t.Roadmap)})}
	case len(open) > 0:
		f = finding{Open, fmt.Sprintf("%d of its %d plans are complete", phase.Completed(), len(phase.Plans)), placeOf(t, open[0])}
	default:
		f = g.judge(phase)
		phase.PassedBy = f.state != Complete && left
	}
	if f.state == Closed {
		phase.Plans = slices.DeleteFunc(slices.Clone(phase.Plans), func(p Plan) bool { return !p.Complete })
		phase.Listed = 0
	}
	phase.State, phase.Reason, phase.Cause = f.state, f.reason, f.cause
	return phase
}

// placeOf returns where to see why a plan is not complete.
func placeOf(t *Tree, p Plan) Place {
	if p.Stopped != "" {
		return Place{p.SummaryPath(), p.summaryLine}
	}
	return Place{cmp.Or(p.Path(), t.Roadmap), p.Line}
}

// currentPhase returns the first phase that awaits its verdict before the
// position, else the first from there on that is not over, else the first of all
// that is not, else the last.
func currentPhase(phases []Phase, position int) int {
	if i := slices.IndexFunc(phases[:position], func(p Phase) bool { return p.Finished() && !p.Over() }); i >= 0 {
		return i
	}
	for step := range phases {
		if i := (position + step) % len(phases); !phases[i].Over() {
			return i
		}
	}
	return len(phases) - 1
}

// workMayBeLeft returns the step that stands in for "done" while a doubt may
// hide work.
func workMayBeLeft(doubts []Doubt) (Next, bool) {
	for _, d := range doubts {
		if d.Unread || d.unplaced {
			return Next{Action: Write, Place: d.Place, NeedsPerson: true, Reason: "There may be work left: " + d.Message + "."}, true
		}
	}
	return Next{}, false
}

// conclude sets what comes next when no phase asks for work.
func (g *gsd) conclude(t *Tree, p Progress) Progress {
	if next, ok := workMayBeLeft(p.Doubts); ok {
		p.Next = next
		return p
	}
	switch {
	case len(p.Phases) > 0:
		p.Next = Next{Action: Done, Reason: "Every phase in scope is over."}
	case t.Roadmap == "" && !g.followsShipped() && !g.hasPlanFiles:
		p.Next = Next{Action: Write, Reason: "There is no roadmap yet."}
	default:
		p.Next = Next{Action: Done, Reason: "The roadmap has no open milestone."}
	}
	p.Doubts = append(p.Doubts, g.openWorkstreams(t)...)
	return p
}
