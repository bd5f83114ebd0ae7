package gsd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A new milestone may reuse a phase's number, so phases are also told apart by name. Equal
// names mean the same phase. A similar name may be an abbreviation or new work on an old
// theme, so where it fits both phases there is a doubt.

// sameName reports whether one of the mentions has a name, ignoring any remark after a
// dash or in brackets.
func sameName(name string, mentions []mention) bool {
	words := func(name string) []string {
		for _, remark := range []string{" (", " — ", " – ", " - ", " -- "} {
			name, _, _ = strings.Cut(name, remark)
		}
		return plan.Words(name)
	}
	own := words(name)
	return slices.ContainsFunc(mentions, func(m mention) bool { return slices.Equal(own, words(m.name)) || slices.Equal(own, plan.Words(m.name)) })
}

func bestLikeness(name string, mentions []mention) float64 {
	best := 0.0
	for _, m := range mentions {
		best = max(best, plan.Likeness(name, m.name))
	}
	return best
}

func isAlike(name string, mentions []mention) bool { return bestLikeness(name, mentions) >= plan.Alike }

// namesOf returns the roadmap's mentions of a phase number: those outside past milestones,
// and those in them.
func (g *project) namesOf(n plan.Number) (live, past []mention) {
	for _, m := range g.roadmap.byNumber[n] {
		if m.milestone.isPast() {
			past = append(past, m)
		} else {
			live = append(live, m)
		}
	}
	return live, past
}

// isLeftOver reports whether a directory is that of a shipped phase, whose
// number the roadmap has given to a new one.
func (g *project) isLeftOver(dir phaseDir) bool {
	live, past := g.namesOf(dir.number)
	if len(live) == 0 {
		return false
	}
	if own := dir.milestone(); own != "" && live[0].bracket != "" {
		return own != live[0].bracket
	}
	if sameName(dir.slug, live) {
		return false
	}
	past = append(past, g.archive.mentions()[dir.number]...)
	switch {
	case !isAlike(dir.slug, past) || sameName(live[0].name, past):
		return false
	case !isAlike(dir.slug, live):
		return true
	}
	isPast := sameName(dir.slug, past)
	whose := "the new phase"
	remedy := "move it to milestones/ if it is the shipped one's, or else rename it after its phase"
	if isPast {
		whose = "the shipped phase"
		remedy = "move it to milestones/, or rename it after the new phase"
	}
	g.doubts[dir.number] = append(g.doubts[dir.number], plan.Doubt{
		Place: plan.Place{Path: dir.path}, HidesWork: !isPast,
		Message: fmt.Sprintf("its name is like that of the new phase %s and of a shipped one, and it is counted for %s; %s", dir.number, whose, remedy),
	})
	return isPast
}

// isArchived reports whether a phase with no plan here went to the archive with
// its milestone.
func (g *project) isArchived(s *scoped) bool {
	moved := g.archive.dirs()[s.Number]
	if !isAlike(s.Name, moved) {
		return false
	}
	if s.isTicked() || sameName(s.Name, moved) || sameName(s.Name, g.archive.mentions()[s.Number]) {
		return true
	}
	s.doubts = append(s.doubts, plan.Doubt{
		Place: s.named, Message: fmt.Sprintf("phase %s is taken for new work, though an archived one has its number and a like name; tick it if it is that one", s.Number),
	})
	return false
}

// likeShipped finds the phases that stand outside all milestones, and were left out
// of the scope only because a shipped one has their number and a like name.
func (g *project) likeShipped(scope []scoped) (doubts []plan.Doubt) {
	for _, m := range g.roadmap.mentions {
		live, past := g.namesOf(m.number)
		isLeftOut := m.milestone == nil && m.form == inHeading && !slices.ContainsFunc(scope, func(s scoped) bool { return s.Number == m.number })
		if isLeftOut && isAlike(m.name, past) && !sameName(m.name, past) && !g.looksOver(m.number, live) {
			doubts = append(doubts, plan.Doubt{
				Place: plan.Place{Path: g.roadmapFile, Line: m.line + 1}, HidesWork: true,
				Message: fmt.Sprintf("phase %s is taken for the shipped one with a like name; put it below its milestone's heading, or give it an open box if it is new", m.number),
			})
		}
	}
	return doubts
}

// looksOver reports whether anything says that a phase needs no more work.
func (g *project) looksOver(n plan.Number, mentions []mention) bool {
	isOver := func(m mention) bool { return m.ticked || m.struck || m.dropped != "" }
	return slices.ContainsFunc(mentions, isOver) || g.phaseAt(n).Finished() || g.linesOf(g.roadmap.boxes, n).Finished() || g.completeRow(g.phaseAt(n)).Line > 0
}

// isOfShipped reports whether a row of the progress table may be about a shipped phase
// whose number has been reused.
func (g *project) isOfShipped(row progressRow) bool {
	if g.isShipped(versionWord().FindString(row.cell(row.columns.milestone))) {
		return true
	}
	live, past := g.namesOf(row.number)
	return !sameName(row.name, live) && isAlike(row.name, append(past, g.archive.mentions()[row.number]...))
}
