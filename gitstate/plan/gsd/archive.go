package gsd

import (
	"bytes"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// An archive is milestones/, where GSD keeps the roadmap of each shipped
// milestone, and folders of phases. The zero archive is empty.
type archive struct {
	fsys  fs.FS
	cache *plan.Cache
	// roadmaps are by version, in lower case.
	roadmaps map[string]plan.File
	folders  []phasesFolder

	// These are read only when a question needs them.
	mentioned, moved map[plan.Number][]mention
	// failed gets the error of any read after the listing.
	failed func(error)
}

// A phasesFolder is milestones/v1.0-phases.
type phasesFolder struct{ version, path string }

func listArchive(fsys fs.FS, dir string, cache *plan.Cache) (*archive, error) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return nil, err
	}
	a := &archive{fsys: fsys, cache: cache, roadmaps: map[string]plan.File{}}
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if version, ok := strings.CutSuffix(name, "-roadmap.md"); ok {
			a.roadmaps[version] = plan.FileAt(dir+"/"+entry.Name(), entry)
		} else if version, ok := strings.CutSuffix(name, "-phases"); ok && entry.IsDir() {
			a.folders = append(a.folders, phasesFolder{version, dir + "/" + entry.Name()})
		}
	}
	return a, nil
}

// has reports whether the milestone of that version was archived.
func (a *archive) has(version string) bool { return a.roadmaps[strings.ToLower(version)].Path != "" }

var activeStatus = lazyregexp.New(`(?im)^\W*status\W*:\W*(?:in progress|active|planning|planned)\b`)

// takeActive removes and returns the newest roadmap whose heading says that it is
// in progress. Some projects keep their only one here.
func (a *archive) takeActive() plan.File {
	for _, version := range slices.Backward(slices.SortedFunc(maps.Keys(a.roadmaps), plan.CompareNaturally)) {
		file := a.roadmaps[version]
		text, err := readText(a.fsys, file)
		if err != nil {
			a.failed(err)
		}
		if top, _, _ := bytes.Cut(text, []byte("\n## ")); activeStatus().Match(top) {
			delete(a.roadmaps, version)
			return file
		}
	}
	return plan.File{}
}

// mentions returns the phases that the archived roadmaps name.
func (a *archive) mentions() map[plan.Number][]mention {
	if a.mentioned != nil {
		return a.mentioned
	}
	a.mentioned = map[plan.Number][]mention{}
	for _, file := range a.roadmaps {
		records, err := a.cache.Memo(file.Key("phases"), func() (string, error) { return a.phasesIn(file) })
		if err != nil {
			a.failed(err)
		}
		for record := range strings.SplitSeq(records, fileSeparator) {
			if number, name, ok := strings.Cut(record, fieldSeparator); ok {
				a.mentioned[plan.Number(number)] = append(a.mentioned[plan.Number(number)], mention{name: name})
			}
		}
	}
	return a.mentioned
}

func (a *archive) phasesIn(file plan.File) (string, error) {
	text, err := readText(a.fsys, file)
	var records strings.Builder
	for _, m := range parseRoadmap(text).mentions {
		records.WriteString(string(m.number) + fieldSeparator + m.name + fileSeparator)
	}
	return records.String(), err
}

// readText returns a file's text. It returns none, and no error, for a file that is too
// large or is not text.
func readText(fsys fs.FS, file plan.File) ([]byte, error) {
	content, _, err := file.Read(fsys)
	text, _ := textfile.Decode(content)
	return text, err
}

// dirs returns the directories that were moved here with their shipped milestones.
func (a *archive) dirs() map[plan.Number][]mention {
	if a.moved == nil {
		a.moved = map[plan.Number][]mention{}
		for _, folder := range a.folders {
			if a.has(folder.version) {
				a.listMoved(folder)
			}
		}
	}
	return a.moved
}

func (a *archive) listMoved(folder phasesFolder) {
	entries, err := fs.ReadDir(a.fsys, folder.path)
	if err != nil {
		a.failed(err)
	}
	for _, entry := range entries {
		if dir, ok := parseDirName(entry.Name()); ok {
			for _, reading := range []dirName{dir, dir.prefixed()} {
				a.moved[reading.number] = append(a.moved[reading.number], mention{name: reading.slug})
			}
		}
	}
}
