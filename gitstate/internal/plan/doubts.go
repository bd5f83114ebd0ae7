package plan

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/gsd-state/gsd-state/markdown"
)

// findDoubts returns what may make the answer wrong, the gravest first. The
// phases are those of the scope, with their states.
func (g *gsd) findDoubts(t *Tree, scope []scoped, phases []Phase) []Doubt {
	doubts := g.roadmapDoubts(t, scope)
	for _, dir := range t.Skipped {
		doubts = append(doubts, Doubt{
			Place: Place{Path: dir}, Unread: true,
			Message: "its plans are not counted, since its name starts with no phase number; rename it, as in 02-name",
		})
	}
	for _, s := range scope {
		doubts = append(doubts, g.doubts[s.Number]...)
	}
	doubts = append(doubts, g.unplacedPlans(t, scope)...)
	if g.config.damaged {
		doubts = append(doubts, Doubt{Place: Place{Path: configFile}, Message: "it is not valid JSON, so GSD's defaults apply; correct it"})
	}
	for i, s := range scope {
		if doubt, ok := phaseDoubt(s, phases[i]); ok {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

func (g *gsd) roadmapDoubts(t *Tree, scope []scoped) []Doubt {
	r := g.roadmap
	if r.unreadable != "" {
		return []Doubt{unreadDoubt(t.Roadmap, r.unreadable)}
	}
	var doubts []Doubt
	for _, m := range r.strange {
		if !g.mayBePhase(t, m, scope) {
			continue
		}
		doubts = append(doubts, Doubt{
			Place: Place{t.Roadmap, m.line + 1}, Unread: true,
			Message: fmt.Sprintf("the heading %q is not read as a phase; write it as \"Phase 2: Name\"", m.name),
		})
	}
	if len(doubts) == 0 && t.Roadmap != "" && len(r.mentions)+len(r.titles) == 0 && !g.followsShipped() {
		doubts = append(doubts, Doubt{
			Place: Place{t.Roadmap, 1}, Unread: len(scope) == 0, unplaced: true,
			Message: "the roadmap names no phase; give each a heading such as \"## Phase 1: Name\"",
		})
	}
	return doubts
}

// mayBePhase reports whether a strange heading may stand for work that is not
// counted. One that has phases below it only groups them.
func (g *gsd) mayBePhase(t *Tree, m mention, scope []scoped) bool {
	if m.groups || m.milestone != nil && g.isShipped(m.milestone.version) {
		return false
	}
	isNamed := func(s scoped) bool { return s.Number == m.number && (s.named.Line > 0 || t.Checklist) }
	return !slices.ContainsFunc(scope, isNamed)
}

// unplacedPlans finds the open plans of phases that the roadmap does not name.
// Those from before the active milestone are its leftovers.
func (g *gsd) unplacedPlans(t *Tree, scope []scoped) []Doubt {
	if len(scope) == 0 || scope[0].named.Line == 0 {
		return nil
	}
	var doubts []Doubt
	for _, n := range t.numbers() {
		phase := t.Phase(n)
		isOld := n.Compare(scope[0].Number) < 0 && (g.followsShipped() || len(g.roadmap.milestones) > 0)
		if !isOld && g.isUnplaced(phase) {
			doubts = append(doubts, Doubt{
				Place: placeOf(t, incomplete(phase)[0]), unplaced: true,
				Message: fmt.Sprintf("phase %s has open plans that are not counted, since the roadmap does not name it; add its heading", n),
			})
		}
	}
	return doubts
}

// phaseDoubt finds a tick that disagrees with the summaries, or a verdict that
// was passed by.
func phaseDoubt(s scoped, phase Phase) (Doubt, bool) {
	open := incomplete(s.Phase)
	switch {
	case phase.PassedBy:
		return Doubt{Place: phase.Cause, Message: fmt.Sprintf("work has moved on from phase %s, though %s", s.Number, phase.Reason)}, true
	case s.isTicked() && len(open) > 0:
		message := fmt.Sprintf("phase %s is ticked, though plan %s is not complete", s.Number, open[0].ID)
		if phase.State == Closed {
			message += "; its open plans are not counted"
		}
		return Doubt{Place: s.tick, Message: message}, true
	}
	return Doubt{}, false
}

// openWorkstreams finds the workstreams that have work left.
func (g *gsd) openWorkstreams(t *Tree) []Doubt {
	if !g.workstreams {
		return nil
	}
	var doubts []Doubt
	entries, _ := fs.ReadDir(t.source.Planning, workstreamsDir) // each workstream reports its own errors
	for _, entry := range entries {
		dir := workstreamsDir + "/" + entry.Name()
		files, err := fs.Sub(t.source.Planning, dir)
		if err != nil || !entry.IsDir() {
			continue
		}
		if stream, err := Load(files, g.cache); err == nil && stream.hasWorkLeft() {
			name := markdown.OneLine(entry.Name())
			doubts = append(doubts, Doubt{Place: Place{Path: dir}, Message: "the workstream " + name + " has work left; choose it with GSD_WORKSTREAM"})
		}
	}
	return doubts
}

func (t *Tree) hasWorkLeft() bool {
	p := t.Progress(Bearing{})
	return len(p.Phases) > 0 && p.Next.Action != Done
}
