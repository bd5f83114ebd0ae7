// Package checkbox reads and ticks the boxes of a list, and tells which box is which
// in two versions of it.
package checkbox

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A Box is a task in a list, such as "- [ ] T012 [P] Title". Whether it is ticked is kept in the
// List.
type Box struct {
	// ID is the id written in the box, or else an id made from the title. If an earlier box has the
	// same id, a number is added, as in T012-2. Stem is the ID without that number.
	ID, Stem string
	OwnID    bool
	// Alias is a second id that names the task, such as 1-2 for BMAD's 1-2-sign-out.
	Alias string
	Title string
	// Words is the box's whole text after its id and labels such as [P]; Title is a shortened form. Details are
	// the indented lines below the box.
	Words   string
	Details []string
	// Section is the task's whole text, if the task is not a Markdown list item: a heading with its
	// section, or a story's JSON.
	Section string
	// Headings are the headings that the box stands under, outermost first, one on a line.
	Headings string
	// within says where the box stands: its headings and its parent's title. Numbers such as "Phase 5:" are left
	// out, so that renumbering does not change it.
	within string
	// Line counts from 0. Offset is the position of the box's mark in the file's text.
	Line, Offset int
	// File is the path of the task's own file, in a tracker that has one file for each task.
	File string
	// Parent is the index of the box that this box is a part of, or None.
	Parent int

	// An optional box counts only once it is ticked.
	Optional bool
	// An archived box is ticked, and no longer counts in the total.
	Archived bool
	// WithParent is set for a subtask that counts as ticked once its parent is ticked.
	WithParent bool
	// Groups is set for a parent box that only groups its child boxes, and has no work of its own.
	Groups bool
	// Person says why the task needs a person, if it does.
	Person string
	// Needs are the indexes of the boxes that this box depends on.
	Needs []int
	// Rank is the priority: lower ranks are worked on first, and ties go by the order in the file. Boxes that are
	// adjacent in this order and share a non-zero Batch may be worked on in parallel.
	Rank, Batch int
}

// Ticked is the mark that gsd-state writes into a box.
const Ticked = 'x'

// Marks are the characters that may stand in a box. "-" and "~" mean under way or queued, so a box
// with either is open.
const Marks = " xX-~"

// Mark returns the character between a box's brackets: 'x' if isDone, and otherwise a space.
func Mark(isDone bool) byte {
	if isDone {
		return Ticked
	}
	return ' '
}

// IsTick reports whether a box with this mark is ticked.
func IsTick(mark byte) bool { return mark == Ticked || mark == 'X' }

// A List is the parsed boxes of one version of a file, and is immutable. Versions that differ only in which boxes
// are ticked share a Layout.
type List struct {
	*Layout
	marks []byte
}

// A Layout is everything in a list except which boxes are ticked.
type Layout struct {
	Boxes []Box
	// Name is the list's name, if the file itself gives one.
	Name string
	// Unknown has the lines, counted from 0, that look like boxes but are not counted, such as "- [?]
	// Title".
	Unknown []int
	// Headed is set if each task is a Markdown heading, and the boxes below it are that task's steps. TickedSteps
	// then counts the ticked steps.
	Headed      bool
	TickedSteps int
	// Doubt is the parser's warning about the file, or says why it cannot be read. An empty Message means no
	// doubt. The caller fills in the Path.
	Doubt plan.Doubt

	byID map[string]int
	// text is the file's text. It is kept only for a syntax in which each box's mark is the byte text[Offset].
	text []byte
}

// New returns a list of boxes, and makes their ids unique. IsDone says which boxes are ticked.
func New(boxes []Box, isDone func(i int) bool) *List {
	marks := make([]byte, len(boxes))
	for i := range boxes {
		marks[i] = Mark(isDone(i))
	}
	return &List{newLayout(boxes), marks}
}

func newLayout(boxes []Box) *Layout {
	byID, twins := make(map[string]int, len(boxes)), map[string]int{}
	for i := range boxes {
		b := &boxes[i]
		b.Stem, b.within = b.ID, cmp.Or(b.within, b.Headings)
		key := strings.ToLower(b.ID)
		for _, taken := byID[key]; taken; _, taken = byID[key] {
			stem := strings.ToLower(b.Stem)
			twins[stem]++
			b.ID = b.Stem + "-" + strconv.Itoa(twins[stem]+1)
			key = strings.ToLower(b.ID)
		}
		byID[key] = i
	}
	return &Layout{Boxes: boxes, byID: byID}
}

// Faulty returns an empty list whose doubt says why its file cannot be read. line is where the fault is, counted
// from 1, or 0 for the whole file.
func Faulty(line int, why string) *List {
	doubt := plan.UnreadDoubt("", why)
	doubt.Line = line
	return &List{Layout: &Layout{Doubt: doubt}}
}

// InText returns a list of boxes that were parsed from text. It reads each box's mark, such as 'x', from
// text[Offset].
func InText(boxes []Box, text []byte) *List {
	l := &List{newLayout(boxes), make([]byte, len(boxes))}
	l.text = text
	for i, b := range boxes {
		l.marks[i] = text[b.Offset]
	}
	return l
}

// Remarked returns the list for another version of the file without parsing it, if the two texts differ only
// between the brackets of boxes, which is the usual case. Otherwise it returns nil.
func (l *List) Remarked(text []byte) *List {
	if l == nil || l.text == nil || len(text) != len(l.text) {
		return nil
	}
	marks, from := make([]byte, len(l.Boxes)), 0
	for i := range l.Boxes {
		at := l.Boxes[i].Offset
		marks[i] = text[at]
		if !bytes.Equal(text[from:at], l.text[from:at]) || strings.IndexByte(Marks, marks[i]) < 0 {
			return nil
		}
		from = at + 1
	}
	if !bytes.Equal(text[from:], l.text[from:]) {
		return nil
	}
	return &List{l.Layout, marks}
}

// Index returns the position in Boxes of the box with this id, ignoring letter case.
func (l *Layout) Index(id string) (int, bool) {
	i, found := l.byID[strings.ToLower(id)]
	return i, found
}

// IsDone reports whether a box is ticked.
func (l *List) IsDone(i int) bool { return IsTick(l.marks[i]) }

// Counts reports whether a box counts in the list's total. An optional box counts only once it is
// ticked.
func (l *List) Counts(i int) bool { return l.IsDone(i) || !l.Boxes[i].Optional }

// IsOpen reports whether a box is work that is left: not ticked, and not optional.
func (l *List) IsOpen(i int) bool { return !l.IsDone(i) && !l.Boxes[i].Optional }

// Count returns how many boxes are ticked, and how many count in the total.
func (l *List) Count() (done, total int) {
	for i := range l.Boxes {
		if l.Boxes[i].Archived {
			continue
		}
		if l.IsDone(i) {
			done++
		}
		if l.Counts(i) {
			total++
		}
	}
	return done, total
}

// WithTicks returns a copy of the list in which some more boxes are ticked.
func (l *List) WithTicks(boxes []int) *List {
	if len(boxes) == 0 {
		return l
	}
	marks := slices.Clone(l.marks)
	for _, i := range boxes {
		marks[i] = Ticked
	}
	for i := range l.Boxes {
		if b := &l.Boxes[i]; b.WithParent && !b.Optional && IsTick(marks[b.Parent]) {
			marks[i] = Ticked
		}
	}
	return &List{l.Layout, marks}
}

// Where returns the indexes of the boxes for which wanted returns true.
func (l *List) Where(wanted func(i int) bool) (indexes []int) {
	for i := range l.Boxes {
		if wanted(i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
