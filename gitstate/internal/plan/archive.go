package plan

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// An archive is milestones/, where GSD keeps the roadmap of each shipped
// milestone, and folders of phases. The zero archive is empty.
type archive struct {
	fsys  fs.FS
	dir   string
	cache *Cache
	// roadmaps are by version, in lower case.
	roadmaps map[string]fs.DirEntry
	folders  []phasesFolder

	// These are read only when a question needs them; err is the first failure.
	mentioned, moved map[Number][]mention
	err              error
}

// A phasesFolder is milestones/v1.0-phases.
type phasesFolder struct{ version, path string }

func listArchive(fsys fs.FS, dir string, cache *Cache) (*archive, error) {
	a := &archive{fsys: fsys, dir: dir, cache: cache, roadmaps: map[string]fs.DirEntry{}}
	entries, err := fs.ReadDir(fsys, dir)
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if version, ok := strings.CutSuffix(name, "-roadmap.md"); ok {
			a.roadmaps[version] = entry
		} else if version, ok := strings.CutSuffix(name, "-phases"); ok && entry.IsDir() {
			a.folders = append(a.folders, phasesFolder{version, dir + "/" + entry.Name()})
		}
	}
	return a, err
}

// has reports whether the milestone of that version was archived.
func (a *archive) has(version string) bool { return a.roadmaps[strings.ToLower(version)] != nil }

var activeStatus = pattern(`(?im)^\W*status\W*:\W*(?:in progress|active|planning|planned)\b`)

// takeActive removes and returns the newest roadmap whose heading says that it is
// in progress. Some projects keep their only one here.
func (a *archive) takeActive() fs.DirEntry {
	for _, version := range slices.Backward(slices.SortedFunc(maps.Keys(a.roadmaps), compareNaturally)) {
		entry := a.roadmaps[version]
		content, _ := readEntry(a.fsys, path.Join(a.dir, entry.Name()), entry) // what cannot be read stays archived
		text, _ := textfile.Decode(content)
		if top, _, _ := bytes.Cut(text, []byte("\n## ")); activeStatus().Match(top) {
			delete(a.roadmaps, version)
			return entry
		}
	}
	return nil
}

// mentions returns the phases that the archived roadmaps name.
func (a *archive) mentions() map[Number][]mention {
	if a.mentioned != nil {
		return a.mentioned
	}
	a.mentioned = map[Number][]mention{}
	for _, entry := range a.roadmaps {
		records, err := a.cache.Memo(keyFor(entry, "phases"), func() (string, error) { return a.phasesIn(entry) })
		a.err = cmp.Or(a.err, err)
		for record := range strings.SplitSeq(records, fileSeparator) {
			if number, name, ok := strings.Cut(record, fieldSeparator); ok {
				a.mentioned[Number(number)] = append(a.mentioned[Number(number)], mention{name: name})
			}
		}
	}
	return a.mentioned
}

func (a *archive) phasesIn(entry fs.DirEntry) (string, error) {
	content, err := readEntry(a.fsys, path.Join(a.dir, entry.Name()), entry)
	if err != nil && whyUnreadable(err) == "" {
		return "", err
	}
	var records strings.Builder
	for _, m := range parseRoadmap(content).mentions {
		records.WriteString(string(m.number) + fieldSeparator + m.name + fileSeparator)
	}
	return records.String(), nil
}

// holds reports whether the directory of a phase was moved here with its
// shipped milestone.
func (a *archive) holds(n Number, name string) bool {
	if a.moved == nil {
		a.moved = map[Number][]mention{}
		for _, folder := range a.folders {
			if a.has(folder.version) {
				a.listMoved(folder)
			}
		}
	}
	return bestLikeness(name, a.moved[n]) >= alike
}

func (a *archive) listMoved(folder phasesFolder) {
	entries, err := fs.ReadDir(a.fsys, folder.path)
	a.err = cmp.Or(a.err, err)
	for _, entry := range entries {
		if dir, ok := parseDirName(entry.Name()); ok {
			for _, reading := range []dirName{dir, dir.prefixed()} {
				a.moved[reading.number] = append(a.moved[reading.number], mention{name: reading.slug})
			}
		}
	}
}
