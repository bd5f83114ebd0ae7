package gsd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

const inBacklog = "it is in the backlog"

func (g *project) OutOfScope(p plan.Progress) (phases plan.Phases) {
	stages := g.stages()
	for _, n := range seq.Distinct(slices.AppendSeq(g.numbers(), maps.Keys(g.roadmap.byNumber))) {
		if _, inScope := p.Phases.Find(n); inScope {
			continue
		}
		phase := g.phaseAt(n)
		phase.State = plan.Excluded
		phase.Cause = plan.Place{Path: cmp.Or(phase.Path, g.roadmapFile)}
		// Prefer a roadmap line that is inside a milestone or struck through, since it shows why the phase does
		// not count.
		var m mention
		if mentions := g.roadmap.byNumber[n]; len(mentions) > 0 {
			m = mentions[max(slices.IndexFunc(mentions, func(m mention) bool { return m.milestone != nil || m.struck }), 0)]
			phase.Name = cmp.Or(m.name, phase.Name)
			phase.Cause = g.at(m.line)
		}
		phase.Reason = g.whyOut(phase, m, stages[m.milestone])
		phases = append(phases, phase)
	}
	for _, m := range g.roadmap.inBacklog {
		if m.form == inHeading {
			phases = append(phases, plan.Phase{Number: m.number, Name: m.name, State: plan.Excluded, Cause: g.at(m.line), Reason: inBacklog})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(g.leftOver)) {
		dir := g.leftOver[path]
		phases = append(phases, plan.Phase{
			Number: dir.number, Name: dir.title(), Path: path, Plans: dir.plans(), State: plan.Excluded, Cause: plan.Place{Path: path},
			Reason: "its directory is left over from a shipped phase, whose number is used again",
		})
	}
	phases.Sort()
	return phases
}

// whyOut returns why a phase does not count towards progress. m is the roadmap's line about the phase, or zero if
// there is none.
func (g *project) whyOut(phase plan.Phase, m mention, stage stage) string {
	switch {
	case m.struck:
		return "it is struck through"
	case stage == shipped:
		return "its milestone has shipped"
	case g.isSuperseded(phase):
		return "all its plans are superseded"
	case len(phase.Plans) == 0 && phase.Number.Leading() == "0":
		return "phase 0 counts only once it has a plan"
	case stage == backlog:
		return inBacklog
	case stage == collapsed:
		return "it is folded away in <details>, as a past milestone is"
	case len(phase.Plans) == 0 && isAlike(phase.Name, g.archivedDirs(phase.Number)):
		return "its directory was archived with its milestone"
	case m.milestone != nil:
		return fmt.Sprintf("its milestone, %s, is not the active one", plan.TidyTitle(cmp.Or(m.milestone.version, m.milestone.label)))
	case m.number == "":
		return "the roadmap does not name it"
	case m.form == inBulletOrRow:
		return "the roadmap gives it no heading and no box"
	}
	return "it belongs to an earlier milestone than the active one"
}

// latePhases finds unfinished phases that someone appended to a shipped milestone's section of the roadmap. added
// were surely appended after the milestone shipped, and unsure may have been.
func (g *project) latePhases(from plan.Hints) (added, unsure []mention) {
	stages, sawOver := g.stages(), false
	for _, n := range slices.SortedFunc(maps.Keys(g.roadmap.byNumber), plan.Number.Compare) {
		mentions := g.roadmap.byNumber[n]
		i := slices.IndexFunc(mentions, func(m mention) bool { return isHeadingOrBox(m) && stages[m.milestone] == shipped })
		if i < 0 {
			continue
		}
		m, phase := mentions[i], g.phaseAt(n)
		isOver := g.looksOver(n, mentions) || len(g.archivedMentions(n))+len(g.archivedDirs(n)) > 0 || g.inShippedRange(n)
		isStated := from.Stated == n && !from.StatedOver
		switch {
		case isOver && !strings.Contains(string(n), "."):
			// This phase is finished, so the unfinished phases before it were not appended after shipping.
			added, unsure = nil, nil
			sawOver = true
		case isOver || !sawOver:
		case g.archive.has(m.milestone.version) || g.hasRange(m.milestone.version) || isStated && len(phase.Plans) > 0:
			added = append(added, mentions...)
		default:
			unsure = append(unsure, m)
		}
	}
	return added, unsure
}

// hasRange reports whether a milestone's label says which phases it had, as in "Phases 1-4".
func (g *project) hasRange(version string) bool {
	return slices.ContainsFunc(g.roadmap.milestones, func(m *milestone) bool { return m.version == version && m.first != "" })
}
