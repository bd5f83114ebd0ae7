package lists

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
)

// A list is one file of boxes, or one list of a tracker. A project may have a thousand, so only the counts stay in
// memory, and the file is parsed again when its boxes are needed.
type list struct {
	summary
	project *project
	file    plan.File
	kind    *Kind
	// key is the cache key of the list's summary.
	key  string
	name plan.Number
	// tracked is set for a tracker's list, whose file may be a folder.
	tracked *Tracked
	// unwritten are the indexes of the boxes that a SUCCESS trailer has completed, but that are still open in the
	// file.
	unwritten []int
}

// A summary is what the cache keeps of a list.
type summary struct {
	// Done counts the ticked boxes, and Total all but the archived and the open optional boxes. Boxes counts every
	// box.
	Done, Total, Boxes int
	// OwnName is the name that the file gives the list. Headed is set if its tasks are headings, and TickedSteps
	// then counts the ticked boxes below them.
	OwnName     string
	Headed      bool
	TickedSteps int
	// Doubt is the most serious doubt about the file, without its Path. An empty Message means no doubt.
	Doubt plan.Doubt
}

func summarise(boxes *checkbox.List) summary {
	s := summary{Boxes: len(boxes.Boxes), OwnName: boxes.Name, Headed: boxes.Headed, TickedSteps: boxes.TickedSteps, Doubt: boxes.Doubt}
	s.Done, s.Total = boxes.Count()
	return s
}

// listAt returns the list in a file, or nil for the zero File.
func (p *project) listAt(file plan.File) (*list, error) {
	if file.Path == "" {
		return nil, nil
	}
	l := &list{project: p, file: file, kind: p.kindOf(file.Path)}
	l.key = file.Key(l.kind.Extension)
	if p.isNamedOnly(file.Path) && l.kind.Named != nil {
		l.kind, l.key = l.kind.Named, file.Key("named"+l.kind.Extension)
	}
	if err := l.load(); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return l, nil
}

// listsAt returns the lists in some files. It skips the files of trackers, and STATE.md.
func (p *project) listsAt(files []plan.File) (lists []*list, err error) {
	for _, file := range files {
		if isOwnFile(file.Path) || p.isTrackerFile(file.Path) {
			continue
		}
		l, err := p.listAt(file)
		if err != nil {
			return nil, err
		}
		lists = append(lists, l)
	}
	return lists, nil
}

// load fills in a list's counts, from the cache if possible, then its name, and then the ticks that trailers give
// it.
func (l *list) load() (err error) {
	p := l.project
	l.summary, err = plan.Memo(p.cache, l.key, func() (summary, error) {
		boxes, err := l.read()
		s := summarise(boxes)
		s.Doubt = doubtAbout(boxes, l.kind.Remedy)
		return s, err
	})
	if err != nil {
		return err
	}
	if l.name, err = p.nameOf(l.file.Path, l.OwnName); err != nil {
		return err
	}
	if len(p.ticks[l.name]) == 0 || !p.takesTicks(l.file.Path) {
		return nil
	}
	boxes, err := l.read()
	l.takeTicks(boxes)
	return err
}

// takeTicks counts as ticked the list's boxes that SUCCESS trailers have named.
func (l *list) takeTicks(boxes *checkbox.List) {
	for _, id := range l.project.ticks[l.name] {
		if i, found := boxes.Index(id); found && !boxes.IsDone(i) {
			l.unwritten = append(l.unwritten, i)
		}
	}
	l.Done, l.Total = boxes.WithTicks(l.unwritten).Count()
}

// A parsed is an entry in the cache of recently parsed lists.
type parsed struct {
	owner *list
	boxes *checkbox.List
}

// read returns the boxes as the file has them. After an error it returns an empty list.
func (l *list) read() (*checkbox.List, error) {
	const kept = 4
	if l.tracked != nil {
		return l.tracked.Boxes, nil
	}
	f := l.project.Format
	for _, known := range f.recent {
		if known.owner == l || l.key != "" && known.owner.key == l.key {
			return known.boxes, nil
		}
	}
	text, fault, err := l.file.Text(l.project.source.Root)
	if err != nil {
		return checkbox.New(nil, nil), err
	}
	if fault != "" {
		return checkbox.Faulty(0, fault), nil
	}
	boxes := l.parse(text)
	f.recent = slices.Insert(f.recent[:min(len(f.recent), kept-1)], 0, parsed{l, boxes})
	return boxes, nil
}

// parse finds the boxes in a version of the list's text. It skips the parser if a recently read list differs from
// the text only in which boxes are ticked.
func (l *list) parse(text []byte) *checkbox.List {
	for _, known := range l.project.recent {
		if known.owner.kind != l.kind {
			continue
		}
		if boxes := known.boxes.Remarked(text); boxes != nil {
			return boxes
		}
	}
	return l.kind.Parse(text)
}

// boxes returns the list's boxes, counting as ticked any that a SUCCESS trailer has completed. A nil list has no
// boxes.
func (l *list) boxes() *checkbox.List {
	if l == nil {
		return checkbox.New(nil, nil)
	}
	boxes, err := l.read()
	if err != nil {
		l.project.failed(fmt.Errorf("%s: %w", l.file.Path, err))
	}
	if len(boxes.Boxes) != l.Boxes {
		return boxes // l.unwritten's indexes are stale: the file changed on disk, or is unreadable
	}
	return boxes.WithTicks(l.unwritten)
}

