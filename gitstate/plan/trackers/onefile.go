package trackers

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A oneFile is a tracker that keeps all its tasks in one file.
type oneFile struct {
	home, start string
	// names are patterns for that file, wherever it lies.
	names plan.Globs
	// places are where the file is found without any setting. Only the first that exists
	// counts, since the others are where older versions of the tool kept it.
	places, strays plan.Globs
	// listName is that of the list that stands for a file that cannot be read.
	listName string
	// parse returns no sheets and no fault for another tool's file of the same name.
	parse func(file string, text []byte) ([]*sheet, *fault)
}

// A fault says why a file cannot be read, and at which line, from 1.
type fault struct {
	line int
	why  string
}

// A span is the bytes of a text that a new status replaces, and what to write around that.
type span struct {
	from, to      int
	before, after string
}

// oldCopies are patterns for folders of archives and backups, whose tasks are not real
// work.
var oldCopies = plan.Globs{"**/*archive*", "**/*backup*"}

func (o *oneFile) tracker(cache *plan.Cache) *lists.Tracker {
	memory := recent{}
	read := func(root fs.FS, named []plan.File) (all []*lists.Tracked, err error) {
		files, err := o.find(root, named, cache)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			found, err := memory.get(file.Key(file.Path), func() ([]*lists.Tracked, error) { return o.read(root, file) })
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file.Path, err)
			}
			all = append(all, found...)
		}
		return all, nil
	}
	return &lists.Tracker{Home: o.home, Start: o.start, Files: o.places, Strays: o.strays, Read: read}
}

func (o *oneFile) find(root fs.FS, named []plan.File, cache *plan.Cache) ([]plan.File, error) {
	files, err := o.places.Find(root, oldCopies, cache)
	for _, place := range o.places {
		isElsewhere := func(file plan.File) bool { return !plan.Globs{place}.Match(file.Path) }
		if here := slices.DeleteFunc(slices.Clone(files), isElsewhere); len(here) > 0 {
			files = here
			break
		}
	}
	for _, file := range named {
		if o.isNamed(file.Path) && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files, err
}

func (o *oneFile) isNamed(file string) bool {
	return slices.ContainsFunc(o.names, func(name string) bool { return strings.EqualFold(path.Base(file), name) })
}

func (o *oneFile) read(root fs.FS, file plan.File) ([]*lists.Tracked, error) {
	content, why, err := file.Read(root)
	if err != nil {
		return nil, err
	}
	sheets, problem := []*sheet(nil), &fault{why: why}
	if why == "" {
		sheets, problem = o.sheets(file.Path, content)
	}
	if problem != nil {
		return []*lists.Tracked{{Name: o.listName, Path: file.Path, Paths: []string{file.Path}, Boxes: box.Faulty(problem.line, problem.why)}}, nil
	}
	var found []*lists.Tracked
	for _, s := range sheets {
		s.Tick = func(copied []byte, boxes []int) []byte {
			if bytes.Equal(copied, content) {
				return s.tick(copied, boxes)
			}
			return o.tickCopy(s, copied, boxes)
		}
		found = append(found, &s.Tracked)
	}
	return found, nil
}

// sheets returns the lists of a file, with their boxes.
func (o *oneFile) sheets(file string, content []byte) ([]*sheet, *fault) {
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, &fault{why: err.Error()}
	}
	sheets, problem := o.parse(file, text)
	for _, s := range sheets {
		s.Path, s.Paths = file, []string{file}
		s.list()
	}
	return sheets, problem
}

// tickCopy finds a sheet's tasks in another copy of its file, and completes them there.
func (o *oneFile) tickCopy(s *sheet, copied []byte, boxes []int) []byte {
	sheets, _ := o.sheets(s.Path, copied) // a copy that cannot be read has none, and stays as it is
	for _, other := range sheets {
		if other.Name == s.Name {
			return other.tick(copied, s.Boxes.OpenIn(other.Boxes, boxes))
		}
	}
	return copied
}

// tick returns the file that the sheet was read from, with some tasks done.
func (s *sheet) tick(file []byte, boxes []int) []byte {
	statuses := map[span]string{}
	for _, i := range boxes {
		statuses[s.tasks[i].value] = s.Done
	}
	return withStatuses(file, statuses)
}

// withStatuses changes some values of a file, and no other byte. A file that could
// not be saved as it was stays as it is.
func withStatuses(file []byte, statuses map[span]string) []byte {
	spans := make([]span, 0, len(statuses))
	for at := range statuses {
		spans = append(spans, at)
	}
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	changed, err := textfile.Rewrite(file, func(text []byte) ([]byte, error) {
		// The spans are of the text as it was read, where a no-break space is one byte.
		read := textfile.Spaces(text)
		var edited []byte
		last := 0
		for _, at := range spans {
			kept := offsetOfRune(text, utf8.RuneCount(read[last:at.from]))
			edited = append(append(edited, text[:kept]...), at.before+statuses[at]+at.after...)
			text, last = text[kept:], at.to
			text = text[offsetOfRune(text, utf8.RuneCount(read[at.from:at.to])):]
		}
		return append(edited, text...), nil
	})
	if err != nil {
		return file
	}
	return changed
}

// offsetOfRune returns where a text goes on after its first n runes.
func offsetOfRune(text []byte, n int) int {
	for offset := range string(text) {
		if n == 0 {
			return offset
		}
		n--
	}
	return len(text)
}
