package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A list is one file of boxes. A project may have a thousand, so it keeps only
// its counts, and is read again when its boxes are needed.
type list struct {
	name Number
	// file is from the top of the repository, and path from the planning directory.
	file, path string
	entry      fs.DirEntry
	owner      *taskLists

	done, total int
	// passedOver counts the lines that only look like boxes, from firstPassedOver.
	passedOver, firstPassedOver int
	unreadable                  string
	// marks stand over those of the file, by id.
	marks map[string]byte
}

func (l *list) isOpen() bool { return l.done < l.total }

// A listKey names a list's content: by its object id, or else by where it is.
type listKey struct {
	id    string
	owner *taskLists
	file  string
}

// read keeps the last few lists, since a command mostly asks about one, in a
// commit and in its parent.
func (l *list) read() listText {
	const kept = 4
	cache, key := l.owner.cache, listKey{id: contentID(l.entry)}
	if key.id == "" || isLinkInGit(l.entry) {
		key = listKey{owner: l.owner, file: l.file}
	}
	text, known := cache.lists[key]
	if known {
		return text
	}
	content, err := readEntry(l.owner.root, l.file, l.entry)
	text = parseList(content)
	if why := whyUnreadable(err); why != "" {
		text.unreadable = why
	} else if err != nil {
		l.owner.err = err
		return text
	}
	if len(cache.lists) == 0 || len(cache.lists) == kept {
		cache.lists = map[listKey]listText{}
	}
	cache.lists[key] = text
	return text
}

func (l *list) text() listText {
	text := l.read()
	if len(l.marks) > 0 {
		text.boxes = slices.Clone(text.boxes)
		for i, b := range text.boxes {
			text.boxes[i].mark = cmp.Or(l.marks[b.id], b.mark)
		}
	}
	return text
}

func countBoxes(boxes []box) (done, total int) {
	for _, b := range boxes {
		if b.isDone() {
			done++
		}
		if b.counts() {
			total++
		}
	}
	return done, total
}

// count fills in the counts, from the cache if it has them.
func (l *list) count() error {
	const layout = "%d %d %d %d %q"
	key := keyFor(l.entry, "boxes")
	if isLinkInGit(l.entry) {
		key = ""
	}
	counts, err := l.owner.cache.Memo(key, func() (string, error) {
		text := l.text()
		done, total := countBoxes(text.boxes)
		return fmt.Sprintf(layout, done, total, len(text.passedOver), append(text.passedOver, 0)[0], text.unreadable), l.owner.err
	})
	if err == nil {
		_, err = fmt.Sscanf(counts, layout, &l.done, &l.total, &l.passedOver, &l.firstPassedOver, &l.unreadable)
	}
	return err
}

// marked returns the list with other marks in some boxes.
func (l *list) marked(marks map[string]byte) *list {
	copied := *l
	copied.marks = marks
	for id, mark := range l.marks {
		marks[id] = cmp.Or(marks[id], mark)
	}
	copied.done, copied.total = countBoxes(copied.text().boxes)
	return &copied
}

func (l *list) phase() *Phase { return &Phase{Number: l.name, Path: l.path, list: l} }

func (l *list) idOf(b box) ID { return ID{Phase: l.name, text: string(l.name) + "/" + b.id} }

func (l *list) plan(b box) Plan {
	dir, file := path.Split(l.path)
	return Plan{
		ID: l.idOf(b), Dir: dir[:max(len(dir)-1, 0)], File: file,
		Line: b.line + 1, Title: strings.Clone(b.title), Wave: 1, Complete: b.isDone(), inList: true,
	}
}

func (l *list) plans() []Plan {
	plans := make([]Plan, 0, l.total)
	for _, b := range l.text().boxes {
		if b.counts() {
			plans = append(plans, l.plan(b))
		}
	}
	return plans
}

// find returns the box with an id, or else the one whose title that is.
func (l *list) find(id string) (box, bool) {
	boxes := l.text().boxes
	i := slices.IndexFunc(boxes, func(b box) bool { return strings.EqualFold(b.id, id) })
	if i < 0 {
		i = slices.IndexFunc(boxes, func(b box) bool { return strings.EqualFold(b.title, id) })
	}
	if i < 0 {
		return box{}, false
	}
	return boxes[i], true
}

func (l *list) doubt() (Doubt, bool) {
	doubt := Doubt{Place: Place{l.path, 1}, unplaced: true}
	switch {
	case l.unreadable != "":
		return unreadDoubt(l.path, l.unreadable), true
	case l.passedOver > 0:
		doubt.Line, doubt.Message = l.firstPassedOver+1, "this is not counted as a box"
		if l.passedOver > 1 {
			doubt.Message = fmt.Sprintf("this line and %d more are not counted as boxes", l.passedOver-1)
		}
		doubt.Message += "; write `- [ ] Title` or `- [x] Title`"
	case l.total == 0:
		doubt.Message = "the list has no box that counts; write each task as `- [ ] Title`"
	}
	return doubt, doubt.Message != ""
}
