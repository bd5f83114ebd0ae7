package plan

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode"
)

// MaxPlans is the most plans that a project may have in phases/.
const MaxPlans = 100_000

// A phaseDir is a directory below phases/, on its way to being read.
type phaseDir struct {
	name    string
	id      string
	entries []fs.DirEntry // its planning files, unless they were cached
	files   []file
}

// A file is a plan, a summary or a verification.
type file struct {
	name string
	kind kind
	stem string
	facts
}

// readPhaseDirs lists every directory before it reads any file, so that too
// many plans are refused quickly.
func readPhaseDirs(fsys fs.FS, root string, cache *Cache) ([]phaseDir, error) {
	entries, err := fs.ReadDir(fsys, root)
	if err != nil {
		return nil, err
	}
	dirs := make([]phaseDir, 0, len(entries))
	plans := 0
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		dir := phaseDir{name: entry.Name(), id: contentID(entry)}
		count, err := dir.list(fsys, root, cache)
		if err != nil {
			return nil, err
		}
		if plans += count; plans > MaxPlans {
			return nil, fmt.Errorf("%s/ holds more than %d plans; move finished phases to milestones/", root, MaxPlans)
		}
		dirs = append(dirs, dir)
	}
	for i := range dirs {
		if err := dirs[i].read(fsys, root, cache); err != nil {
			return nil, err
		}
	}
	return dirs, nil
}

func (d *phaseDir) list(fsys fs.FS, root string, cache *Cache) (plans int, err error) {
	if cached, ok := cache.get(d.id); ok {
		d.files = make([]file, 0, strings.Count(cached, fileSeparator))
		for record := range strings.SplitSeq(cached, fileSeparator) {
			if name, encoded, ok := strings.Cut(record, fieldSeparator); ok && d.add(name, encoded) == planFile {
				plans++
			}
		}
		return plans, nil
	}
	entries, err := fs.ReadDir(fsys, path.Join(root, d.name))
	for _, entry := range entries {
		if k, _ := classify(entry.Name()); k != "" && !entry.IsDir() && !strings.ContainsFunc(entry.Name(), unicode.IsControl) {
			d.entries = append(d.entries, entry)
			if k == planFile {
				plans++
			}
		}
	}
	return plans, err
}

func (d *phaseDir) read(fsys fs.FS, root string, cache *Cache) error {
	if d.files != nil {
		return nil
	}
	var records strings.Builder
	for _, entry := range d.entries {
		encoded := ""
		if k, _ := classify(entry.Name()); k != verificationFile {
			var err error
			encoded, err = cache.Memo(contentID(entry), func() (string, error) {
				content, err := fs.ReadFile(fsys, path.Join(root, d.name, entry.Name()))
				return readFacts(content).encode(), err
			})
			if err != nil {
				return err
			}
		}
		d.add(entry.Name(), encoded)
		records.WriteString(entry.Name() + fieldSeparator + encoded + fileSeparator)
	}
	cache.put(d.id, records.String())
	return nil
}

func (d *phaseDir) add(name, encodedFacts string) kind {
	k, stem := classify(name)
	d.files = append(d.files, file{name, k, stem, decodeFacts(encodedFacts)})
	return k
}

// plans pairs the directory's plans with their summaries.
func (d *phaseDir) plans(phase Number, root string) []Plan {
	count := 0
	byStem := make(map[string]*file, len(d.files)/2)
	for i, f := range d.files {
		switch f.kind {
		case planFile:
			count++
		case summaryFile:
			byStem[f.stem] = &d.files[i]
		}
	}
	var byNumber map[Number]*file
	plans := make([]Plan, 0, count)
	dir := root + "/" + d.name
	for _, f := range d.files {
		if f.kind != planFile || f.status == "superseded" {
			continue
		}
		id, numbered := planID(phase, f.stem, count == 1)
		summary := byStem[f.stem]
		if summary == nil && numbered && len(byStem) > 0 {
			if byNumber == nil {
				byNumber = d.completingSummaries()
			}
			summary = byNumber[id.number]
		}
		p := Plan{ID: id, Dir: dir, File: f.name, Title: f.objective, Wave: f.wave, DependsOn: f.dependsOn}
		if summary != nil && summary.completes() {
			p.Complete, p.summary = true, summary.name
		}
		plans = append(plans, p)
	}
	return plans
}

func (d *phaseDir) completingSummaries() map[Number]*file {
	byNumber := map[Number]*file{}
	for i, f := range d.files {
		if f.kind == summaryFile && f.completes() {
			byNumber[summaryNumber(f.stem)] = &d.files[i]
		}
	}
	return byNumber
}

// holds reports whether a directory has a file of that kind, at any depth.
func holds(fsys fs.FS, parent string, dir fs.DirEntry, wanted kind, cache *Cache) (bool, error) {
	key := ""
	if id := contentID(dir); id != "" {
		key = id + string(wanted)
	}
	answer, err := cache.Memo(key, func() (string, error) {
		name := path.Join(parent, dir.Name())
		entries, err := fs.ReadDir(fsys, name)
		for i := 0; i < len(entries) && err == nil; i++ {
			k, _ := classify(entries[i].Name())
			found := k == wanted
			if entries[i].IsDir() {
				found, err = holds(fsys, name, entries[i], wanted, &Cache{})
			}
			if found {
				return "yes", nil
			}
		}
		return "no", err
	})
	return answer == "yes", err
}
