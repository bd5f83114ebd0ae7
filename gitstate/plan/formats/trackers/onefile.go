package trackers

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A oneFile is a tracker that keeps all its tasks in one file.
type oneFile struct {
	home, start string
	// names are the names that the file may have, in any folder.
	names plan.Globs
	// places are the paths at which the file is found without any setting: the current one, then those of the
	// tool's older versions. Only the first that exists is read. strays are unusual paths; a file there gets only
	// a doubt.
	places, strays plan.Globs
	// listName is the name of the one list that is shown if the file cannot be read.
	listName string
	// parse returns the file's task lists. It returns nil, nil for another tool's file of the same name.
	parse func(file string, text []byte) ([]*sheet, *fault)
}

// A fault says why a file cannot be read, and at which line, from 1.
type fault struct {
	line int
	why  string
}

// A span is the range of bytes that a new status replaces. before and after are text to write around the status,
// such as quotes.
type span struct {
	from, to      int
	before, after string
}

// oldCopies are patterns for folders of archives and backups, whose tasks are not real
// work.
var oldCopies = plan.Globs{"**/*archive*", "**/*backup*"}

func (o *oneFile) tracker(cache *plan.Cache) *lists.Tracker {
	read := reader(func(root fs.FS, named []plan.File) ([]place, error) {
		files, err := o.find(root, named, cache)
		return seq.Map(files, func(file plan.File) place {
			return place{file.Key(file.Path), func() ([]*lists.Tracked, error) { return o.read(root, file) }}
		}), err
	})
	return &lists.Tracker{Home: o.home, Start: o.start, Files: o.places, Strays: o.strays, Read: read}
}

func (o *oneFile) find(root fs.FS, named []plan.File, cache *plan.Cache) ([]plan.File, error) {
	files, err := o.places.Find(root, oldCopies, cache)
	for _, pattern := range o.places {
		isHere := func(file plan.File) bool { return plan.Globs{pattern}.Match(file.Path) }
		if here := seq.Filter(files, isHere); len(here) > 0 {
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
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	sheets, problem := []*sheet(nil), &fault{why: why}
	if why == "" {
		sheets, problem = o.sheets(file.Path, content)
	}
	if problem != nil {
		return []*lists.Tracked{{Name: o.listName, Path: file.Path, Paths: []string{file.Path}, Boxes: checkbox.Faulty(problem.line, problem.why)}}, nil
	}
	var found []*lists.Tracked
	for _, s := range sheets {
		s.Tick = func(copied []byte, boxes []int) []byte { return o.tick(s, content, copied, boxes) }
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

// tick sets some tasks to the done status in copied, a copy of their file. original is the content that s was read
// from; if the copy differs, it is parsed to find the tasks again.
func (o *oneFile) tick(s *sheet, original, copied []byte, boxes []int) []byte {
	if !bytes.Equal(copied, original) {
		sheets, _ := o.sheets(s.Path, copied) // an unreadable copy has no lists, and is returned unchanged
		i := slices.IndexFunc(sheets, func(other *sheet) bool { return other.Name == s.Name })
		if i < 0 {
			return copied
		}
		s, boxes = sheets[i], s.Boxes.OpenIn(sheets[i].Boxes, boxes)
	}
	statuses := map[span]string{}
	for _, i := range boxes {
		statuses[s.tasks[i].value] = s.Done
	}
	return withStatuses(copied, statuses)
}

// withStatuses replaces each byte range of a file with its new status, and changes no other byte.
func withStatuses(file []byte, statuses map[span]string) []byte {
	spans := slices.SortedFunc(maps.Keys(statuses), func(a, b span) int { return a.from - b.from })
	return plan.Rewrite(file, func(text []byte) []byte {
		// The spans' offsets were taken after no-break spaces had become plain spaces, which are shorter in bytes.
		// So find each span in the original text by counting runes.
		read := textfile.Spaces(text)
		var edited []byte
		last := 0
		for _, at := range spans {
			kept := offsetOfRune(text, utf8.RuneCount(read[last:at.from]))
			edited = append(append(edited, text[:kept]...), at.before+statuses[at]+at.after...)
			text, last = text[kept:], at.to
			text = text[offsetOfRune(text, utf8.RuneCount(read[at.from:at.to])):]
		}
		return append(edited, text...)
	})
}

// offsetOfRune returns the byte offset of a text's rune number n, counted from 0.
func offsetOfRune(text []byte, n int) int {
	for offset := range string(text) {
		if n == 0 {
			return offset
		}
		n--
	}
	return len(text)
}
