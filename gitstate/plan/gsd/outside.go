package gsd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

const inBacklog = "it is in the backlog"

func (g *project) OutOfScope(p plan.Progress) (phases plan.Phases) {
	numbers := maps.Clone(g.roadmap.byNumber)
	if numbers == nil {
		numbers = map[plan.Number][]mention{}
	}
	for n := range g.phases {
		numbers[n] = g.roadmap.byNumber[n]
	}
	stages := g.stages()
	for n, mentions := range numbers {
		if _, inScope := p.Phases.Find(n); inScope {
			continue
		}
		phase := g.phaseAt(n)
		phase.State = plan.Excluded
		phase.Cause = plan.Place{Path: cmp.Or(phase.Path, g.roadmapFile)}
		// Prefer a mention that is in a milestone or struck through, since that shows why
		// the phase is out.
		m := mention{line: -1}
		if len(mentions) > 0 {
			m = mentions[max(slices.IndexFunc(mentions, func(m mention) bool { return m.milestone != nil || m.struck }), 0)]
			phase.Name = cmp.Or(m.name, phase.Name)
			phase.Cause = plan.Place{Path: g.roadmapFile, Line: m.line + 1}
		}
		phase.Reason = g.whyOut(phase, m, stages[m.milestone])
		phases = append(phases, phase)
	}
	for _, m := range g.roadmap.parked {
		if m.form == inHeading {
			cause := plan.Place{Path: g.roadmapFile, Line: m.line + 1}
			phases = append(phases, plan.Phase{Number: m.number, Name: m.name, State: plan.Excluded, Cause: cause, Reason: inBacklog})
		}
	}
	for _, dir := range slices.SortedFunc(maps.Values(g.leftOver), func(a, b phaseDir) int { return cmp.Compare(a.path, b.path) }) {
		phases = append(phases, plan.Phase{
			Number: dir.number, Name: dir.title(), Path: dir.path, Plans: dir.plans(), State: plan.Excluded, Cause: plan.Place{Path: dir.path},
			Reason: "its directory is left over from a shipped phase, whose number is used again",
		})
	}
	phases.Sort()
	return phases
}

func (g *project) whyOut(phase plan.Phase, m mention, stage stage) string {
	switch {
	case m.struck:
		return "it is struck through"
	case stage == shipped:
		return "its milestone has shipped"
	case len(phase.Plans) == 0 && g.superseded[phase.Number]:
		return "all its plans are superseded"
	case len(phase.Plans) == 0 && phase.Number.Leading() == "0":
		return "phase 0 counts only once it has a plan"
	case stage == backlog:
		return inBacklog
	case stage == folded:
		return "it is folded away in <details>, as a past milestone is"
	case len(phase.Plans) == 0 && isAlike(phase.Name, g.archive.dirs()[phase.Number]):
		return "its directory was archived with its milestone"
	case m.milestone != nil:
		return fmt.Sprintf("its milestone, %s, is not the active one", plan.TidyTitle(cmp.Or(m.milestone.version, m.milestone.label)))
	case m.line < 0:
		return "the roadmap does not name it"
	case m.form == inPassing:
		return "the roadmap gives it no heading and no box"
	}
	return "it belongs to an earlier milestone than the active one"
}

// latePhases finds the unfinished phases at the end of a shipped milestone. It returns
// those that were surely added after it shipped, and those that may have been.
func (g *project) latePhases(from plan.Hints) (added, unsure []mention) {
	stages, sawOver := g.stages(), false
	for _, n := range slices.SortedFunc(maps.Keys(g.roadmap.byNumber), plan.Number.Compare) {
		mentions := g.roadmap.byNumber[n]
		i := slices.IndexFunc(mentions, func(m mention) bool { return isFirm(m) && stages[m.milestone] == shipped })
		if i < 0 {
			continue
		}
		m, phase := mentions[i], g.phaseAt(n)
		isOver := g.looksOver(n, mentions) || len(g.archive.mentions()[n])+len(g.archive.dirs()[n]) > 0 || g.inShippedRange(n)
		isStated := from.Stated == n && !from.StatedOver
		switch {
		case isOver && !strings.Contains(string(n), "."):
			added, unsure, sawOver = nil, nil, true
		case isOver || !sawOver:
		case g.archive.has(m.milestone.version) || g.hasRange(m.milestone.version) || isStated && len(phase.Plans) > 0:
			added = append(added, mentions...)
		default:
			unsure = append(unsure, m)
		}
	}
	return added, unsure
}

// hasRange reports whether the roadmap says which phases a milestone had.
func (g *project) hasRange(version string) bool {
	return slices.ContainsFunc(g.roadmap.milestones, func(m *milestone) bool { return m.version == version && m.first != "" })
}

// lateDoubts returns a doubt for each unfinished phase at the end of a shipped milestone.
// It is called if no milestone is active.
func (g *project) lateDoubts(from plan.Hints) (doubts []plan.Doubt) {
	_, unsure := g.latePhases(from)
	for _, m := range unsure {
		doubts = append(doubts, plan.Doubt{
			Place: plan.Place{Path: g.roadmapFile, Line: m.line + 1}, HidesWork: true,
			Message: fmt.Sprintf("phase %s is not finished, though its milestone is marked as shipped; move it to a new milestone, or strike it through", m.number),
		})
	}
	return doubts
}
