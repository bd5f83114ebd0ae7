package statefile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// Mend repairs a damaged STATE.md, deleting no prose, and returns it with its history rows. A repair may remove
// gsd-state's markers and the text between them, for Update to write anew. A blank file stays blank.
func Mend(src []byte) (mended *File, rows []history.Row) {
	f := Parse(keepBothSides(asUTF8(src)))
	if len(f.Errors()) == 0 {
		return f, f.Rows()
	}
	for _, step := range []func(*File, *markdown.Edit){(*File).unstack, (*File).dropRepeatedVersion} {
		for next := f.edited(step); next != f; next = f.edited(step) {
			f = next
		}
	}
	edit := f.doc.Edit()
	rows = f.removeRegions(edit)
	return Parse(edit.Bytes()).edited((*File).balanceMarkers), rows
}

// MendArchive takes the errors out of an archive. A malformed row becomes a quotation, a repeated
// row is dropped, and a row whose number is taken gets a new number.
func MendArchive(src []byte) []byte {
	doc := markdown.Parse(keepBothSides(asUTF8(src)))
	edit, inTable := doc.Edit(), inHistoryTables(doc)
	numbered := map[int]history.Row{}
	highest := 0
	var clashing []int
	for i, line := range doc.Lines {
		row, err := history.ParseRow(line.Text)
		switch other, taken := numbered[row.N]; {
		case !inTable(i), history.IsHeader(line.Text):
		case err != nil:
			edit.Replace(i, i+1, quoted(line.Text))
		case !taken:
			numbered[row.N], highest = row, max(highest, row.N)
		case other.Same(row):
			edit.Replace(i, i+1)
		default:
			clashing = append(clashing, i)
		}
	}
	for _, i := range slices.Backward(clashing) {
		row, _ := history.ParseRow(doc.Lines[i].Text) // the loop above has parsed this row
		highest++
		row.N = highest
		edit.Replace(i, i+1, row.String())
	}
	return edit.Bytes()
}

// quoted turns a malformed row into a quotation, so that its text is kept and is no longer read
// as a row.
func quoted(line string) string { return "> " + strings.ReplaceAll(line, "|", "&#124;") }

// asUTF8 converts UTF-16 and drops NUL bytes. Any other file stays as it is.
func asUTF8(src []byte) []byte {
	if bytes.IndexByte(src, 0) < 0 {
		return src
	}
	return bytes.ReplaceAll(textfile.UTF8(src), []byte{0}, nil)
}

// keepBothSides resolves git's conflicts by keeping the text of both sides. It removes the
// conflict markers and the ancestor's text. Where both sides state a field, such as Status, only
// our side's line stays.
func keepBothSides(src []byte) []byte {
	const outside, ours, ancestor, theirs = 0, 1, 2, 3
	doc := markdown.Parse(src)
	edit := doc.Edit()
	side, stated := outside, map[string]bool{}
	for i, line := range doc.Lines {
		drop := true
		switch marks := func(mark byte) bool { return isConflictLine(line.Text, mark) }; {
		case marks('<') && canConflict(doc, i):
			side, stated = ours, map[string]bool{}
		case marks('>') && (side != outside || canConflict(doc, i)):
			side = outside
		case marks('|') && side == ours && hasSeparatorAfter(doc, i):
			side = ancestor
		case marks('=') && (side == ours || side == ancestor):
			side = theirs
		case side == ours:
			drop, stated[valueName(doc, i)] = false, true
		default:
			name := valueName(doc, i)
			drop = side == ancestor || side == theirs && name != "" && stated[name]
		}
		if drop {
			edit.Replace(i, i+1)
		}
	}
	return edit.Bytes()
}

// hasSeparatorAfter reports whether a conflict's "=======" follows a line.
func hasSeparatorAfter(doc *markdown.Doc, line int) bool {
	return slices.ContainsFunc(doc.Lines[line:], func(l markdown.Line) bool { return isConflictLine(l.Text, '=') })
}

// valueName names the field or frontmatter key that a line states, if any.
func valueName(doc *markdown.Doc, line int) string {
	if name, ok := anyFieldName(doc.Lines[line]); ok {
		return name.String()
	}
	if key, _, ok := strings.Cut(doc.Lines[line].Text, ":"); ok && line < doc.Body {
		return key
	}
	return nextLabel(doc.Lines[line])
}

