package lists

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A list is one file of boxes. A project may have a thousand, so it keeps only
// its summary, and is read again when its boxes are needed.
type list struct {
	summary
	project *project
	file    plan.File
	kind    *Kind
	// key is that of its summary in the cache.
	key  string
	name plan.Number
	// tracked is set for a tracker's list, whose file may be a folder.
	tracked *Tracked
	// unwritten are the boxes that count as ticked, and are open in the file.
	unwritten []int
}

// A summary is what the cache keeps of a list.
type summary struct {
	Done, Total, Boxes int
	// Unknown counts the lines that only look like boxes, from FirstUnknown.
	Unknown, FirstUnknown int
	FaultLine             int
	Fault, OwnName        string
	// These are as a box.Layout has them.
	Headed      bool
	TickedSteps int
	Doubt       box.Doubt
}

func (p *project) listAt(file plan.File) (*list, error) {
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

// load gives a list its summary, from the cache if it can, and its name and ticks.
func (l *list) load() error {
	const layout = "%d %d %d %d %d %d %q %q %t %d %d %q %t"
	p := l.project
	encoded, err := p.cache.Memo(l.key, func() (string, error) {
		boxes, err := l.read()
		if err != nil {
			return "", err
		}
		done, total := boxes.Count()
		first := append(slices.Clip(boxes.Unknown), 0)[0]
		doubt := cmp.Or(boxes.Doubt, copyDoubt(boxes))
		return fmt.Sprintf(layout, done, total, len(boxes.Boxes), len(boxes.Unknown), first, boxes.FaultLine, boxes.Fault, boxes.Name,
			boxes.Headed, boxes.TickedSteps, doubt.Line, doubt.Message, doubt.HidesWork), nil
	})
	if err != nil {
		return err
	}
	_, err = fmt.Sscanf(encoded, layout, &l.Done, &l.Total, &l.Boxes, &l.Unknown, &l.FirstUnknown, &l.FaultLine, &l.Fault, &l.OwnName,
		&l.Headed, &l.TickedSteps, &l.Doubt.Line, &l.Doubt.Message, &l.Doubt.HidesWork)
	if err != nil {
		return err
	}
	if l.name, err = p.nameOf(l.file.Path, l.OwnName); err != nil {
		return err
	}
	if len(p.ticks[l.name]) > 0 && p.takesTicks(l.file.Path) {
		return l.takeTicks(p.ticks[l.name])
	}
	return nil
}

func (l *list) takeTicks(ids []string) error {
	boxes, err := l.read()
	for _, id := range ids {
		if i, found := boxes.Index(id); found && !boxes.IsDone(i) {
			l.unwritten = append(l.unwritten, i)
		}
	}
	l.Done, l.Total = boxes.WithTicks(l.unwritten).Count()
	return err
}

// A parsed is the boxes of a list that was read lately. It is found by its cache key or,
// for a file on disk, by its list.
type parsed struct {
	key   string
	owner *list
	boxes *box.List
}

// read returns the boxes as the file has them, and none after an error.
func (l *list) read() (*box.List, error) {
	const kept = 4
	if l.tracked != nil {
		return l.tracked.Boxes, nil
	}
	f, key := l.project.format, l.key
	for _, known := range f.recent {
		if known.owner == l || key != "" && known.key == key {
			return known.boxes, nil
		}
	}
	content, fault, err := l.file.Read(l.project.source.Root)
	if err != nil {
		return box.New(nil, nil), err
	}
	if fault != "" {
		return box.Faulty(0, fault), nil
	}
	text, err := textfile.Decode(content)
	if err != nil {
		return box.Faulty(0, err.Error()), nil
	}
	var boxes *box.List
	for _, known := range f.recent {
		if boxes == nil && known.owner.kind == l.kind {
			boxes = known.boxes.Remarked(text)
		}
	}
	if boxes == nil {
		boxes = l.kind.Parse(text)
	}
	f.recent = slices.Insert(f.recent[:min(len(f.recent), kept-1)], 0, parsed{key, l, boxes})
	return boxes, nil
}

// boxes returns the list's boxes, with those ticked that SUCCESS trailers have named. A
// nil list has none.
func (l *list) boxes() *box.List {
	if l == nil {
		return box.New(nil, nil)
	}
	boxes, err := l.read()
	if err != nil {
		l.project.failed(fmt.Errorf("%s: %w", l.file.Path, err))
	}
	if len(boxes.Boxes) != l.Boxes {
		return boxes // it has changed on disk, or could not be read
	}
	return boxes.WithTicks(l.unwritten)
}

func (l *list) isOpen() bool { return l.Done < l.Total }

// path is from the planning directory.
func (l *list) path() string { return l.project.source.FromPlanning(l.file.Path) }

func (l *list) phase() plan.Phase {
	return plan.Phase{Number: l.name, Path: l.path(), Counted: &plan.Counted{Completed: l.Done, Written: l.Total, Read: func() []plan.Plan {
		boxes := l.boxes()
		var counted []int
		for i := range boxes.Boxes {
			if boxes.Counts(i) && !boxes.Boxes[i].Archived {
				counted = append(counted, i)
			}
		}
		return l.plans(boxes, counted...)
	}}}
}

func (l *list) idOf(boxes *box.List, i int) plan.ID {
	return plan.ID{Phase: l.name, Text: string(l.name) + "/" + boxes.Boxes[i].ID}
}

// plans returns some of the list's boxes as plans.
func (l *list) plans(boxes *box.List, indexes ...int) []plan.Plan {
	if len(indexes) == 0 {
		return nil
	}
	dir, file := path.Split(l.path())
	family := familyOf(boxes)
	plans := make([]plan.Plan, len(indexes))
	for k, i := range indexes {
		b := &boxes.Boxes[i]
		plans[k] = plan.Plan{
			ID: l.idOf(boxes, i), Dir: strings.TrimSuffix(dir, "/"), File: file, Line: b.Line + 1, Title: strings.Clone(b.Title), Wave: 1,
			Complete: boxes.IsDone(i), Person: b.Person, InList: true, HasSteps: boxes.Headed, Groups: b.Groups,
		}
		if l.tracked != nil {
			own := l.project.source.FromPlanning(l.fileOf(b))
			plans[k].Dir = path.Dir(own)
			plans[k].File = path.Base(own)
			plans[k].DoneStatus = l.tracked.Done
		}
		for parent := b.Parent; boxes.IsDone(i) && parent != box.None && family.isDue(parent); parent = boxes.Boxes[parent].Parent {
			plans[k].Closes = append(plans[k].Closes, l.idOf(boxes, parent))
		}
	}
	return plans
}

func (l *list) doubt() (plan.Doubt, bool) {
	doubt := plan.Doubt{Place: plan.Place{Path: l.path(), Line: 1}, HidesWork: true}
	switch {
	case l.Fault != "":
		doubt = plan.UnreadDoubt(l.path(), l.Fault)
		doubt.Line = l.FaultLine
	case l.Unknown == 1:
		doubt.Line = l.FirstUnknown + 1
		doubt.Message = "this is not counted as a box; " + l.kind.Remedy
	case l.Unknown > 1:
		doubt.Line = l.FirstUnknown + 1
		doubt.Message = fmt.Sprintf("this line and %d more are not counted as boxes; %s", l.Unknown-1, l.kind.Remedy)
	case l.Doubt.Message != "":
		doubt.Line = l.Doubt.Line
		doubt.Message = l.Doubt.Message
		doubt.HidesWork = l.Doubt.HidesWork
	case l.Total == 0 && l.tracked == nil:
		doubt.Message = "the list has no box that counts; " + l.kind.Remedy
	}
	return doubt, doubt.Message != ""
}

// copyDoubt is about the first open box that has a ticked copy.
func copyDoubt(boxes *box.List) box.Doubt {
	copies := boxes.Copies()
	if len(copies) == 0 {
		return box.Doubt{}
	}
	open := slices.Min(slices.Collect(maps.Keys(copies)))
	return box.Doubt{Line: boxes.Boxes[open].Line + 1, Message: "this open box " + hasCopy(boxes, copies[open])}
}

func hasCopy(boxes *box.List, ticked int) string {
	return fmt.Sprintf("has a ticked copy on line %d; delete the one that is wrong, or reword it", boxes.Boxes[ticked].Line+1)
}
