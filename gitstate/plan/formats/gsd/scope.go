package gsd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A scoped is a phase that counts towards progress, together with what the roadmap says about it.
type scoped struct {
	plan.Phase
	// named is the roadmap's line that names the phase, and tick the line that ticks it, if any.
	named, tick plan.Place
	// dropped is the word, such as "cancelled", by which the roadmap calls the phase off, and droppedAt is its
	// line.
	dropped   string
	droppedAt plan.Place
	doubts    []plan.Doubt
}

func (s scoped) isTicked() bool { return s.tick.Line > 0 }

// isShipped reports whether the milestone of that version was archived or is marked as shipped, and
// is not marked as active anywhere.
func (g *project) isShipped(version string) bool {
	marked := func(s stage) bool {
		return slices.ContainsFunc(g.roadmap.milestones, func(m *milestone) bool { return m.version == version && m.stage == s })
	}
	return version != "" && (g.archive.has(version) || marked(shipped)) && !marked(active)
}

// hasShipped reports whether the project has shipped a milestone.
func (g *project) hasShipped() bool {
	return len(g.archive.roadmaps) > 0 || slices.ContainsFunc(g.roadmap.milestones, (*milestone).isClosed)
}

// stages says whether each milestone with phases is active, shipped and so on. It overrides a milestone's label if
// the milestone is archived or marked as shipped elsewhere, or is folded into <details> but has an open phase box.
func (g *project) stages() map[*milestone]stage {
	stages := map[*milestone]stage{}
	for _, m := range g.roadmap.mentions {
		if _, known := stages[m.milestone]; m.milestone != nil && !known {
			stages[m.milestone] = m.milestone.stage
			if g.isShipped(m.milestone.version) {
				stages[m.milestone] = shipped
			}
		}
		if stages[m.milestone] == collapsed && m.form == inBox && !m.ticked {
			stages[m.milestone] = unmarked
		}
	}
	return stages
}

// divide sorts the roadmap's lines that name phases: own are in the active milestone, loose in no milestone, and
// others in another. The active milestone is the one that STATE.md names, else those marked as active, else all
// with no status, else those marked as planned.
func (g *project) divide(stated string) (own, loose, others []mention) {
	stages := g.stages()
	isStated := map[*milestone]bool{}
	for m, s := range stages {
		isStated[m] = s != shipped && m.is(stated)
	}
	loose = seq.Filter(g.roadmap.mentions, func(m mention) bool { return m.milestone == nil })
	sectioned := seq.Filter(g.roadmap.mentions, func(m mention) bool { return m.milestone != nil })
	at := func(s stage) []mention {
		return seq.Filter(sectioned, func(m mention) bool { return stages[m.milestone] == s })
	}
	own = seq.Filter(sectioned, func(m mention) bool { return isStated[m.milestone] })
	// STATE.md often still names the previous milestone. So if all that milestone's phases are ticked, prefer a
	// milestone that the roadmap marks as active.
	if marked := at(active); len(marked) > 0 && (len(own) == 0 || allTicked(own) && !own[0].milestone.at(active)) {
		own = marked
	}
	if len(own) == 0 {
		own = at(unmarked)
	}
	if len(own) == 0 && !slices.ContainsFunc(loose, isHeadingOrBox) {
		own = at(future)
		if len(own) == 0 && !g.hasShipped() && !allTicked(at(collapsed)) {
			own = at(collapsed)
		}
	}
	isOwn := map[*milestone]bool{}
	for _, m := range own {
		isOwn[m.milestone] = true
	}
	return own, loose, seq.Filter(sectioned, func(m mention) bool { return !isOwn[m.milestone] })
}

func isTicked(m mention) bool { return m.ticked }

// isHeadingOrBox reports whether a line defines a phase with a heading or a box, and does not just refer to it in
// a bullet or a table.
func isHeadingOrBox(m mention) bool { return m.form != inBulletOrRow }

func isOpenBox(m mention) bool { return m.form == inBox && !m.ticked }

