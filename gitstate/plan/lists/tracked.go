package lists

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
)

// trackedKind is a placeholder Kind for trackers' lists. It has no parser, since trackers read and tick their own
// files.
var trackedKind = &Kind{Refilled: true}

// readTrackers returns the lists of all trackers, from their usual places and from the files in named.
func (p *project) readTrackers(named []plan.File) (lists []*list, err error) {
	for _, tracker := range p.trackers {
		found, err := tracker.Read(p.source.Root, named)
		if err != nil {
			return nil, err
		}
		for _, t := range found {
			name := plan.Number(asWord(t.Name))
			lists = append(lists, &list{summary: summarise(t.Boxes), project: p, file: plan.File{Path: t.Path}, kind: trackedKind, tracked: t, name: name})
		}
	}
	return lists, nil
}

// isTrackerFile reports whether a file belongs to a tracker. The boxes in such a file are
// acceptance criteria, and not tasks.
func (p *project) isTrackerFile(file string) bool {
	return slices.ContainsFunc(p.tracked, func(l *list) bool { return l.holds(file) })
}

// trackerFiles returns patterns for the files of the trackers' lists.
func (p *project) trackerFiles() (globs plan.Globs) {
	for _, l := range p.tracked {
		for _, own := range l.tracked.Paths {
			globs = append(globs, fileOrFolder(own)...)
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// identity returns a key for a list that does not change between commits. The list's name can
// change, when another list takes that name.
func (l *list) identity() string {
	if l.tracked == nil {
		return l.file.Path
	}
	return l.file.Path + "#" + l.tracked.Name
}

// holds reports whether a file is part of this tracker's list.
func (l *list) holds(file string) bool {
	return slices.ContainsFunc(l.tracked.Paths, func(own string) bool { return file == own || isWithin(file, own) })
}

// pattern returns a pattern by which the settings can name the list.
func (l *list) pattern() string {
	if l.Boxes > 0 && l.tracked != nil && l.tracked.Boxes.Boxes[0].File != "" {
		return plan.Literally(l.file.Path) + "/*.md"
	}
	return plan.Literally(l.file.Path)
}

// trackedChanges returns the trackers' lists that differ between two versions.
func trackedChanges(before, after *project) (changes []listPair) {
	kept := map[*list]bool{}
	for _, is := range after.tracked {
		var was *list
		for _, l := range before.tracked {
			// A tracker's unreadable file shows as a single list. Pair that list with each list in the repaired
			// file.
			if l.identity() == is.identity() || l.Doubt.Unread && l.file.Path == is.file.Path {
				was, kept[l] = l, true
			}
		}
		if was == nil || was.tracked != is.tracked || len(was.unwritten)+len(is.unwritten) > 0 {
			changes = append(changes, listPair{was, is})
		}
	}
	for _, was := range before.tracked {
		if !kept[was] {
			changes = append(changes, listPair{was: was})
		}
	}
	return changes
}

// trackedOnlyIn returns the trackers' tasks that are open here and done in another copy of the project, such as
// the working tree.
func (p *project) trackedOnlyIn(other plan.Source) (complete []plan.Plan) {
	if !slices.ContainsFunc(p.tracked, (*list).isOpen) {
		return nil
	}
	other.Named = p.source.Named
	there, err := p.open(other)
	if err != nil {
		return nil
	}
	for _, c := range trackedChanges(p, there) {
		if c.was != nil && c.is != nil {
			boxes := c.is.boxes()
			complete = append(complete, c.was.plans(boxes, checkbox.Compare(c.was.boxes(), boxes).Completed...)...)
		}
	}
	return complete
}

// trackedDoubts returns the doubts about the trackers' lists, including the lists that have no
// task.
func (p *project) trackedDoubts() (doubts []plan.Doubt) {
	for _, l := range p.tracked {
		for _, doubt := range l.tracked.Doubts {
			doubt.Path = p.source.FromPlanning(doubt.Path)
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

// trackedStrays returns the trackers' open lists that lie outside the usual places, and that the
// settings do not name.
func (p *project) trackedStrays() []*list {
	var globs plan.Globs
	for _, tracker := range p.trackers {
		globs = append(globs, tracker.Strays...)
	}
	files := p.find(globs, notRealWork)
	if len(files) == 0 {
		return nil
	}
	found, err := p.readTrackers(files)
	p.failed(err)
	found = slices.DeleteFunc(found, func(l *list) bool { return !l.isOpen() || p.isTrackerFile(l.file.Path) })
	return slices.CompactFunc(found, func(a, b *list) bool { return a.file == b.file })
}

// noteOf returns the file that describes a tracker's task, such as a BMAD story's file, or the zero
// File.
func (l *list) noteOf(id plan.ID) plan.File {
	if l.tracked.Notes == nil {
		return plan.File{}
	}
	for _, glob := range l.tracked.Notes(id.Short()) {
		if files := l.project.find(plan.Globs{glob}, nil); len(files) > 0 {
			return files[0]
		}
	}
	return plan.File{}
}
