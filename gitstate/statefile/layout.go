package statefile

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/markdown"
)

// laidOut returns the file with gsd-state's missing sections, fields and markers added, still empty. Current
// Position and its fields are added only if withPosition is set.
func (f *File) laidOut(withPosition bool) *File {
	if withPosition {
		f = f.unjoined().edited((*File).addPosition).edited((*File).addFields)
	}
	return f.edited((*File).addNext).edited((*File).addHistory)
}

func (f *File) addPosition(edit *markdown.Edit) {
	if f.position.Level == 0 {
		f.insertBlock(edit, f.outsideRegions(f.top(), -1), "## "+positionHeading)
	}
}

// top returns the line of the first heading below the file's title, or else the end of the file.
func (f *File) top() int {
	for i, heading := range f.doc.Headings {
		if heading.Level > 1 || i > 0 {
			return heading.Line
		}
	}
	return len(f.doc.Lines)
}

func (f *File) addFields(edit *markdown.Edit) {
	var missing []string
	at, inParagraph := f.position.Body, false
	// flush inserts the fields found missing so far, below the last field found present, or else below the
	// heading.
	flush := func() {
		if inParagraph {
			edit.Insert(at, missing...)
		} else if len(missing) > 0 {
			f.insertBlock(edit, at, missing...)
		}
		missing = nil
	}
	for name := range fieldCount {
		field := f.fields[name]
		switch {
		case field.found && !field.InTable:
			flush()
			at, inParagraph = f.endOfField(field.line), true
		case name == progressField:
			// Progress gets a line of its own even if a table states the progress, since other
			// tools read only such a line.
			if inParagraph || len(missing) > 0 {
				missing = append(missing, "")
			}
			missing = append(missing, name.label(f.ofLists)+":")
		case !field.found:
			missing = append(missing, name.label(f.ofLists)+":")
		}
	}
	flush()
}

// endOfField returns the first line after a field and the lines that continue its value.
func (f *File) endOfField(line int) int {
	for line++; line < f.position.End; line++ {
		next := f.doc.Lines[line]
		if next.Blank() || next.Literal || !isIndented(next) && !isWrapped(next) {
			break
		}
	}
	return line
}

// isWrapped reports whether a line can be the rest of a sentence that was wrapped: the line is no
// field, and starts no list, heading or table.
func isWrapped(line markdown.Line) bool {
	_, isField := anyFieldName(line)
	return !isField && !strings.ContainsAny(line.Text[:1], "-*+#|<>=")
}

func (f *File) addNext(edit *markdown.Edit) {
	if f.hasNext() {
		return
	}
	heading, ok := f.unmarkedSection(nextHeading)
	if !ok {
		at, after := f.top(), f.position.Line
		if f.position.Level > 0 {
			at = f.position.End
		}
		for _, field := range f.fields {
			after = max(after, field.line)
		}
		f.insertBlock(edit, f.outsideRegions(at, after), emptySection(nextHeading, nextRegion)...)
		return
	}
	lines := f.unmarkedNextLines()
	if len(lines) == 0 {
		f.insertBlock(edit, heading.Body, markdown.Marked(nextRegion)...)
		return
	}
	edit.Replace(lines[0], lines[0]+1, markdown.Marked(nextRegion)...)
	for _, line := range lines[1:] {
		edit.Replace(line, line+1)
	}
}

func emptySection(heading, region string) []string {
	return append([]string{"## " + heading, ""}, markdown.Marked(region)...)
}

// unmarkedNextLines finds the lines "Command:", "Description:" and "Read:" in a Next Action
// section that has no markers yet.
func (f *File) unmarkedNextLines() []int {
	if f.hasNext() {
		return nil
	}
	heading, _ := f.unmarkedSection(nextHeading)
	var lines []int
	var seen []string
	for i := heading.Body; i < heading.End; i++ {
		if label := nextLabel(f.doc.Lines[i]); label != "" && !slices.Contains(seen, label) {
			lines = append(lines, i)
			seen = append(seen, label)
		}
	}
	return lines
}

