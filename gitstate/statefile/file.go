// Package statefile reads, checks and edits STATE.md. It writes only the five fields of Current Position, a few
// frontmatter values, and two regions: the text between markers such as <!-- NEXT_START --> and <!-- NEXT_END -->.
// It keeps every other byte.
package statefile

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// Name is the file's name in a planning directory.
const Name = "STATE.md"

// The names in markers such as <!-- NEXT_START -->, and the headings of the sections that gsd-state writes in.
const (
	nextRegion    = "NEXT"
	historyRegion = "HISTORY"

	positionHeading = "Current Position"
	nextHeading     = "Next Action"
	historyHeading  = "Iteration History"

	versionKey = "gsd_state_version"
)

// A File is a parsed STATE.md. Parsing never fails; Errors and Warnings say what is wrong.
type File struct {
	src     []byte
	doc     *markdown.Doc
	markers []markdown.Marker
	// next and history are where the NEXT and HISTORY markers are. Each is zero if the file lacks its markers.
	next, history markdown.Region
	// position is the heading "Current Position", or zero if the file has none.
	position markdown.Heading
	fields   [fieldCount]field
	// fieldsEnd is the line at which the fields of Current Position end.
	fieldsEnd int
	// ofLists is set if the fields are labelled "List" and "Task", as for task lists, and not "Phase" and "Plan".
	ofLists bool
}

// Parse reads a STATE.md.
func Parse(src []byte) *File {
	f := &File{src: src, doc: markdown.Parse(src)}
	f.markers = f.doc.Markers()
	f.next, _ = f.doc.Region(nextRegion)
	f.history, _ = f.doc.Region(historyRegion)
	f.findPosition()
	f.findFields()
	return f
}

// edited returns the file with the changes that a function makes, or f itself if it makes none.
func (f *File) edited(change func(*File, *markdown.Edit)) *File {
	edit := f.doc.Edit()
	change(f, edit)
	if !edit.Changed() {
		return f
	}
	return Parse(edit.Bytes())
}

// Bytes returns what was parsed.
func (f *File) Bytes() []byte { return f.src }

// IsBlank reports whether the file holds only white space.
func (f *File) IsBlank() bool {
	return !slices.ContainsFunc(f.doc.Lines, func(line markdown.Line) bool { return !line.Blank() })
}

func (f *File) hasNext() bool    { return f.next.End > 0 }
func (f *File) hasHistory() bool { return f.history.End > 0 }

// MissingRegions returns "NEXT", "HISTORY" or both, if the file lacks the markers with that name.
func (f *File) MissingRegions() (names []string) {
	if !f.hasNext() {
		names = append(names, nextRegion)
	}
	if !f.hasHistory() {
		names = append(names, historyRegion)
	}
	return names
}

// MayHaveRegions is a quick search for markers such as <!-- NEXT_START --> and <!-- HISTORY_START -->. If it finds
// none, the file need not be parsed.
func MayHaveRegions(src []byte) bool {
	for _, rest, ok := bytes.Cut(src, []byte("<!--")); ok; _, rest, ok = bytes.Cut(rest, []byte("<!--")) {
		word := bytes.TrimLeft(rest, " \t")
		word = bytes.ToUpper(word[:min(len(word), len(historyRegion+"_"))])
		if bytes.HasPrefix(word, []byte(nextRegion+"_")) || bytes.HasPrefix(word, []byte(historyRegion+"_")) {
			return true
		}
	}
	return false
}

// Adopted reports whether gsd-state has written to the file. A history table alone does not show
// that, since other tools write one too, though without "UTC" after the times.
func (f *File) Adopted() bool {
	return f.hasNext() || slices.ContainsFunc(f.Rows(), history.Row.Zoned)
}

// Rows returns the rows of the history table in the file's order. It skips malformed rows.
func (f *File) Rows() []history.Row {
	from, to := f.history.Start+1, f.history.End
	if !f.hasHistory() {
		from, to = f.unmarkedTable()
	}
	var rows []history.Row
	for i := from; i < to; i++ {
		if line := f.doc.Lines[i]; isTableLine(line) {
			if row, err := history.ParseRow(line.Text); err == nil {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func isHistoryRow(text string) bool {
	_, err := history.ParseRow(text)
	return err == nil
}

func isTableLine(line markdown.Line) bool { return !line.Literal && strings.Contains(line.Text, "|") }

// Hints returns what the file says of where the project stands.
func (f *File) Hints() plan.Hints {
	phase := f.fields[phaseField].Value
	if f.ofLists {
		name, _, _ := strings.Cut(markdown.Unescape(phase), " ")
		return plan.Hints{Stated: plan.Number(name), StatedOver: strings.Contains(phase, " ("+leftBehind)}
	}
	hints := plan.Hints{Stated: statedPhase(phase), StatedOver: saysOver(phase)}
	for _, key := range f.doc.Keys() {
		switch key.Name {
		case "milestone":
			hints.Milestone = key.Value
		case "current_phase":
			hints.Stated = cmp.Or(hints.Stated, statedPhase(key.Value))
		case versionKey:
			hints.Fallback = plan.Hyphen
		}
	}
	// Guess whether GSD's commands are spelled "/gsd:x" or "/gsd-x" from people's text alone,
	// since the lines that gsd-state writes only repeat an earlier guess.
	unmarkedNext := f.unmarkedNextLines()
	var prose strings.Builder
	for i, line := range f.doc.Lines {
		if description, ok := strings.CutPrefix(line.Text, descriptionLabel+": "); ok && f.next.Holds(i) {
			hints.StatedNext = markdown.Unescape(description)
		}
		if strings.Contains(line.Text, "/gsd") && !f.inRegion(i) && !f.isField(i) && !slices.Contains(unmarkedNext, i) {
			prose.WriteString(line.Text + "\n")
		}
	}
	hints.Spelling = plan.SpellingOf(prose.String())
	return hints
}

func (f *File) inRegion(line int) bool { return f.next.Holds(line) || f.history.Holds(line) }

func (f *File) findPosition() {
	for i, heading := range f.doc.Headings {
		if !strings.HasPrefix(title(heading), strings.ToLower(positionHeading)) || f.inRegion(heading.Line) {
			continue
		}
		// Take the first Current Position heading, but prefer one of level 1 to 3 to a deeper one.
		if f.position.Level == 0 || heading.Level <= 3 && f.position.Level > 3 {
			f.position = heading
			// End a "# Current Position" at the next "#" or "##" heading, or it would hold all the "##" sections
			// that follow.
			later := f.doc.Headings[i+1:]
			if j := slices.IndexFunc(later, func(h markdown.Heading) bool { return h.Level <= 2 }); j >= 0 && heading.Level == 1 {
				f.position.End = later[j].Line
			}
		}
	}
}

// title returns a heading's words in lower case, without emoji or emphasis.
func title(heading markdown.Heading) string {
	return strings.ToLower(strings.TrimFunc(heading.Text, func(r rune) bool { return !unicode.IsLetter(r) }))
}
