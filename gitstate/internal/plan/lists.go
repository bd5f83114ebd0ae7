package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// taskLists is the Format of Spec Kit, OpenSpec, Kiro and any other files of
// boxes. Each file is a phase, and each box a plan.
type taskLists struct {
	places *Lists
	root   fs.FS
	// up leads from the planning directory to the top of the repository.
	up string
	// roadmap is the one that the settings pass over, if any.
	roadmap string
	cache   *Cache
	// err is the first failure to read a list again.
	err error
}

// loadLists returns nil if the repository shows no sign of task lists.
func loadLists(source Source, cache *Cache, roadmap string) (*Tree, error) {
	f := &taskLists{places: source.Lists, root: source.Root, up: upFrom(source.Dir), roadmap: roadmap, cache: cache}
	var found []*list
	namesakes := map[string]int{}
	err := f.places.live.diff(nil, f.root, func(file string, _, entry fs.DirEntry) {
		if l, archived := f.listAt(file, entry); !archived && !isOwnFile(file) {
			found = append(found, l)
			namesakes[strings.ToLower(string(l.name))]++
		}
	})
	if err != nil || len(found) == 0 && !f.places.named && f.toolInUse() == nil && !f.hasArchive() {
		return nil, err
	}
	t := &Tree{Checklist: true, Lists: f.places, format: f, source: source, phases: make(map[Number]*Phase, len(found))}
	for _, l := range found {
		if namesakes[strings.ToLower(string(l.name))] > 1 {
			l.name = asName(l.file)
		}
		if err := l.count(); err != nil {
			return nil, fmt.Errorf("%s: %w", l.file, err)
		}
		t.phases[l.name] = l.phase()
	}
	return t, nil
}

func upFrom(dir string) string {
	if dir == "." {
		return ""
	}
	return strings.Repeat("../", strings.Count(dir, "/")+1)
}

func (f *taskLists) listAt(file string, entry fs.DirEntry) (l *list, archived bool) {
	archived = f.places.archived.Match(file)
	return &list{name: nameOfList(file, archived), file: file, path: f.up + file, entry: entry, owner: f}, archived
}

func (f *taskLists) hasArchive() bool { return f.places.archived.Differ(nil, f.root) }

func (f *taskLists) toolInUse() *tool {
	for i := range tools {
		if exists(f.root, tools[i].home) {
			return &tools[i]
		}
	}
	return nil
}

func (f *taskLists) locate(t *Tree, from Bearing) Progress {
	var p Progress
	var open []*list
	for _, n := range t.numbers() {
		phase, l := *t.phases[n], t.phases[n].list
		phase.State, phase.Cause = Complete, Place{Path: l.path}
		phase.Reason = fmt.Sprintf("%d of its %d boxes are ticked", l.done, l.total)
		if l.isOpen() {
			phase.State, open = Open, append(open, l)
		} else if l.total == 0 {
			phase.State, phase.Reason = Unplanned, "it has no box"
		}
		if doubt, ok := l.doubt(); ok {
			p.Doubts = append(p.Doubts, doubt)
		}
		p.Phases = append(p.Phases, phase)
	}
	if f.roadmap != "" {
		p.Doubts = append(p.Doubts, Doubt{Place: Place{Path: f.roadmap}, Message: "it is not read, since the settings name task lists; delete it, or `tasks` in .gsd-state.yml"})
	}
	if len(open) == 0 {
		return f.conclude(p)
	}
	current := latestOf(open, from)
	p.Current = p.Phases[slices.IndexFunc(p.Phases, func(phase Phase) bool { return phase.list == current })]
	p.Next = current.steps(nil)[0]
	if len(open) > 1 {
		p.Next.Reason = strings.TrimSuffix(p.Next.Reason, ".") + fmt.Sprintf(", which of the %d open lists was changed last.", len(open))
	}
	return p
}

// latestOf returns the open list that was changed last. STATE.md remembers it,
// so that a shallow clone knows too.
func latestOf(open []*list, from Bearing) *list {
	for _, n := range []Number{from.Anchor, from.Stated} {
		if i := slices.IndexFunc(open, func(l *list) bool { return l.name == n }); i >= 0 {
			return open[i]
		}
	}
	if len(open) > 1 && from.LastChanged != nil {
		files := make([]string, len(open))
		for i, l := range open {
			files[i] = l.file
		}
		changed := from.LastChanged(files)
		if latest := slices.DeleteFunc(slices.Clone(open), func(l *list) bool { return !slices.Contains(changed, l.file) }); len(latest) > 0 {
			open = latest
		}
	}
	return likeliest(open)
}

