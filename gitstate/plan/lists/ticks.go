package lists

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Edits returns one edit for each file with boxes that trailers have completed and that are not ticked yet. A
// tracker may keep several lists in one file, or one list in several files.
func (p *project) Edits(plan.Progress, bool) (edits []plan.Edit) {
	unwritten := map[string]map[*list][]int{}
	for _, l := range slices.Concat(p.lists, p.archivedTicked) {
		for _, i := range l.unwritten {
			file := l.file.Path
			if l.tracked != nil {
				file = cmp.Or(l.tracked.Boxes.Boxes[i].File, file)
			}
			if unwritten[file] == nil {
				unwritten[file] = map[*list][]int{}
			}
			unwritten[file][l] = append(unwritten[file][l], i)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(unwritten)) {
		edits = append(edits, plan.Edit{Path: p.source.FromPlanning(file), Apply: func(content []byte) []byte {
			for l, boxes := range unwritten[file] {
				content = l.tick(content, boxes)
			}
			return content
		}})
	}
	return edits
}

// tick returns content, a possibly edited copy of the list's file, with these boxes ticked.
func (l *list) tick(content []byte, boxes []int) []byte {
	if l.tracked != nil {
		return l.tracked.Tick(content, boxes)
	}
	stored, err := l.read()
	l.project.failed(err)
	copied := checkbox.Parser(l.parse).File(content)
	return l.kind.Tick(copied, content, stored.OpenIn(copied, boxes))
}

func (p *project) CompleteOnlyIn(other plan.Source) (complete []plan.Plan) {
	if other.Root == nil {
		return nil
	}
	for _, l := range p.lists {
		if !l.isOpen() || l.tracked != nil {
			continue
		}
		content, err := fs.ReadFile(other.Root, l.file.Path)
		if err != nil {
			continue
		}
		here := l.boxes()
		there := checkbox.Parser(l.parse).File(content)
		complete = append(complete, l.plans(there, checkbox.Compare(here, there).Completed...)...)
	}
	return append(complete, p.trackedOnlyIn(other)...)
}

// takesTicks reports whether SUCCESS trailers may tick boxes in a list's file. They may even in an archived file,
// if no other list has its name, since the tool ralphex archives a list as part of its last task.
func (p *project) takesTicks(file string) bool {
	return !p.places.isArchived(file) || p.onlyArchived(p.plainName(file)).Path == file
}

// onlyArchived returns the archived list that has a name, if no other list has that name. Otherwise
// it returns the zero File.
func (p *project) onlyArchived(name string) plan.File {
	if len(p.namesakes[strings.ToLower(name)]) > 0 {
		return plan.File{}
	}
	files := seq.Filter(p.find(p.places.archive, nil), func(file plan.File) bool { return p.plainName(file.Path) == name && !p.isTrackerFile(file.Path) })
	if len(files) != 1 {
		return plan.File{}
	}
	return files[0]
}

// readArchivedTicked returns the archived lists that SUCCESS trailers name.
func (p *project) readArchivedTicked() ([]*list, error) {
	var files []plan.File
	for _, name := range slices.Sorted(maps.Keys(p.ticks)) {
		if file := p.onlyArchived(string(name)); file.Path != "" {
			files = append(files, file)
		}
	}
	return p.listsAt(files)
}
