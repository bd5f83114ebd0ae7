package statefile

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/statefile/merge"
	"github.com/gsd-state/gsd-state/markdown"
)

// Align prepares three versions of STATE.md for git's merge by lines. It gives all three the same text wherever
// gsd-state or GSD writes, so that those lines cannot conflict. The history table gets the rows of both sides. Any
// other value comes from the side that changed it; if both did, from the side with the later session, or else from
// ours. If a version has errors, all three come back unchanged.
func Align(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	files := [3]*File{Parse(base), Parse(ours), Parse(theirs)}
	for i, f := range files {
		if len(f.Errors()) > 0 && (i > 0 || len(base) > 0) {
			return base, ours, theirs
		}
	}
	// First give all versions the same sections, in case both sides began to use gsd-state, or one deleted a pair
	// of markers.
	if files[1].Adopted() || files[2].Adopted() {
		withPosition := files[1].fields[progressField].found && files[2].fields[progressField].found
		for i, f := range files {
			if len(f.src) > 0 {
				files[i] = f.laidOut(withPosition)
			}
		}
	}
	// If a side added or removed the prettier-ignore comments, put them in all versions, so that they do not
	// conflict with text added beside them.
	if files[1].hasIgnoreComments() != files[0].hasIgnoreComments() || files[2].hasIgnoreComments() != files[0].hasIgnoreComments() {
		for i, f := range files {
			files[i] = Parse(f.withIgnoreComments())
		}
	}
	var values [3]map[string]toolValue
	for i, f := range files {
		values[i] = f.toolValues()
	}
	choice := newChoice(values[0], values[1], values[2])
	rows := history.MergeTables(files[0].Rows(), files[1].Rows(), files[2].Rows())

	var aligned [3][]byte
	for i, f := range files {
		edit := f.doc.Edit()
		for name, s := range values[i] {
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

// AlignProse prepares three versions of STATE.md for git's merge if people's text still conflicts after Align.
// Changes that only lie side by side, such as two new items at the end of one list, are copied into all three
// versions, so that git sees no conflict. If the input or the result has errors, the input is returned.
func AlignProse(base, ours, theirs []byte) (alignedBase, alignedOurs, alignedTheirs []byte) {
	alignedBase, alignedOurs, alignedTheirs = merge.Notes(base, ours, theirs)
	for _, version := range [][]byte{ours, theirs, alignedOurs, alignedTheirs} {
		if len(Parse(version).Errors()) > 0 {
			return base, ours, theirs
		}
	}
	return alignedBase, alignedOurs, alignedTheirs
}

// A toolValue is the lines of one value in STATE.md that gsd-state writes, or that GSD writes anew at every
// session, such as "Stopped at: …".
type toolValue struct {
	from, to int
	lines    []string
	role     role
	// repeated is set if a section states the value more than once. The other fields are then zero.
	repeated bool
}

func (f *File) toolValue(from, to int, role role) toolValue {
	return toolValue{from: from, to: to, lines: f.doc.Text(from, to), role: role}
}

func (s toolValue) same(other toolValue) bool { return slices.Equal(s.lines, other.lines) }

// toolValues returns the values in the file that gsd-state or GSD writes, by name, except for the history table.
func (f *File) toolValues() map[string]toolValue {
	values := map[string]toolValue{}
	if f.hasNext() {
		values[markdown.Marker{Name: nextRegion}.String()] = f.toolValue(f.next.Start+1, f.next.End, derived)
	}
	for name := range fieldCount {
		role := derived
		if name == statusField || name == activityField {
			role = sessionNote
		}
		if field := f.fields[name]; field.found {
			values[name.String()] = f.toolValue(field.line, field.line+1, role)
		}
	}
	for _, key := range f.doc.Keys() {
		// Skip a computed value that spans several lines. Keys nested under "progress" are merged one by one.
		if role, known := roleOfKey(key.Name); known && (role != derived || !key.Continued) {
			values[key.Name] = f.toolValue(key.Line, f.endOfValue(key.Line), role)
		}
	}
	f.addNotes(values)
	return values
}

// A choice decides, in a merge of STATE.md, which side supplies each value that gsd-state or GSD writes.
type choice struct {
	base, earlier, later map[string]toolValue
	// bothStopped is set if both sides recorded where a session stopped. Status, "Stopped at" and the like then
	// all come from the later session, since a mix would describe neither.
	bothStopped bool
}

func newChoice(base, ours, theirs map[string]toolValue) choice {
	c := choice{base: base, earlier: theirs, later: ours}
	if latest(theirs, base).After(latest(ours, base)) {
		c.earlier, c.later = ours, theirs
	}
	c.bothStopped = recordsSession(ours, base) && recordsSession(theirs, base)
	return c
}

// lines returns the lines that all three versions should have for the named value. If chosen is false, the value
// is left for git to merge.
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
		return nil, true // drop a line such as "Paused at" that only the earlier session has
	case inEarlier && (len(later.lines) == 0 || later.same(base)):
		return earlier.lines, true
	}
	return later.lines, inLater
}
