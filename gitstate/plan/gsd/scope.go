package gsd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A scoped is a phase in scope, with what the roadmap says of it.
type scoped struct {
	plan.Phase
	// named is where the roadmap names it, and tick where it ticks it.
	named, tick plan.Place
	// dropped is the roadmap's word for a phase that is not to be done, at droppedAt.
	dropped   string
	droppedAt plan.Place
	doubts    []plan.Doubt
}

func (s scoped) isTicked() bool { return s.tick.Line > 0 }

// isShipped reports whether the milestone of that version was archived, or is
// marked so somewhere and marked active nowhere.
func (g *project) isShipped(version string) bool {
	marked := func(s stage) bool {
		return slices.ContainsFunc(g.roadmap.milestones, func(m *milestone) bool { return m.version == version && m.stage == s })
	}
	return version != "" && (g.archive.has(version) || marked(shipped)) && !marked(active)
}

// followsShipped reports whether the project has shipped a milestone.
func (g *project) followsShipped() bool {
	return len(g.archive.roadmaps) > 0 || slices.ContainsFunc(g.roadmap.milestones, (*milestone).isClosed)
}

// A division sorts the roadmap's mentions of phases by their milestone.
type division struct {
	// own are those of the active milestone, loose those of none, and others
	// those of any other.
	own, loose, others []mention
}

// stages returns the stage of each milestone that has phases, judging by the whole roadmap
// and the archive.
func (g *project) stages() map[*milestone]stage {
	stages := map[*milestone]stage{}
	for _, m := range g.roadmap.mentions {
		if _, known := stages[m.milestone]; m.milestone != nil && !known {
			stages[m.milestone] = m.milestone.stage
			if g.isShipped(m.milestone.version) {
				stages[m.milestone] = shipped
			}
		}
		if stages[m.milestone] == folded && m.form == inBox && !m.ticked {
			stages[m.milestone] = unmarked
		}
	}
	return stages
}

// divide finds the active milestone: the one that STATE.md names, else those
// marked so, else all that have no mark, else those that are planned.
func (g *project) divide(stated string) division {
	stages := g.stages()
	isStated := map[*milestone]bool{}
	for m, s := range stages {
		isStated[m] = s != shipped && m.is(stated)
	}
	var d division
	var sectioned []mention
	for _, m := range g.roadmap.mentions {
		if m.milestone == nil {
			d.loose = append(d.loose, m)
		} else {
			sectioned = append(sectioned, m)
		}
	}
	at := func(s stage) []mention {
		return seq.Filter(sectioned, func(m mention) bool { return stages[m.milestone] == s })
	}
	d.own = seq.Filter(sectioned, func(m mention) bool { return isStated[m.milestone] })
	// STATE.md often still names the milestone before the one that has begun.
	if marked := at(active); len(marked) > 0 && (len(d.own) == 0 || allTicked(d.own) && !d.own[0].milestone.at(active)) {
		d.own = marked
	}
	if len(d.own) == 0 {
		d.own = at(unmarked)
	}
	if len(d.own) == 0 && len(seq.Filter(d.loose, isFirm)) == 0 {
		d.own = at(future)
		if len(d.own) == 0 && !g.followsShipped() && !allTicked(at(folded)) {
			d.own = at(folded)
		}
	}
	isOwn := map[*milestone]bool{}
	for _, m := range d.own {
		isOwn[m.milestone] = true
	}
	d.others = seq.Filter(sectioned, func(m mention) bool { return !isOwn[m.milestone] })
	return d
}

func isFirm(m mention) bool { return m.form != inPassing }

func isOpenBox(m mention) bool { return m.form == inBox && !m.ticked }

// allTicked reports whether each of the phases is ticked somewhere.
func allTicked(mentions []mention) bool {
	for _, same := range byNumber(mentions) {
		if !slices.ContainsFunc(same, func(m mention) bool { return m.ticked }) {
			return false
		}
	}
	return true
}

func byNumber(mentions []mention) map[plan.Number][]mention {
	grouped := map[plan.Number][]mention{}
	for _, m := range mentions {
		grouped[m.number] = append(grouped[m.number], m)
	}
	return grouped
}

// activeMentions returns the phases that the roadmap puts in the active milestone.
func (g *project) activeMentions(stated string) map[plan.Number][]mention {
	d := g.divide(stated)
	own, others := byNumber(d.own), byNumber(d.others)
	var first plan.Number
	if len(own) > 0 {
		first = slices.MinFunc(slices.Collect(maps.Keys(own)), plan.Number.Compare)
	}
	anyFirm := len(own) > 0 || slices.ContainsFunc(d.loose, isFirm)
	for n, loose := range byNumber(d.loose) {
		isOpen := slices.ContainsFunc(loose, isOpenBox)
		switch {
		case len(own[n]) > 0:
			// Leave out the mentions that are more like a shipped phase with the same
			// number.
			loose = seq.Filter(loose, func(m mention) bool { return bestLikeness(m.name, others[n]) <= bestLikeness(m.name, own[n]) })
		case anyFirm && !slices.ContainsFunc(loose, isFirm):
			continue
		case isOpen && !slices.ContainsFunc(others[n], isOpenBox):
		case n.Compare(first) < 0, g.belongsElsewhere(g.phaseAt(n), loose, others[n]):
			continue
		}
		own[n] = append(own[n], loose...)
	}
	return own
}