// nextLabel returns the label of a line that belongs in Next Action, such as "Command", or "".
func nextLabel(line markdown.Line) string {
	if field, ok := markdown.ParseField(line.Text); ok && !field.InTable && !line.Literal {
		for _, label := range []string{commandLabel, descriptionLabel, readLabel} {
			if strings.EqualFold(field.Name, label) {
				return label
			}
		}
	}
	return ""
}

func (f *File) addHistory(edit *markdown.Edit) {
	if f.hasHistory() {
		return
	}
	if from, to := f.unmarkedTable(); to > from {
		edit.Replace(from, to, markdown.Marked(historyRegion, f.doc.Text(from, to)...)...)
	} else if heading, ok := f.unmarkedSection(historyHeading); ok {
		f.insertBlock(edit, heading.Body, markdown.Marked(historyRegion)...)
	} else {
		at := len(f.doc.Lines)
		if i := slices.IndexFunc(f.doc.Headings, func(h markdown.Heading) bool { return h.Line > f.next.End && h.Level <= 2 }); i >= 0 {
			at = f.doc.Headings[i].Line
		}
		f.insertBlock(edit, f.outsideRegions(at, f.next.End), emptySection(historyHeading, historyRegion)...)
	}
}

// unmarkedTable finds the lines of a history table in an Iteration History section that has no
// markers yet. A table with any other kind of row does not count.
func (f *File) unmarkedTable() (from, to int) {
	heading, _ := f.unmarkedSection(historyHeading)
	for from = heading.Body; from < heading.End && !isTableLine(f.doc.Lines[from]); {
		from++
	}
	for to = from; to < heading.End && isTableLine(f.doc.Lines[to]); to++ {
		text := f.doc.Lines[to].Text
		isOurHeader := history.IsHeader(text) && len(markdown.Cells(text)) == 4
		if !isOurHeader && !isHistoryRow(text) {
			return 0, 0
		}
	}
	return from, to
}

// unmarkedSection finds the section with a name, for gsd-state's markers to go in, and ends it at its first
// subsection or marker. A section inside Current Position does not count, since GSD deletes markers there.
func (f *File) unmarkedSection(name string) (markdown.Heading, bool) {
	for i, heading := range f.doc.Headings {
		inPosition := f.position.Line < heading.Line && heading.Line < f.position.End
		if title(heading) != strings.ToLower(name) || inPosition || f.outsideRegions(heading.Line, -1) != heading.Line {
			continue
		}
		if i+1 < len(f.doc.Headings) {
			heading.End = f.doc.Headings[i+1].Line
		}
		for _, marker := range f.markers {
			if marker.Line >= heading.Body {
				heading.End = min(heading.End, marker.Line)
			}
		}
		return heading, true
	}
	return markdown.Heading{}, false
}

// outsideRegions moves an insertion point, the line at, out from between any tool's START and END markers. The
// point moves up to the START line if that line's number exceeds floor, and otherwise down to below END.
func (f *File) outsideRegions(at, floor int) int {
	for i, start := range f.markers[:max(0, len(f.markers)-1)] {
		if end := f.markers[i+1]; start.Start && start.Line < at && at <= end.Line {
			if start.Line > floor {
				return start.Line
			}
			return end.Line + 1
		}
	}
	return at
}

// insertBlock inserts lines with a blank line on either side.
func (f *File) insertBlock(edit *markdown.Edit, at int, lines ...string) {
	if at < len(f.doc.Lines) && at > 0 && f.doc.Lines[at].Blank() && !f.doc.Lines[at-1].Blank() {
		at++
	}
	if at > 0 && !f.doc.Lines[at-1].Blank() {
		lines = append([]string{""}, lines...)
	}
	if at < len(f.doc.Lines) && !f.doc.Lines[at].Blank() && f.doc.Lines[at].Text != markdown.IgnoreEnd {
		lines = append(lines, "")
	}
	edit.Insert(at, lines...)
}
