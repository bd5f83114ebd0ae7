package gsd

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// An archive is the milestones/ directory, to which GSD moves the roadmap and the phases of each
// shipped milestone. The zero archive is empty.
type archive struct {
	// roadmaps are files such as v1.0-ROADMAP.md, by their version in lower case.
	roadmaps map[string]plan.File
	// folders are the paths of directories such as v1.0-phases.
	folders []string
	// mentions and dirs have the archived phases by number, as the old roadmaps and the directories name them.
	// Both are filled on first use.
	mentions, dirs map[plan.Number][]mention
}

func listArchive(fsys fs.FS, dir string) (archive, error) {
	entries, err := fs.ReadDir(fsys, dir)
	a := archive{roadmaps: map[string]plan.File{}}
	for _, entry := range entries {
		file, name := plan.FileAt(dir+"/"+entry.Name(), entry), strings.ToLower(entry.Name())
		if version, ok := strings.CutSuffix(name, "-roadmap.md"); ok {
			a.roadmaps[version] = file
		} else if strings.HasSuffix(name, "-phases") && entry.IsDir() {
			a.folders = append(a.folders, file.Path)
		}
	}
	return a, err
}

// versionOf returns the v1.0 of milestones/v1.0-phases.
func versionOf(folder string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(folder)), "-phases")
}

// has reports whether the milestone of that version was archived.
func (a archive) has(version string) bool { return a.roadmaps[strings.ToLower(version)].Path != "" }

var activeStatus = lazyregexp.New(`(?im)^\W*status\W*:\W*(?:in progress|active|planning|planned)\b`)

// takeActive finds the newest roadmap in milestones/ whose status is "in progress" or the like, and stops treating
// it as archived. Some projects keep their only roadmap there. It returns the zero File if there is none.
func (a archive) takeActive(fsys fs.FS) (plan.File, error) {
	for _, version := range slices.Backward(slices.SortedFunc(maps.Keys(a.roadmaps), plan.CompareNaturally)) {
		file := a.roadmaps[version]
		text, _, err := file.Text(fsys)
		if err != nil {
			return plan.File{}, err
		}
		if top, _, _ := bytes.Cut(text, []byte("\n## ")); activeStatus().Match(top) {
			delete(a.roadmaps, version)
			return file, nil
		}
	}
	return plan.File{}, nil
}

// archivedMentions returns the phases with this number, and their names, in the archived roadmaps.
func (g *project) archivedMentions(n plan.Number) []mention {
	type phase struct {
		Number plan.Number
		Name   string
	}
	if g.archive.mentions != nil {
		return g.archive.mentions[n]
	}
	var all []mention
	for _, file := range g.archive.roadmaps {
		phases, err := plan.Memo(g.cache, file.Key("phases"), func() ([]phase, error) {
			text, _, err := file.Text(g.source.Planning)
			return seq.Map(parseRoadmap(text).mentions, func(m mention) phase { return phase{m.number, m.name} }), err
		})
		g.failed(err)
		for _, p := range phases {
			all = append(all, mention{number: p.Number, name: p.Name})
		}
	}
	g.archive.mentions = byNumber(all)
	return g.archive.mentions[n]
}

// archivedDirs returns the number and name of each directory for phase n that was archived with a shipped
// milestone.
func (g *project) archivedDirs(n plan.Number) []mention {
	if g.archive.dirs != nil {
		return g.archive.dirs[n]
	}
	var all []mention
	for _, folder := range g.archive.folders {
		if !g.archive.has(versionOf(folder)) {
			continue
		}
		entries, err := fs.ReadDir(g.source.Planning, folder)
		g.failed(err)
		for _, entry := range entries {
			if dir := parseDirName(entry.Name()); dir.number != "" {
				prefixed := dir.prefixed()
				all = append(all, mention{number: dir.number, name: dir.slug}, mention{number: prefixed.number, name: prefixed.slug})
			}
		}
	}
	g.archive.dirs = byNumber(all)
	return g.archive.dirs[n]
}

// A new milestone may reuse a phase's number, so phases are also told apart by name. Equal
// names mean the same phase. A similar name may be an abbreviation or new work on an old
// theme, so a name that is similar to both the old and the new phase gets a doubt.

// sameName reports whether one of these roadmap lines gives its phase this name. A remark after a dash or in
// brackets is ignored.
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

// namesOf returns the roadmap's lines that name phase n: past are those inside past milestones, and live the
// others.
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

// isLeftOver reports whether a directory belongs to a shipped phase whose number the roadmap has
// since given to a new phase. It adds a doubt if the directory's name fits both phases.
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
	past = append(past, g.archivedMentions(dir.number)...)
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
		Place: plan.Place{Path: dir.Path}, HidesWork: !isPast,
		Message: fmt.Sprintf("its name is like that of the new phase %s and of a shipped one, and it is counted for %s; %s", dir.number, whose, remedy),
	})
	return isPast
}

// isArchived reports whether a phase with no plans in phases/ was moved to milestones/ when its milestone shipped.
// If the archived directory's name is only similar, it adds a doubt and reports false.
func (g *project) isArchived(s *scoped) bool {
	moved := g.archivedDirs(s.Number)
	if !isAlike(s.Name, moved) {
		return false
	}
	if s.isTicked() || sameName(s.Name, moved) || sameName(s.Name, g.archivedMentions(s.Number)) {
		return true
	}
	s.doubts = append(s.doubts, plan.Doubt{
		Place: s.named, Message: fmt.Sprintf("phase %s is taken for new work, though an archived one has its number and a like name; tick it if it is that one", s.Number),
	})
	return false
}

// likeShippedDoubts warns of phases that may be new work, but are not counted: their heading is outside all
// milestones, and a shipped phase has the same number and a similar name.
func (g *project) likeShippedDoubts(scope []scoped) (doubts []plan.Doubt) {
	for _, m := range g.roadmap.mentions {
		live, past := g.namesOf(m.number)
		isLeftOut := m.milestone == nil && m.form == inHeading && !slices.ContainsFunc(scope, func(s scoped) bool { return s.Number == m.number })
		if isLeftOut && isAlike(m.name, past) && !sameName(m.name, past) && !g.looksOver(m.number, live) {
			doubts = append(doubts, g.hiddenWork(m.line,
				"phase %s is taken for the shipped one with a like name; put it below its milestone's heading, or give it an open box if it is new", m.number))
		}
	}
	return doubts
}

// looksOver reports whether the roadmap or the plans give any sign that a phase needs no more work.
func (g *project) looksOver(n plan.Number, mentions []mention) bool {
	isOver := func(m mention) bool { return m.ticked || m.struck || m.dropped != "" }
	return slices.ContainsFunc(mentions, isOver) || g.phaseAt(n).Finished() || g.roadmap.tally(g.roadmap.boxes, n).Finished() || g.completeRow(g.phaseAt(n)).Line > 0
}

// isRowOfShipped reports whether a row of the progress table may be about a shipped phase
// whose number has been reused.
func (g *project) isRowOfShipped(row progressRow) bool {
	if g.isShipped(versionWord().FindString(row.cell(row.columns.milestone))) {
		return true
	}
	live, past := g.namesOf(row.number)
	return !sameName(row.name, live) && isAlike(row.name, append(past, g.archivedMentions(row.number)...))
}
