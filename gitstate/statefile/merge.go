package statefile

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/statefile/merge"
	"github.com/gsd-state/gsd-state/markdown"
)

// Align prepares three versions for a merge by lines: all come back with the
// same text wherever we own it, and with the same notes on the last session.
// The rows are the union. Any other value is that of the side that changed it,
// or else of the side with the later notes, or else ours.
// Versions with errors come back as they are.
func Align(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	files := [3]*File{Parse(base), Parse(ours), Parse(theirs)}
	for i, f := range files {
		if len(f.Errors()) > 0 && (i > 0 || len(base) > 0) {
			return base, ours, theirs
		}
	}
	// Where both sides adopted the file, or one dropped a region, all get the
	// same sections first.
	if files[1].Adopted() || files[2].Adopted() {
		withPosition := files[1].fields[progressField].found && files[2].fields[progressField].found
		for i, f := range files {
			if len(f.src) > 0 {
				files[i] = f.laidOut(withPosition)
			}
		}
	}
	// If a side gained the comments for formatters, give them to all versions, so that
	// they do not conflict with text added beside them.
	if files[1].isIgnored() != files[0].isIgnored() || files[2].isIgnored() != files[0].isIgnored() {
		for i, f := range files {
			files[i] = Parse(f.ignored())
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
		if f.Has(HistoryRegion) {
			edit.Replace(f.history.Start+1, f.history.End, f.historyLines(rows)...)
		}
		aligned[i] = edit.Bytes()
	}
	return aligned[0], aligned[1], aligned[2]
}

// AlignProse settles what the sides added and changed next to each other, after
// Align. It leaves versions as they are if they or the result have errors.
func AlignProse(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	alignedBase, alignedOurs, alignedTheirs = merge.Notes(base, ours, theirs)
	for _, version := range [][]byte{ours, theirs, alignedOurs, alignedTheirs} {
		if len(Parse(version).Errors()) > 0 {
			return base, ours, theirs
		}
	}
	return alignedBase, alignedOurs, alignedTheirs
}

// A slot is lines that we own, or that GSD writes anew at every session.
type slot struct {
	from, to int
	lines    []string
	role     role
	// repeated is set, and nothing else, if several lines have its name.
	repeated bool
}

func (f *File) slot(from, to int, role role) slot {
	return slot{from: from, to: to, lines: f.doc.Text(from, to), role: role}
}

func (s slot) same(other slot) bool { return slices.Equal(s.lines, other.lines) }

// slots returns the slots by name, but for the table.
func (f *File) slots() map[string]slot {
	slots := map[string]slot{}
	if f.Has(NextRegion) {
		slots[markdown.Marker{Name: NextRegion}.String()] = f.slot(f.next.Start+1, f.next.End, derived)
	}
	for name := range fieldCount {
		role := derived
		if name == statusField || name == activityField {
			role = note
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
	// together is set if both sides recorded a session. A mix of their notes would
	// describe neither, so all notes are then taken from the later side.
	together bool
}

func newChoice(base, ours, theirs map[string]slot) choice {
	c := choice{base: base, earlier: theirs, later: ours}
	if latest(theirs, base).After(latest(ours, base)) {
		c.earlier, c.later = ours, theirs
	}
	c.together = recordsSession(ours, base) && recordsSession(theirs, base)
	return c
}

// lines returns what a slot should hold, unless it is to be merged as text.
func (c choice) lines(name string) (lines []string, chosen bool) {
	base := c.base[name]
	earlier, inEarlier := c.earlier[name]
	later, inLater := c.later[name]
	switch {
	case base.repeated || earlier.repeated || later.repeated:
		return nil, false
	case c.together && later.role != derived:
		return later.lines, true
	case c.together && !inLater && earlier.role == stop && (len(base.lines) > 0 || strings.Contains(name, "paused")):
		return nil, true // the later session has moved on from there
	case inEarlier && (len(later.lines) == 0 || later.same(base)):
		return earlier.lines, true
	}
	return later.lines, inLater
}
