package statefile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/problem"
	"github.com/gsd-state/gsd-state/markdown"
)

// RunRepair is the advice shown with a problem that can be repaired automatically.
const RunRepair = "run `gsd-state repair`"

type problems []problem.Problem

func (p *problems) add(line int, what, fix string) {
	*p = append(*p, problem.Problem{Line: line + 1, What: what, Fix: fix})
}

func (p problems) sorted() []problem.Problem {
	slices.SortStableFunc(p, func(a, b problem.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return p
}

// Errors returns what makes the file unsafe to edit, in order of line.
func (f *File) Errors() []problem.Problem {
	var p problems
	p.checkText(f.src)
	if len(p) > 0 {
		return p
	}
	if f.IsBlank() {
		p.add(0, "the file is empty", RunRepair+" to restore it from git")
	}
	if f.opensConflict() {
		p.checkConflicts(f.doc)
	}
	p.checkMarkers(f.markers)
	if line, stacked := f.stackedFrontmatter(); stacked {
		p.add(line, "a second frontmatter block follows the first", "keep one, or "+RunRepair)
	}
	for _, heading := range f.doc.Headings {
		if f.next.Holds(heading.Line) {
			p.add(heading.Line, "a heading is inside the NEXT region, which is overwritten", "move <!-- NEXT_END --> above it, or "+RunRepair)
		}
	}
	p.checkRows(f.doc, f.history.Holds)
	return p.sorted()
}

// Warnings returns the problems that do not make the file unsafe to edit.
func (f *File) Warnings() []problem.Problem {
	var warnings problems
	if front := f.doc.Frontmatter(); front.Invalid != "" {
		warnings.add(front.InvalidLine, "the frontmatter is not valid YAML ("+front.Invalid+")", "put the value in quotes")
	}
	for i, line := range f.doc.Lines[f.doc.Body:] {
		if line.Literal && isConflictLine(line.Text, '<') {
			warnings.add(f.doc.Body+i, "a code fence holds a conflict marker", "resolve the conflict, unless it is an example")
		}
	}
	if !f.opensConflict() {
		var left problems
		left.checkConflicts(f.doc)
		for _, p := range left {
			warnings.add(p.Line-1, "the last marker of a conflict is left from a merge", "check the text above it, and delete it")
		}
	}
	for i := range warnings {
		warnings[i].Warning = true
	}
	return warnings
}

// opensConflict reports whether the file has a "<<<<<<<" line. Without one, any other
// conflict marker is only left over from a resolved conflict.
func (f *File) opensConflict() bool {
	for i, line := range f.doc.Lines {
		if isConflictLine(line.Text, '<') && canConflict(f.doc, i) {
			return true
		}
	}
	return false
}

// ArchiveErrors returns what is wrong with an archive.
func ArchiveErrors(src []byte) []problem.Problem {
	var p problems
	p.checkText(src)
	if len(p) == 0 {
		doc := markdown.Parse(src)
		p.checkConflicts(doc)
		p.checkRows(doc, inHistoryTables(doc))
	}
	return p.sorted()
}

// CanAppendTo reports whether an archive is text with no conflict in it.
func CanAppendTo(src []byte) bool {
	var p problems
	p.checkText(src)
	if bytes.Contains(src, []byte("<<<<<<<")) {
		p.checkConflicts(markdown.Parse(src))
	}
	return len(p) == 0
}

// Clashes returns a problem for each row of the table whose number belongs to a different row in the archive.
func (f *File) Clashes(archive *history.Archive) []problem.Problem {
	highest := archive.Reach().Highest
	if !slices.ContainsFunc(f.Rows(), func(row history.Row) bool { return row.N <= highest }) {
		return nil
	}
	archived := make(map[int]history.Row, len(archive.Rows()))
	for _, row := range archive.Rows() {
		archived[row.N] = row
	}
	var p problems
	for i := f.history.Start + 1; i < f.history.End; i++ {
		row, err := history.ParseRow(f.doc.Lines[i].Text)
		if err != nil {
			continue // Errors reports a malformed row
		}
		if other, taken := archived[row.N]; taken && !other.Same(row) {
			p.add(i, fmt.Sprintf("row number %d is in %s too", row.N, history.ArchiveFile), RunRepair)
		}
	}
	return p
}

func (p *problems) checkText(src []byte) {
	if before, _, ok := bytes.Cut(src, []byte{0}); ok {
		p.add(bytes.Count(before, []byte("\n")), "the file holds a NUL byte, so it is UTF-16 or damaged", "save it as UTF-8, or "+RunRepair)
	}
}

// isConflictLine reports whether a line is a conflict marker of git's that is made of mark, such
// as "<<<<<<< HEAD" for '<'.
func isConflictLine(text string, mark byte) bool {
	const markerSize = len("<<<<<<<")
	rest := strings.TrimLeft(text, string(mark))
	return len(text)-len(rest) >= markerSize && (rest == "" || rest[0] == ' ')
}

// canConflict reports whether a conflict marker on a line would be a real one. In a code
// fence it may be an example.
func canConflict(doc *markdown.Doc, line int) bool {
	return line < doc.Body || !doc.Lines[line].Literal
}

func (p *problems) checkConflicts(doc *markdown.Doc) {
	open := false
	for i, line := range doc.Lines {
		starts, ends := isConflictLine(line.Text, '<'), isConflictLine(line.Text, '>')
		if !starts && !ends || !canConflict(doc, i) {
			continue
		}
		if starts || !open {
			p.add(i, "a conflict marker is left from a merge", "resolve the conflict, or "+RunRepair+" to keep both sides")
		}
		open = starts
	}
}

// checkMarkers reports markers such as <!-- NEXT_START --> that are repeated, nested, reversed or without a
// partner.
func (p *problems) checkMarkers(markers []markdown.Marker) {
	var open []markdown.Marker
	// For each name, such as NEXT: how many START markers await an END, the index of the last marker, and the line
	// of the first START.
	depth, last, seen := map[string]int{}, map[string]int{}, map[string]int{}
	for i, marker := range markers {
		last[marker.Name] = i
	}
	for i := 0; i < len(markers); i++ {
		marker := markers[i]
		other := markdown.Marker{Name: marker.Name, Start: !marker.Start}
		first, repeated := seen[marker.Name]
		switch {
		case marker.Start && repeated:
			p.add(marker.Line, fmt.Sprintf("%s is repeated (first at line %d)", marker, first+1), "keep one region, or "+RunRepair)
			if depth[marker.Name] == 0 && i+1 < len(markers) && markers[i+1].String() == other.String() {
				i++
			}
		case marker.Start && last[marker.Name] == i:
			p.add(marker.Line, fmt.Sprintf("%s has no %s", marker, other), "add it, or "+RunRepair)
		case marker.Start:
			if len(open) > 0 {
				p.add(marker.Line, fmt.Sprintf("%s is nested inside %s (line %d)", marker, open[len(open)-1], open[len(open)-1].Line+1), "end that region first, or "+RunRepair)
			}
			open = append(open, marker)
			seen[marker.Name] = marker.Line
			depth[marker.Name]++
		case depth[marker.Name] > 0:
			depth[marker.Name]--
			for len(open) > 0 && depth[open[len(open)-1].Name] == 0 {
				open = open[:len(open)-1]
			}
		case !repeated && i+1 < len(markers) && markers[i+1].String() == other.String() && last[marker.Name] == i+1:
			p.add(marker.Line, fmt.Sprintf("%s comes before %s (line %d)", marker, other, markers[i+1].Line+1), "swap them, or "+RunRepair)
			i++
		default:
			p.add(marker.Line, fmt.Sprintf("%s has no %s", marker, other), "add it, or "+RunRepair)
		}
	}
}

// stackedFrontmatter finds a second frontmatter block, which some tools add below the first. It
// returns the line of that block, or of a second gsd_state_version key.
func (f *File) stackedFrontmatter() (line int, stacked bool) {
	if start, end, ok := f.doc.YAMLBlock(f.doc.Body); ok && f.doc.Body > 0 && !f.isProseBetween(start, end) {
		return start, true
	}
	versions := 0
	for i, line := range f.doc.Lines {
		if strings.HasPrefix(line.Text, versionKey+":") && canConflict(f.doc, i) {
			versions++
			if versions > 1 {
				return i, true
			}
		}
	}
	return 0, false
}

// isProseBetween reports whether the text between two "---" lines is prose, and not a second
// frontmatter block. Text is prose if it has blank lines around it and starts with a capital, or
// if it has a heading.
func (f *File) isProseBetween(from, to int) bool {
	if lines := f.doc.Lines; lines[from+1].Blank() && lines[to-1].Blank() && lines[from+2].Text != "" && unicode.IsUpper(rune(lines[from+2].Text[0])) {
		return true
	}
	return slices.ContainsFunc(f.doc.Lines[from:to], func(line markdown.Line) bool { return strings.HasPrefix(line.Text, "##") })
}

// inHistoryTables returns a test for whether a line of an archive is in a table of history rows,
// as opposed to a table that someone else added.
func inHistoryTables(doc *markdown.Doc) func(line int) bool {
	ours := make([]bool, len(doc.Lines))
	for i, line := range doc.Lines {
		if isTableLine(line) {
			continuesOurs := i > 0 && ours[i-1]
			ours[i] = continuesOurs || isHistoryRow(line.Text) || history.IsHeader(line.Text) && plan.Mentions(line.Text, "outcome")
		}
	}
	return func(line int) bool { return ours[line] }
}

func (p *problems) checkRows(doc *markdown.Doc, inTable func(line int) bool) {
	seen := map[int]int{}
	for i, line := range doc.Lines {
		if !inTable(i) || !isTableLine(line) || isConflictLine(line.Text, '|') {
			continue
		}
		row, err := history.ParseRow(line.Text)
		if err != nil {
			if !history.IsHeader(line.Text) {
				p.add(i, "the row is malformed: "+err.Error(), "correct it, or "+RunRepair)
			}
		} else if first, repeated := seen[row.N]; repeated {
			p.add(i, fmt.Sprintf("row number %d is repeated (first at line %d)", row.N, first+1), RunRepair+" to renumber")
		} else {
			seen[row.N] = i
		}
	}
}