// belongsElsewhere reports whether a phase that stands outside all milestones,
// as in one long "Phase Details", is that of some other milestone.
func (g *project) belongsElsewhere(phase plan.Phase, loose, others []mention) bool {
	name := loose[0].name
	if len(others) > 0 {
		return name == "" || isAlike(name, others)
	}
	isOver := phase.Finished() || slices.ContainsFunc(loose, func(m mention) bool { return m.ticked })
	return isOver && g.inShippedRange(phase.Number)
}

// inShippedRange reports whether a shipped milestone's label has the phase, as
// in "Phases 1-4", and no other's does.
func (g *project) inShippedRange(n plan.Number) bool {
	found := false
	for _, m := range g.roadmap.milestones {
		if m.spans(n) {
			if !m.isClosed() && !g.isShipped(m.version) {
				return false
			}
			found = true
		}
	}
	return found
}

// scope returns the phases of the active milestone, in order.
func (g *project) scope(from plan.Hints) []scoped {
	active := g.activeMentions(from.Milestone)
	if len(active) == 0 {
		added, _ := g.latePhases(from)
		active = byNumber(added)
	}
	var scope []scoped
	for n, mentions := range active {
		if s, ok := g.describe(n, mentions); ok {
			scope = append(scope, s)
		}
	}
	if len(active) == 0 {
		for _, phase := range g.phases {
			if g.standsAlone(*phase) || g.isAheadOfRoadmap(*phase, from) {
				scope = append(scope, scoped{Phase: *phase})
			}
		}
	}
	scope = slices.DeleteFunc(scope, func(s scoped) bool {
		return len(s.Plans) == 0 && (g.superseded[s.Number] || s.Number.Leading() == "0" && s.Listed == 0)
	})
	slices.SortFunc(scope, func(a, b scoped) int { return a.Number.Compare(b.Number) })
	return scope
}

// standsAlone reports whether a phase is in scope though the roadmap has no
// active one. After a shipped milestone, only new and unfinished work is.
func (g *project) standsAlone(phase plan.Phase) bool {
	if len(g.roadmap.byNumber[phase.Number]) > 0 {
		return false
	}
	return !g.followsShipped() || g.isUnplaced(phase)
}

// isAheadOfRoadmap reports whether STATE.md names an open phase of a new milestone, while
// the roadmap has only a shipped phase of that number.
func (g *project) isAheadOfRoadmap(phase plan.Phase, from plan.Hints) bool {
	return phase.Number == from.Stated && len(phase.Incomplete()) > 0 && from.Milestone != "" && !g.isShipped(strings.ToLower(from.Milestone)) &&
		!isAlike(phase.Name, g.roadmap.byNumber[phase.Number])
}

// isUnplaced reports whether a phase has open plans that no milestone accounts for.
func (g *project) isUnplaced(phase plan.Phase) bool {
	n := phase.Number
	return len(phase.Plans) > 0 && !phase.Finished() && len(g.roadmap.byNumber[n]) == 0 &&
		!g.inShippedRange(n) && len(g.archive.mentions()[n]) == 0
}

// describe returns a phase with what the roadmap says of it, and reports whether it is in
// scope.
func (g *project) describe(n plan.Number, mentions []mention) (scoped, bool) {
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Compare(a.form, b.form) })
	s := scoped{Phase: g.phaseAt(n), named: plan.Place{Path: g.roadmapFile, Line: mentions[0].line + 1}}
	s.Name = cmp.Or(mentions[0].name, s.Name)
	// A phase is out if all its headings, or all its boxes, are struck through. A struck
	// line beside a plain one has only been replaced.
	for _, f := range []form{inHeading, inBox, mentions[0].form} {
		same := seq.Filter(mentions, func(m mention) bool { return m.form == f })
		if len(same) > 0 && !slices.ContainsFunc(same, func(m mention) bool { return !m.struck || m.ticked && len(s.Plans) > 0 }) {
			return s, false
		}
	}
	if i := slices.IndexFunc(mentions, func(m mention) bool { return m.ticked }); i >= 0 && !slices.ContainsFunc(mentions, isOpenBox) {
		s.tick = plan.Place{Path: g.roadmapFile, Line: mentions[i].line + 1}
	}
	s.dropped, s.droppedAt = g.whereDropped(n, mentions)
	if len(s.Plans) > 0 {
		return s, true
	}
	if !s.isTicked() && !slices.ContainsFunc(mentions, isOpenBox) {
		s.tick = g.completeRow(s.Phase)
	}
	isArchived := g.isArchived(&s)
	return s, !isArchived
}

// whereDropped finds the roadmap's word that a phase is not to be done.
func (g *project) whereDropped(n plan.Number, mentions []mention) (word string, at plan.Place) {
	for _, m := range mentions {
		if word := cmp.Or(m.dropped, g.roadmap.droppedBelow[m.line]); word != "" && !m.struck {
			return word, plan.Place{Path: g.roadmapFile, Line: m.line + 1}
		}
	}
	for _, row := range g.roadmap.rowsOf[n] {
		if word := droppedStatus(row.cell(row.columns.status)); word != "" && !g.isOfShipped(row) {
			return word, plan.Place{Path: g.roadmapFile, Line: row.line + 1}
		}
	}
	return "", plan.Place{}
}

// completeRow returns the row of the progress table that calls a phase
// complete, which stands for a tick in a roadmap without boxes.
func (g *project) completeRow(phase plan.Phase) plan.Place {
	rows := g.roadmap.rowsOf[phase.Number]
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row progressRow) bool { return !row.saysComplete() || g.isOfShipped(row) }) {
		return plan.Place{}
	}
	return plan.Place{Path: g.roadmapFile, Line: rows[0].line + 1}
}
