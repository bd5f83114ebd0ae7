package lists

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// trackedKind stands in for the Kind of a tracker's list.
var trackedKind = &Kind{Refilled: true}

// readTrackers returns the lists of all trackers, with some files named.
func (p *project) readTrackers(named []plan.File) (lists []*list, err error) {
	for _, tracker := range p.trackers {
		found, err := tracker.Read(p.source.Root, named)
		if err != nil {
			return nil, err
		}
		for _, t := range found {
			l := &list{project: p, file: plan.File{Path: t.Path}, kind: trackedKind, tracked: t, name: plan.Number(asWord(t.Name))}
			l.Done, l.Total = t.Boxes.Count()
			l.Boxes, l.Fault, l.FaultLine = len(t.Boxes.Boxes), t.Boxes.Fault, t.Boxes.FaultLine
			lists = append(lists, l)
		}
	}
	return lists, nil
}

// settleTracked gives the trackers' lists unique names, and the ticks that trailers have
// named.
func (p *project) settleTracked() error {
	taken := map[string]bool{}
	for _, l := range p.tracked {
		name := strings.ToLower(string(l.name))
		if taken[name] || len(p.namesakes[name]) > 0 {
			l.name = plan.Number(asWord(l.file.Path)) + "/" + l.name
		}
		taken[name] = true
		if err := l.takeTicks(p.ticks[l.name]); err != nil {
			return err
		}
	}
	return nil
}

// isTrackerFile reports whether a file is a tracker's, so that its boxes are no tasks.
func (p *project) isTrackerFile(file string) bool {
	return slices.ContainsFunc(p.tracked, func(l *list) bool { return l.holds(file) })
}

// trackerFiles returns patterns for the files of the trackers' lists.
func (p *project) trackerFiles() (globs plan.Globs) {
	for _, l := range p.tracked {
		for _, own := range l.tracked.Paths {
			globs = append(globs, plan.Literally(own), plan.Literally(own)+"/**")
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// identity returns a key for a list that is the same in every version of the project.
func (l *list) identity() string {
	if l.tracked == nil {
		return l.file.Path
	}
	return l.file.Path + "#" + l.tracked.Name
}

// holds reports whether a file is one that the list is kept in.
func (l *list) holds(file string) bool {
	if l.tracked == nil {
		return file == l.file.Path
	}
	return slices.ContainsFunc(l.tracked.Paths, func(own string) bool { return file == own || isWithin(file, own) })
}

// pattern is one that names the list in the settings.
func (l *list) pattern() string {
	if l.Boxes > 0 && l.tracked != nil && l.tracked.Boxes.Boxes[0].File != "" {
		return plan.Literally(l.file.Path) + "/*.md"
	}
	return plan.Literally(l.file.Path)
}

// fileOf returns the path of the file that holds a box.
func (l *list) fileOf(b *box.Box) string { return cmp.Or(b.File, l.file.Path) }

// trackedChanges returns the trackers' lists that differ between two versions.
func trackedChanges(before, after *project) (changes []listPair) {
	kept := map[*list]bool{}
	for _, is := range after.tracked {
		var was *list
		for _, l := range before.tracked {
			// A file that could not be read stands for all the lists that it holds.
			if l.identity() == is.identity() || l.Fault != "" && l.file.Path == is.file.Path {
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

// trackedEdits returns one edit for each file that lacks a status.
func (p *project) trackedEdits() (edits []plan.Edit) {
	var files []string
	unwritten := map[string]map[*list][]int{}
	for _, l := range p.tracked {
		for _, i := range l.unwritten {
			file := l.fileOf(&l.tracked.Boxes.Boxes[i])
			if unwritten[file] == nil {
				files = append(files, file)
				unwritten[file] = map[*list][]int{}
			}
			unwritten[file][l] = append(unwritten[file][l], i)
		}
	}
	slices.Sort(files)
	for _, file := range files {
		edits = append(edits, plan.Edit{Path: p.source.FromPlanning(file), Apply: func(content []byte) []byte {
			for l, boxes := range unwritten[file] {
				content = l.tracked.Tick(content, boxes)
			}
			return content
		}})
	}
	return edits
}

// trackedOnlyIn is CompleteOnlyIn for the trackers' lists.
func (p *project) trackedOnlyIn(other plan.Source) (complete []plan.Plan) {
	if other.Root == nil || !slices.ContainsFunc(p.tracked, (*list).isOpen) {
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
			complete = append(complete, c.was.plans(boxes, box.Compare(c.was.boxes(), boxes).Completed...)...)
		}
	}
	return complete
}

// trackedDoubts returns those of the trackers' lists, also of the empty ones.
func (p *project) trackedDoubts() (doubts []plan.Doubt) {
	for _, l := range p.tracked {
		for _, doubt := range l.tracked.Doubts {
			doubt.Path = p.source.FromPlanning(doubt.Path)
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

// trackedStrays returns the open lists of trackers that lie where none is looked for.
func (p *project) trackedStrays() []*list {
	var globs plan.Globs
	for _, tracker := range p.trackers {
		globs = append(globs, tracker.Strays...)
	}
	files, err := globs.Find(p.source.Root, noWork, p.cache)
	p.failed(err)
	if len(files) == 0 {
		return nil
	}
	found, err := p.readTrackers(files)
	p.failed(err)
	found = slices.DeleteFunc(found, func(l *list) bool { return !l.isOpen() || p.isTrackerFile(l.file.Path) })
	return slices.CompactFunc(found, func(a, b *list) bool { return a.file == b.file })
}

// trackedFilesOf returns the files to read for a task of a tracker's list.
func (l *list) trackedFilesOf(task plan.Plan) []string {
	read := []string{l.project.source.FromTop(task.Path())}
	if note := l.noteOf(task.ID); note.Path != "" {
		read = append(read, note.Path)
	}
	return read
}

// noteOf returns the file that describes a task, or the zero File.
func (l *list) noteOf(id plan.ID) plan.File {
	if l.tracked.Notes == nil {
		return plan.File{}
	}
	for _, glob := range l.tracked.Notes(id.Short()) {
		files, err := plan.Globs{glob}.Find(l.project.source.Root, nil, l.project.cache)
		l.project.failed(err)
		if len(files) > 0 {
			return files[0]
		}
	}
	return plan.File{}
}

// ownNote returns the text of that file, if it is about no other task.
func (l *list) ownNote(id plan.ID) (string, error) {
	note := l.noteOf(id)
	if !strings.Contains(note.Path, id.Short()) {
		return "", nil
	}
	content, _, err := note.Read(l.project.source.Root)
	text, _ := textfile.Decode(content) // one that is no text is still named to the agent
	return string(text), err
}

// trackedArchives returns the tasks that trackers have put away, as phases.
func (p *project) trackedArchives() (phases plan.Phases) {
	for _, l := range p.tracked {
		var archived []int
		for i := range l.tracked.Boxes.Boxes {
			if l.tracked.Boxes.Boxes[i].Archived {
				archived = append(archived, i)
			}
		}
		if plans := l.plans(l.tracked.Boxes, archived...); len(plans) > 0 {
			phases = append(phases, plan.Phase{
				Number: l.name + "-completed", Path: plans[0].Dir, Plans: plans,
				State: plan.Archived, Reason: "it lies in an archive", Cause: plan.Place{Path: plans[0].Dir},
			})
		}
	}
	return phases
}
