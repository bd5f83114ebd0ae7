package statefile

import (
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/markdown"
)

// Align prepares three versions for a merge by lines: all come back with the
// same text wherever we own it, so that only prose can conflict. The rows are
// the union; any other value is theirs if only they changed it, else ours.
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
	var slots [3]map[string]slot
	for i, f := range files {
		slots[i] = f.slots()
	}
	rows := history.MergeTables(files[0].Rows(), files[1].Rows(), files[2].Rows())

	var aligned [3][]byte
	for i, f := range files {
		edit := f.doc.Edit()
		for name, s := range slots[i] {
			winner, found := slots[1][name]
			if other, ok := slots[2][name]; ok && (!found || len(winner.lines) == 0 || slices.Equal(winner.lines, slots[0][name].lines)) {
				winner, found = other, true
			}
			if found {
				edit.Replace(s.from, s.to, winner.lines...)
			}
		}
		if f.Has(HistoryRegion) {
			edit.Replace(f.history.Start+1, f.history.End, f.historyLines(rows)...)
		}
		aligned[i] = edit.Bytes()
	}
	return aligned[0], aligned[1], aligned[2]
}

// A slot is lines that we own.
type slot struct {
	from, to int
	lines    []string
}

// slots returns the owned lines by name, but for the table.
func (f *File) slots() map[string]slot {
	slots := map[string]slot{}
	add := func(name string, from, to int) { slots[name] = slot{from, to, f.doc.Text(from, to)} }
	if f.Has(NextRegion) {
		add(markdown.Marker{Name: NextRegion}.String(), f.next.Start+1, f.next.End)
	}
	for name, field := range f.fields {
		if field.found {
			add(fieldName(name).String(), field.line, field.line+1)
		}
	}
	for _, key := range f.doc.Keys() {
		if ownsKey(key.Name) && !key.Continued {
			add(key.Name, key.Line, key.Line+1)
		}
	}
	return slots
}