// allTicked reports whether each phase that these lines name is ticked on at least one of them.
func allTicked(mentions []mention) bool {
	for _, same := range byNumber(mentions) {
		if !slices.ContainsFunc(same, isTicked) {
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

// activeMentions returns the roadmap's lines about each phase of the active milestone.
func (g *project) activeMentions(stated string) map[plan.Number][]mention {
	inActive, inNone, inOthers := g.divide(stated)
	own, others := byNumber(inActive), byNumber(inOthers)
	var first plan.Number
	if len(own) > 0 {
		first = slices.MinFunc(slices.Collect(maps.Keys(own)), plan.Number.Compare)
	}
	anyHeadingOrBox := len(own) > 0 || slices.ContainsFunc(inNone, isHeadingOrBox)
	for n, loose := range byNumber(inNone) {
		isOpen := slices.ContainsFunc(loose, isOpenBox)
		switch {
		case len(own[n]) > 0:
			// Two milestones may each have a phase n. Drop a line that is outside all milestones if its phase name
			// is closer to the other milestone's than to the active milestone's.
			loose = seq.Filter(loose, func(m mention) bool { return bestLikeness(m.name, others[n]) <= bestLikeness(m.name, own[n]) })
		case anyHeadingOrBox && !slices.ContainsFunc(loose, isHeadingOrBox):
			continue
		case isOpen && !slices.ContainsFunc(others[n], isOpenBox):
		case n.Compare(first) < 0, g.belongsElsewhere(g.phaseAt(n), loose, others[n]):
			continue
		}
		own[n] = append(own[n], loose...)
	}
	return own
}

// belongsElsewhere reports whether a phase that stands outside all milestones, as in one long
// "Phase Details" section, belongs to a milestone other than the active one.
func (g *project) belongsElsewhere(phase plan.Phase, loose, others []mention) bool {
	name := loose[0].name
	if len(others) > 0 {
		return name == "" || isAlike(name, others)
	}
	isOver := phase.Finished() || slices.ContainsFunc(loose, isTicked)
	return isOver && g.inShippedRange(phase.Number)
}

// inShippedRange reports whether a phase is within the range in a shipped milestone's label, such
// as "Phases 1-4", and within no unshipped milestone's range.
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
		if s, ok := g.scopedPhase(n, mentions); ok {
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
		return g.isSuperseded(s.Phase) || s.Number.Leading() == "0" && len(s.Plans)+s.Listed == 0
	})
	slices.SortFunc(scope, func(a, b scoped) int { return a.Number.Compare(b.Number) })
	return scope
}

// standsAlone reports whether a phase that the roadmap does not name counts, given that the roadmap has no active
// phase. Once a milestone has shipped, the phase must be unfinished and in no past milestone.
func (g *project) standsAlone(phase plan.Phase) bool {
	if len(g.roadmap.byNumber[phase.Number]) > 0 {
		return false
	}
	return !g.hasShipped() || g.isUnplaced(phase)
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
		!g.inShippedRange(n) && len(g.archivedMentions(n)) == 0
}

// scopedPhase returns phase n with what the roadmap's lines say about it. It reports false if the phase is struck
// through or archived, and so does not count.
func (g *project) scopedPhase(n plan.Number, mentions []mention) (scoped, bool) {
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Compare(a.form, b.form) })
	s := scoped{Phase: g.phaseAt(n), named: g.at(mentions[0].line)}
	s.Name = cmp.Or(mentions[0].name, s.Name)
	// A phase does not count if all its headings, or all its boxes, are struck through. If only some are, those
	// are just old versions.
	for _, f := range []form{inHeading, inBox, mentions[0].form} {
		same := seq.Filter(mentions, func(m mention) bool { return m.form == f })
		if len(same) > 0 && !slices.ContainsFunc(same, func(m mention) bool { return !m.struck || m.ticked && len(s.Plans) > 0 }) {
			return s, false
		}
	}
	if i := slices.IndexFunc(mentions, isTicked); i >= 0 && !slices.ContainsFunc(mentions, isOpenBox) {
		s.tick = g.at(mentions[i].line)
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

// whereDropped returns the word, such as "cancelled", by which the roadmap says that a phase will
// not be done, and where the word stands.
func (g *project) whereDropped(n plan.Number, mentions []mention) (word string, at plan.Place) {
	for _, m := range mentions {
		if word := cmp.Or(m.dropped, g.roadmap.droppedBelow[m.line]); word != "" && !m.struck {
			return word, g.at(m.line)
		}
	}
	for _, row := range g.roadmap.rowsOf[n] {
		if word := droppedStatus(row.cell(row.columns.status)); word != "" && !g.isRowOfShipped(row) {
			return word, g.at(row.line)
		}
	}
	return "", plan.Place{}
}

// completeRow returns the row of the progress table that calls a phase complete, or the zero Place.
// In a roadmap without boxes that row counts as the phase's tick.
func (g *project) completeRow(phase plan.Phase) plan.Place {
	rows := g.roadmap.rowsOf[phase.Number]
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row progressRow) bool { return !row.saysComplete() || g.isRowOfShipped(row) }) {
		return plan.Place{}
	}
	return g.at(rows[0].line)
}
