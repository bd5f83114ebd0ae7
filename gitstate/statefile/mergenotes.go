package statefile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// A role says how a merge chooses between two values of a line.
type role int

const (
	// derived values are counted anew, by us or by GSD. Each is merged on its own.
	derived role = iota
	// A note describes the last session.
	note
	// A stop is a note that GSD writes only when it records a session.
	stop
)

// roleOfKey knows the keys of the frontmatter that GSD keeps.
func roleOfKey(name string) (role, bool) {
	switch name {
	case "stopped_at", "paused_at", "resume_file", "last_session":
		return stop, true
	case "status", "last_updated", "last_activity", "last_activity_desc", "state_head", "current_focus":
		return note, true
	case "current_phase", "current_phase_name", "current_plan":
		return derived, true
	}
	return derived, ownsKey(name) || strings.HasPrefix(name, "progress.")
}

// roleOfLabel knows GSD's fields in the body, by their name and their section.
func roleOfLabel(label, section, line string) (role, bool) {
	inSession := strings.Contains(section, "session")
	switch label {
	case "last session", "stopped at", "paused at", "resume file":
		return stop, true
	case "last date", "next", "next step", "next action", "resume", "resume with", "resume command":
		return stop, inSession
	case "current focus", "last updated", "last activity description":
		return note, true
	case "last activity", "status":
		return note, inSession
	case "see":
		return derived, strings.Contains(line, "PROJECT.md (updated ")
	case "total plans completed", "average duration", "total execution time", "last 5 plans", "trend":
		return derived, true
	}
	return derived, false
}

var (
	labelled  = lazyregexp.New(`^[-*_ ]{0,5}([A-Za-z][A-Za-z0-9 ]{1,30})[*_]{0,2}:[*_]{0,2}\s*[^\s*_]`)
	timestamp = lazyregexp.New(`^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?`)
)

// addNotes adds to slots the fields that GSD writes in the body. A field that a section
// has twice is marked as repeated, and is merged as text so that no line is lost.
func (f *File) addNotes(slots map[string]slot) {
	var repeated []string
	headings, section, end := f.doc.Headings, "", 0
	for i, line := range f.doc.Lines {
		if len(headings) > 0 && headings[0].Line == i {
			section, headings = strings.ToLower(headings[0].Text), headings[1:]
		}
		match := labelled().FindStringSubmatch(line.Text)
		if match == nil || i < end || line.Literal || f.inRegion(i) || f.isField(i) {
			continue
		}
		label := strings.ToLower(match[1])
		role, known := roleOfLabel(label, section, line.Text)
		if !known {
			continue
		}
		name := section + "\n" + label
		if label == "last updated" {
			name = label // the footer, whichever section comes last
		}
		if _, seen := slots[name]; seen {
			repeated = append(repeated, name)
		}
		end = f.endOfValue(i)
		slots[name] = f.slot(i, end, role)
	}
	for _, name := range repeated {
		slots[name] = slot{repeated: true}
	}
}

func (f *File) isField(line int) bool {
	return slices.ContainsFunc(f.fields[:], func(field field) bool { return field.found && field.line == line })
}

// endOfValue returns the line after the indented lines that continue a value.
func (f *File) endOfValue(line int) int {
	continues := func(i int) bool {
		return i < len(f.doc.Lines) && !f.doc.Lines[i].Blank() && isIndented(f.doc.Lines[i]) && !f.inRegion(i) && !f.isField(i)
	}
	end := line + 1
	for !isIndented(f.doc.Lines[line]) && continues(end) {
		end++
	}
	return end
}

// latest returns the latest time in the notes that a side has changed.
func latest(side, base map[string]slot) (latest time.Time) {
	for name, s := range side {
		if s.role == derived || s.same(base[name]) {
			continue
		}
		// Only a value that starts with a time says when it was written.
		_, value, _ := strings.Cut(strings.Join(s.lines, " "), ":")
		if at := timeAtStart(strings.TrimLeft(value, `*_"' `)); at.After(latest) {
			latest = at
		}
	}
	return latest
}

// timeAtStart reads a date with as much of a time as it has. No zone is UTC.
func timeAtStart(text string) time.Time {
	parts := timestamp().FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}
	}
	clock := cmp.Or(parts[2], "00:00") + cmp.Or(parts[3], ":00") + cmp.Or(parts[4], "Z")
	at, _ := time.Parse(time.RFC3339, parts[1]+"T"+clock) // no such day is no time
	return at
}

// recordsSession reports whether a side has changed where the work stopped.
func recordsSession(side, base map[string]slot) bool {
	for name, s := range side {
		if s.role == stop && !s.same(base[name]) {
			return true
		}
	}
	return false
}