// likeliest chooses among lists that one commit changed: the first that has
// been started, else the first.
func likeliest(open []*list) *list {
	return open[max(slices.IndexFunc(open, func(l *list) bool { return l.done > 0 }), 0)]
}

// conclude sets what comes next when no box is open.
func (f *taskLists) conclude(p Progress) Progress {
	if len(p.Phases) > 0 {
		p.Current = p.Phases[len(p.Phases)-1]
	}
	if next, ok := workMayBeLeft(p.Doubts); ok {
		p.Next = next
		return p
	}
	switch {
	case len(p.Phases) > 0:
		p.Next = Next{Action: Done, Reason: "Every box is ticked."}
	case f.hasArchive():
		p.Next = Next{Action: Done, Reason: "Every list is archived."}
	default:
		p.Next = Next{Action: Write, Reason: "There is no task list yet."}
	}
	p.Doubts = append(p.Doubts, f.specsWithoutList(p.Phases)...)
	return p
}

// specsWithoutList finds the work that is described, and has no tasks yet.
func (f *taskLists) specsWithoutList(phases []Phase) (doubts []Doubt) {
	listed := map[string]bool{}
	for _, phase := range phases {
		listed[path.Dir(phase.list.file)] = true
	}
	var specs Globs
	for _, t := range tools {
		for _, glob := range t.globs {
			specs = append(specs, path.Join(path.Dir(glob), t.spec))
		}
	}
	f.err = cmp.Or(f.err, specs.diff(nil, f.root, func(file string, _, _ fs.DirEntry) {
		if !listed[path.Dir(file)] {
			doubts = append(doubts, Doubt{Place: Place{Path: f.up + file}, Message: "it has no tasks.md beside it, so its work is not counted"})
		}
	}))
	return doubts
}

// resolve takes LIST/ID, or an id alone for a box of any open list. A title may
// stand for the id, and other words may follow it.
func (f *taskLists) resolve(t *Tree, task string) []Plan {
	if found, known := t.resolved[task]; known {
		return found
	}
	found := f.search(t, task)
	if word, _, more := strings.Cut(task, " "); more && len(found) == 0 && strings.ContainsAny(word, "/0123456789") {
		found = f.search(t, word)
	}
	if t.resolved == nil {
		t.resolved = map[string][]Plan{}
	}
	t.resolved[task] = found
	return found
}

func (*taskLists) search(t *Tree, task string) (found []Plan) {
	var open, finished []*list
	for _, n := range t.numbers() {
		l := t.phases[n].list
		for _, name := range []string{string(l.name), l.file} {
			if len(task) > len(name) && strings.EqualFold(task[:len(name)+1], name+"/") {
				if b, ok := l.find(task[len(name)+1:]); ok {
					return []Plan{l.plan(b)}
				}
				return nil
			}
		}
		if l.isOpen() {
			open = append(open, l)
		} else {
			finished = append(finished, l)
		}
	}
	if len(open) == 0 {
		open = finished
	}
	for _, l := range open {
		if b, ok := l.find(task); ok {
			found = append(found, l.plan(b))
		}
	}
	return found
}

func (*taskLists) tick(content []byte, ids map[ID]bool) []byte {
	wanted := map[string]bool{}
	for id := range ids {
		wanted[id.local()] = true
	}
	return withMarks(content, parseList(content).boxes, func(_ int, b box) byte {
		if wanted[b.id] && !b.isDone() {
			return 'x'
		}
		return b.mark
	})
}

// withMarks returns a list's content with other marks in its boxes.
func withMarks(content []byte, boxes []box, markOf func(i int, b box) byte) []byte {
	changes := map[int]func(string) string{}
	for i, b := range boxes {
		if mark := markOf(i, b); mark != b.mark {
			changes[b.line] = func(line string) string { return withMark(line, mark) }
		}
	}
	return changeLines(content, changes)
}

// completeIn reads only the open lists. What cannot be read completes nothing.
func (*taskLists) completeIn(t *Tree, other Source) (complete []Plan) {
	for _, n := range t.numbers() {
		l := t.phases[n].list
		if !l.isOpen() || other.Root == nil {
			continue
		}
		content, _ := fs.ReadFile(other.Root, l.file)
		var d boxDiff
		d.add(l.text().boxes, parseList(content).boxes, l)
		complete = append(complete, d.finish().Completed...)
	}
	return complete
}