// unstack removes a second frontmatter block, and moves to the first block the keys that only the
// second has.
func (f *File) unstack(edit *markdown.Edit) {
	start, end, ok := f.doc.YAMLBlock(f.doc.Body)
	if line, stacked := f.stackedFrontmatter(); !ok || !stacked || line != start {
		return
	}
	keys, keep := f.doc.Keys(), false
	for _, text := range f.doc.Text(start+1, end) {
		if name, _, keyed := strings.Cut(text, ":"); keyed && text[0] != ' ' && text[0] != '-' {
			keep = !slices.ContainsFunc(keys, func(key markdown.Key) bool { return strings.EqualFold(key.Name, name) })
		}
		if keep {
			edit.Insert(f.doc.Body-1, text)
		}
	}
	edit.Replace(f.doc.Body, end+1)
}

// dropRepeatedVersion removes a second gsd_state_version line.
func (f *File) dropRepeatedVersion(edit *markdown.Edit) {
	if line, stacked := f.stackedFrontmatter(); stacked {
		edit.Replace(line, line+1)
	}
}

// removeRegions takes out gsd-state's markers, and the lines next to them that gsd-state wrote.
// It returns the history rows among those lines.
func (f *File) removeRegions(edit *markdown.Edit) (rows []history.Row) {
	gone := make([]bool, len(f.doc.Lines))
	for _, marker := range f.markers {
		if marker.Name != nextRegion && marker.Name != historyRegion {
			continue
		}
		gone[marker.Line] = true
		for _, step := range []int{1, -1} {
			inward := marker.Start == (step > 0)
			for i := marker.Line + step; i >= 0 && i < len(gone) && !gone[i] && belongsTo(marker.Name, f.doc.Lines[i], inward); i += step {
				gone[i] = !f.doc.Lines[i].Blank() || inward && f.inRegion(i)
			}
		}
	}
	afterBlank := false // whether the last line that stays is blank
	for i, line := range f.doc.Lines {
		gone[i] = gone[i] || line.Blank() && afterBlank && gone[i-1]
		if !gone[i] {
			afterBlank = line.Blank()
		}
		if !isTableLine(line) || !gone[i] && !f.history.Holds(i) {
			if gone[i] {
				edit.Replace(i, i+1)
			}
			continue
		}
		switch row, err := history.ParseRow(line.Text); {
		case err == nil:
			rows = append(rows, row)
			edit.Replace(i, i+1)
		case history.IsHeader(line.Text):
			edit.Replace(i, i+1)
		default:
			edit.Replace(i, i+1, quoted(line.Text))
		}
	}
	return history.Distinct(rows)
}

// belongsTo reports whether a line near a NEXT or HISTORY marker looks like one that gsd-state writes between
// those markers. inward is set for a line below START or above END. On a marker's other side the test is stricter,
// since gsd-state's lines are there only if someone swapped START and END.
func belongsTo(region string, line markdown.Line, inward bool) bool {
	if line.Blank() {
		return true
	}
	if region == nextRegion {
		return nextLabel(line) != "" || strings.HasPrefix(line.Text, noteStart)
	}
	looksOurs := len(markdown.Cells(line.Text)) >= 4 && (inward || history.IsHeader(line.Text))
	return isTableLine(line) && (looksOurs || isHistoryRow(line.Text))
}

// balanceMarkers repairs other tools' START and END markers: it swaps a reversed pair, adds a missing END before
// the next marker or heading, and drops any other marker that is repeated or has no partner.
func (f *File) balanceMarkers(edit *markdown.Edit) {
	seen := map[string]bool{}
	for i := 0; i < len(f.markers); i++ {
		marker, following := f.markers[i], markdown.Marker{Line: len(f.doc.Lines)}
		if i+1 < len(f.markers) {
			following = f.markers[i+1]
		}
		paired := following.Name == marker.Name && following.Start != marker.Start
		switch {
		case seen[marker.Name], !marker.Start && !paired:
			edit.Replace(marker.Line, marker.Line+1)
			continue
		case !paired:
			end := following.Line
			if j := slices.IndexFunc(f.doc.Headings, func(h markdown.Heading) bool { return h.Line > marker.Line+1 }); j >= 0 {
				end = min(end, f.doc.Headings[j].Line)
			}
			edit.Insert(end, markdown.Marker{Name: marker.Name}.String())
		case !marker.Start:
			edit.Replace(marker.Line, marker.Line+1, following.String())
			edit.Replace(following.Line, following.Line+1, marker.String())
			fallthrough
		default:
			i++
		}
		seen[marker.Name] = true
	}
}
