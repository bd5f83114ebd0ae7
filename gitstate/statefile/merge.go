package statefile

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/statefile/merge"
	"github.com/gsd-state/gsd-state/markdown"
)

// Align prepares three versions of STATE.md for git's merge by lines, so that what gsd-state and
// GSD write cannot conflict: all three come back with the same text there. The history table gets
// the rows of both sides. Any other value is taken from the side that changed it. If both did, it
// is taken from the side with the later session, or else from ours. If a version has errors, all
// three come back unchanged.
func Align(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	files := [3]*File{Parse(base), Parse(ours), Parse(theirs)}
	for i, f := range files {
		if len(f.Errors()) > 0 && (i > 0 || len(base) > 0) {
			return base, ours, theirs
		}
	}
	// Give all versions the same sections first, in case both sides have adopted the file or one
	// has dropped a region.
	if files[1].Adopted() || files[2].Adopted() {
		withPosition := files[1].fields[progressField].found && files[2].fields[progressField].found
		for i, f := range files {
			if len(f.src) > 0 {
				files[i] = f.laidOut(withPosition)
			}
		}
	}
	// If a side gained the comments for prettier, give them to all versions, so that they do not
	// conflict with text added beside them.
	if files[1].hasIgnoreComments() != files[0].hasIgnoreComments() || files[2].hasIgnoreComments() != files[0].hasIgnoreComments() {
		for i, f := range files {
			files[i] = Parse(f.withIgnoreComments())
		}
	}
	var slots [3]map[string]slot
	for i, f := range files {
		slots[i] = f.slots()
	}
	choice := newChoice(slots[0], slots[1], slots[2])
	rows := history.MergeTables(files[0].Rows(), files[1].Rows(), files[2].Rows())

	var aligned [3][]byte
	for i, f := range files {
		edit := f.doc.Edit()
		for name, s := range slots[i] {
			if lines, chosen := choice.lines(name); chosen {
				edit.Replace(s.from, s.to, lines...)
			}
		}
		if f.hasHistory() {
			edit.Replace(f.history.Start+1, f.history.End, f.historyLines(rows)...)
		}
		aligned[i] = edit.Bytes()
	}
	return aligned[0], aligned[1], aligned[2]
}

// AlignProse is for after Align, if people's text still conflicts. It settles changes that lie
// next to each other, such as two new items at the end of one list. It returns the versions
// unchanged if they or the result have errors.
func AlignProse(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	alignedBase, alignedOurs, alignedTheirs = merge.Notes(base, ours, theirs)
	for _, version := range [][]byte{ours, theirs, alignedOurs, alignedTheirs} {
		if len(Parse(version).Errors()) > 0 {
			return base, ours, theirs
		}
	}
	return alignedBase, alignedOurs, alignedTheirs
}

// A slot is the lines of one value that gsd-state writes, or that GSD writes anew at every
// session, such as "Stopped at: …".
type slot struct {
	from, to int
	lines    []string
	role     role
	// repeated is set, and no other field is, if the file has several slots with this name.
	repeated bool
}

func (f *File) slot(from, to int, role role) slot {
	return slot{from: from, to: to, lines: f.doc.Text(from, to), role: role}
}

func (s slot) same(other slot) bool { return slices.Equal(s.lines, other.lines) }

// slots returns the file's slots by name. The history table is not among them.
func (f *File) slots() map[string]slot {
	slots := map[string]slot{}
	if f.hasNext() {
		slots[markdown.Marker{Name: nextRegion}.String()] = f.slot(f.next.Start+1, f.next.End, derived)
	}
	for name := range fieldCount {
		role := derived
		if name == statusField || name == activityField {
			role = sessionNote
		}
		if field := f.fields[name]; field.found {
			slots[name.String()] = f.slot(field.line, field.line+1, role)
		}
	}
	for _, key := range f.doc.Keys() {
		// The keys below "progress" are slots of their own.
		if role, known := roleOfKey(key.Name); known && (role != derived || !key.Continued) {
			slots[key.Name] = f.slot(key.Line, f.endOfValue(key.Line), role)
		}
	}
	f.addNotes(slots)
	return slots
}

// A choice picks between the two sides' values of each slot.
type choice struct {
	base, earlier, later map[string]slot
	// bothStopped is set if both sides recorded where a session stopped. A mix of their notes
	// would describe neither session, so all notes are then taken from the later side.
	bothStopped bool
}

func newChoice(base, ours, theirs map[string]slot) choice {
	c := choice{base: base, earlier: theirs, later: ours}
	if latest(theirs, base).After(latest(ours, base)) {
		c.earlier, c.later = ours, theirs
	}
	c.bothStopped = recordsSession(ours, base) && recordsSession(theirs, base)
	return c
}

// lines returns what a slot should hold in all versions. If chosen is false, the slot is left for
// git to merge.
func (c choice) lines(name string) (lines []string, chosen bool) {
	base := c.base[name]
	earlier, inEarlier := c.earlier[name]
	later, inLater := c.later[name]
	switch {
	case base.repeated || earlier.repeated || later.repeated:
		return nil, false
	case c.bothStopped && later.role != derived:
		return later.lines, true
	case c.bothStopped && !inLater && earlier.role == sessionStop && (len(base.lines) > 0 || strings.Contains(name, "paused")):
		return nil, true // the later session has moved on from there
	case inEarlier && (len(later.lines) == 0 || later.same(base)):
		return earlier.lines, true
	}
	return later.lines, inLater
}