func (l *list) isOpen() bool { return l.Done < l.Total }

// isOver reports whether a list has no work left, or is archived.
func (l *list) isOver() bool { return !l.isOpen() || l.isArchived() }

// hasTasks reports whether a list's plans are headings or a tracker's tasks, and not plain boxes.
func (l *list) hasTasks() bool { return l.Headed || l.tracked != nil }

// isPhase reports whether a list counts as a phase. A file with no box counts only if it lies where a list is
// expected, so that the user gets a doubt about it.
func (l *list) isPhase() bool {
	if l.tracked != nil {
		return l.Boxes > 0 || l.Doubt.Unread
	}
	return l.Boxes > 0 || l.project.places.certain.Match(l.file.Path) && !l.isDesign()
}

// path returns the list's path from the planning directory.
func (l *list) path() string { return l.project.source.FromPlanning(l.file.Path) }

func (l *list) phase() plan.Phase {
	read := func() []plan.Plan {
		boxes := l.boxes()
		return l.plans(boxes, boxes.Where(func(i int) bool { return boxes.Counts(i) && !boxes.Boxes[i].Archived })...)
	}
	return plan.Phase{Number: l.name, Path: l.path(), Counted: &plan.Counted{Completed: l.Done, Written: l.Total, Read: read}}
}

func (l *list) idOf(boxes *checkbox.List, i int) plan.ID {
	return plan.ID{Phase: l.name, Text: string(l.name) + "/" + boxes.Boxes[i].ID}
}

// plans returns some of the list's boxes as plans.
func (l *list) plans(boxes *checkbox.List, indexes ...int) []plan.Plan {
	if len(indexes) == 0 {
		return nil
	}
	dir, file := path.Split(l.path())
	h := hierarchyOf(boxes)
	plans := make([]plan.Plan, len(indexes))
	for k, i := range indexes {
		b := &boxes.Boxes[i]
		plans[k] = plan.Plan{
			ID: l.idOf(boxes, i), Dir: strings.TrimSuffix(dir, "/"), File: file, Line: b.Line + 1, Title: strings.Clone(b.Title), Wave: 1,
			Complete: boxes.IsDone(i), Person: b.Person, InList: true, HasSteps: boxes.Headed, Groups: b.Groups,
		}
		if l.tracked != nil {
			own := l.project.source.FromPlanning(cmp.Or(b.File, l.file.Path))
			plans[k].Dir = path.Dir(own)
			plans[k].File = path.Base(own)
			plans[k].DoneStatus = l.tracked.Done
		}
		for parent := b.Parent; boxes.IsDone(i) && parent != checkbox.None && h.isDue(parent); parent = boxes.Boxes[parent].Parent {
			plans[k].Closes = append(plans[k].Closes, l.idOf(boxes, parent))
		}
	}
	return plans
}

// doubtAbout returns the most serious doubt about a file of boxes, or the zero Doubt.
func doubtAbout(boxes *checkbox.List, remedy string) plan.Doubt {
	if len(boxes.Unknown) > 0 {
		message := "this is not counted as a box; "
		if more := len(boxes.Unknown) - 1; more > 0 {
			message = fmt.Sprintf("this line and %d more are not counted as boxes; ", more)
		}
		return plan.Doubt{Place: plan.Place{Line: boxes.Unknown[0] + 1}, Message: message + remedy, HidesWork: true}
	}
	copies := boxes.Copies()
	if boxes.Doubt.Message != "" || len(copies) == 0 {
		return boxes.Doubt
	}
	open := slices.Min(slices.Collect(maps.Keys(copies)))
	return plan.Doubt{Place: plan.Place{Line: boxes.Boxes[open].Line + 1}, Message: "this open box " + hasCopy(boxes, copies[open])}
}

func (l *list) doubt() (plan.Doubt, bool) {
	doubt := l.Doubt
	if doubt.Message == "" && l.Total == 0 && l.tracked == nil {
		doubt = plan.Doubt{Place: plan.Place{Line: 1}, Message: "the list has no box that counts; " + l.kind.Remedy, HidesWork: true}
	}
	doubt.Path = l.path()
	return doubt, doubt.Message != ""
}

func hasCopy(boxes *checkbox.List, ticked int) string {
	return fmt.Sprintf("has a ticked copy on line %d; delete the one that is wrong, or reword it", boxes.Boxes[ticked].Line+1)
}

func (l *list) isArchived() bool {
	return l != nil && l.tracked == nil && l.project.places.isArchived(l.file.Path)
}

// tool returns the Tool that keeps the list, or nil.
func (l *list) tool() *Tool {
	tool, _ := l.project.toolOf(l.file.Path)
	return tool
}

// named returns the list with this name, or nil.
func named(lists []*list, name plan.Number) *list {
	if i := slices.IndexFunc(lists, func(l *list) bool { return l.name == name }); i >= 0 {
		return lists[i]
	}
	return nil
}
