package gsd

import (
	"bytes"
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
	// mentions and dirs are read on first use; see archivedMentions and archivedDirs.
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

// takeActive removes and returns the newest roadmap that says it is in progress, or the zero File.
// Some projects keep their only roadmap in milestones/.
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

// archivedMentions returns the names that the archived roadmaps have for a phase's number.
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

// archivedDirs returns the names of the directories with a phase's number that were archived with
// a shipped milestone.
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
