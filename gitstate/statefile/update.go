package statefile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// State is what STATE.md should say.
type State struct {
	Progress plan.Progress
	// Rows are those of the table, newest first.
	Rows []history.Row
	// The fields Status and Last activity get the values in To, but only if they still have the values in From, so
	// that what someone has written since is kept.
	From, To Activity
	Bar      Bar
}

// Update returns the file's bytes with s written in. The file must have no errors. Missing prettier-ignore
// comments are added only along with another change, so that their absence alone never makes a file out of date.
func (f *File) Update(s State) []byte {
	updated := f.withState(s)
	if bytes.Equal(updated, f.src) {
		return f.src
	}
	return Parse(updated).withIgnoreComments()
}

func (f *File) withState(s State) []byte {
	var withNumbers bool
	s.Progress, withNumbers = s.Progress.Final()
	f = f.laidOut(withNumbers)
	edit := f.doc.Edit()
	if withNumbers {
		f.updateFields(edit, s)
		for _, key := range f.doc.Keys() {
			if value := keyValue(key, s.Progress); value != key.Value && !key.Continued {
				edit.Replace(key.Line, key.Line+1, key.With(value))
			}
		}
	}
	if lines := nextLines(s); !slices.Equal(withoutBlanks(f.doc.Text(f.next.Start+1, f.next.End)), withoutBlanks(lines)) {
		edit.Replace(f.next.Start+1, f.next.End, lines...)
	}
	if !f.hasTable(s.Rows) {
		edit.Replace(f.history.Start+1, f.history.End, f.historyLines(s.Rows)...)
	}
	if !edit.Changed() {
		return f.src
	}
	return edit.Bytes()
}

func (f *File) updateFields(edit *markdown.Edit, s State) {
	values := [fieldCount]string{
		phaseField:    phaseValue(f.fields[phaseField].Value, s.Progress),
		planField:     planValue(f.fields[planField].Value, s.Progress),
		statusField:   statusValue(f.fields[statusField].Value, s),
		activityField: lastActivityValue(f.fields[activityField].Value, s),
		progressField: progressValue(f.fields[progressField].Value, s),
	}
	for name, field := range f.fields {
		line := field.With(values[name])
		// If the project has moved between a roadmap and task lists, change "Phase" to "List" or
		// back.
		if label := fieldName(name).label(s.Progress.OfLists); label != fieldName(name).label(f.ofLists) {
			line = strings.Replace(line, field.Name, label, 1)
		}
		if field.found && line != field.With(field.Value) {
			edit.Replace(field.line, field.line+1, line)
		}
	}
	// If a table states the progress too, beside the Progress line, update that table's row as
	// well.
	for i := f.position.Body; i < f.fieldsEnd; i++ {
		name, row, ok := parseField(false, f.doc.Lines[i])
		if ok && name == progressField && row.InTable && !f.inRegion(i) && !f.isTableHeader(i) && i != f.fields[name].line {
			edit.Replace(i, i+1, row.With(progressValue(row.Value, s)))
			break
		}
	}
}

// withoutBlanks drops the blank lines and trims the others, since formatters change both.
func withoutBlanks(lines []string) []string {
	var kept []string
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}

// hasTable reports whether the history region has a table of exactly these rows.
func (f *File) hasTable(rows []history.Row) bool {
	return slices.ContainsFunc(f.doc.Lines[f.history.Start:f.history.End], isTableLine) &&
		slices.EqualFunc(f.Rows(), rows, func(a, b history.Row) bool { return a.N == b.N && a.Same(b) })
}

// historyLines returns the lines to put between the HISTORY markers: a table of rows, and below it any prose that
// is there now.
func (f *File) historyLines(rows []history.Row) []string {
	lines, inProse := history.Table(rows), false
	for _, line := range f.doc.Lines[f.history.Start+1 : f.history.End] {
		if isTableLine(line) || line.Blank() && !inProse {
			continue
		}
		if !inProse {
			lines = append(lines, "")
			inProse = true
		}
		lines = append(lines, line.Text)
	}
	return lines
}

// FirstDifference returns the first line, counted from 1, in which two versions of a file differ.
func FirstDifference(old, updated []byte) int {
	same := 0
	for same < min(len(old), len(updated)) && old[same] == updated[same] {
		same++
	}
	return 1 + strings.Count(strings.TrimSuffix(string(old[:min(same+1, len(old))]), "\n"), "\n")
}
