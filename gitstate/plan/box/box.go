// Package box reads and ticks the boxes of a list, and tells which box is which
// in two versions of it.
package box

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A Box is a task in a list, such as "- [ ] T012 [P] Title". Its mark is kept by
// the List.
type Box struct {
	// ID is the id written in the box, or else one made from its title. If an earlier box
	// has the same, a number is added. Stem is the ID without that number.
	ID, Stem string
	OwnID    bool
	// Alias is another way to write its id.
	Alias string
	Title string
	// Words are all that follows its id and labels, and Details the lines below it.
	Words   string
	Details []string
	// Section is all that is written of a task that is a heading.
	Section string
	// Headings are those above it, outermost first, one on a line.
	Headings string
	// within is its headings and its parent's title, without the numbers that people change.
	within string
	// Line counts from 0, and Offset is that of the mark in the text.
	Line, Offset int
	// File is the path of its own file, if it has one.
	File string
	// Parent is the index of the box that it is a part of, or -1.
	Parent int

	// An optional box counts only once it is ticked.
	Optional bool
	// An archived box is ticked, and no longer counts in the total.
	Archived bool
	// WithParent is set if it counts as ticked once its parent is.
	WithParent bool
	// Groups is set for a parent that has no work but its children's.
	Groups bool
	// Person says why the task needs a person, if it does.
	Person string
	// Needs are the indexes of the boxes that must be ticked before it.
	Needs []int
	// Boxes are done by Rank, and then as they are written. Neighbours in that
	// order may be done side by side if they have the same Batch, other than 0.
	Rank, Batch int
}

// The marks that gsd-state writes.
const (
	Open   = ' '
	Ticked = 'x'
)

// IsTick reports whether a box with this mark is ticked.
func IsTick(mark byte) bool { return mark == Ticked || mark == 'X' }

// A List is one version of a file of boxes. It never changes, and versions that
// differ only in their marks share a Layout.
type List struct {
	*Layout
	marks []byte
}

// A Layout is all of a list but its marks.
type Layout struct {
	Boxes []Box
	// Name is what the file calls the list, if it does.
	Name string
	// Unknown has the lines, from 0, that look like boxes and are none.
	Unknown []int
	// Fault says why the file cannot be read, and FaultLine where, from 1.
	Fault     string
	FaultLine int
	// Headed is set if each task is a heading with boxes as its steps. TickedSteps then
	// counts the ticked steps.
	Headed      bool
	TickedSteps int
	// Doubt is a warning from the list's parser, if it has one.
	Doubt Doubt

	byID map[string]int
	// text has the marks at the boxes' offsets, and known those that may stand there.
	text  []byte
	known string
}

// A Doubt is a plan.Doubt at a line of a list, from 1. The zero Doubt is none.
type Doubt struct {
	Line      int
	Message   string
	HidesWork bool
}

// New returns a list of boxes, each with its mark, and makes their ids unique.
func New(boxes []Box, marks []byte) *List {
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
	return &List{&Layout{Boxes: boxes, byID: byID}, marks}
}

// Faulty returns the list of a file that cannot be read. Line 0 is all of it.
func Faulty(line int, why string) *List {
	return &List{Layout: &Layout{Fault: why, FaultLine: line}}
}

// InText is New for boxes whose marks, each one of known, are in a text.
func InText(boxes []Box, text []byte, known string) *List {
	marks := make([]byte, len(boxes))
	for i, b := range boxes {
		marks[i] = text[b.Offset]
	}
	l := New(boxes, marks)
	l.text, l.known = text, known
	return l
}

// Remarked returns the list that a text holds, if that differs from this one's
// only in its marks, or else nil. Most versions do, and need not be parsed.
func (l *List) Remarked(text []byte) *List {
	if l == nil || l.text == nil || len(text) != len(l.text) {
		return nil
	}
	marks, from := make([]byte, len(l.Boxes)), 0
	for i := range l.Boxes {
		at := l.Boxes[i].Offset
		marks[i] = text[at]
		if !bytes.Equal(text[from:at], l.text[from:at]) || strings.IndexByte(l.known, marks[i]) < 0 {
			return nil
		}
		from = at + 1
	}
	if !bytes.Equal(text[from:], l.text[from:]) {
		return nil
	}
	return &List{l.Layout, marks}
}

// Index returns the box that has an id, in any letter case.
func (l *Layout) Index(id string) (int, bool) {
	i, found := l.byID[strings.ToLower(id)]
	return i, found
}

// IsDone reports whether a box is ticked.
func (l *List) IsDone(i int) bool { return IsTick(l.marks[i]) }

// Counts reports whether a box is part of the total.
func (l *List) Counts(i int) bool { return l.IsDone(i) || !l.Boxes[i].Optional }

// IsOpen reports whether a box is work that is left.
func (l *List) IsOpen(i int) bool { return !l.IsDone(i) && !l.Boxes[i].Optional }

// Count returns how many boxes are ticked, of how many that count.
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

// WithTicks returns the list as it is once some boxes are ticked.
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
