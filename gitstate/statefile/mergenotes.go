package statefile

import (
	"cmp"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// A role is the kind of a value that a tool writes in STATE.md. It decides which side's value a merge takes.
type role int

const (
	// A derived value, such as the percentage, is computed by gsd-state or GSD. Each derived
	// value is merged on its own.
	derived role = iota
	// A sessionNote, such as Status, describes the last session.
	sessionNote
	// A sessionStop, such as "Stopped at", is a value that GSD writes only when a session ends.
	sessionStop
)

// roleOfKey returns how a frontmatter key is merged, and reports whether GSD writes that key.
func roleOfKey(name string) (role, bool) {
	switch name {
	case "stopped_at", "paused_at", "resume_file", "last_session":
		return sessionStop, true
	case "status", "last_updated", "last_activity", "last_activity_desc", "state_head", "current_focus":
		return sessionNote, true
	case "current_phase", "current_phase_name", "current_plan":
		return derived, true
	}
	return derived, strings.HasPrefix(name, "progress.")
}

// roleOfLabel returns how a "Label: value" line below the frontmatter is merged, and reports whether GSD writes
// such a line in that section.
func roleOfLabel(label, section, line string) (role, bool) {
	inSession := strings.Contains(section, "session")
	switch label {
	case "last session", "stopped at", "paused at", "resume file":
		return sessionStop, true
	case "last date", "next", "next step", "next action", "resume", "resume with", "resume command":
		return sessionStop, inSession
	case "current focus", "last updated", "last activity description":
		return sessionNote, true
	case "last activity", "status":
		return sessionNote, inSession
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

// addNotes adds to values the lines such as "Stopped at: …" that GSD writes below the frontmatter. A label that a
// section has twice is marked as repeated, and is merged as prose so that no line is lost.
func (f *File) addNotes(values map[string]toolValue) {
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
			name = label // no section in the key: this line ends the file, so it moves into any new last section
		}
		if _, seen := values[name]; seen {
			repeated = append(repeated, name)
		}
		end = f.endOfValue(i)
		values[name] = f.toolValue(i, end, role)
	}
	for _, name := range repeated {
		values[name] = toolValue{repeated: true}
	}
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

// latest returns the latest time in the lines such as "Last session: …" that a side has changed since the merge
// base.
func latest(side, base map[string]toolValue) (latest time.Time) {
	for name, s := range side {
		if s.role == derived || s.same(base[name]) {
			continue
		}
		// A time counts only at the start of the value, as in "Last session: 2026-01-19 14:00".
		_, value, _ := strings.Cut(strings.Join(s.lines, " "), ":")
		if at := timeAtStart(strings.TrimLeft(value, `*_"' `)); at.After(latest) {
			latest = at
		}
	}
	return latest
}

// timeAtStart reads the date, and the time if there is one, at the start of a text. A time
// without a zone is in UTC.
func timeAtStart(text string) time.Time {
	parts := timestamp().FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}
	}
	clock := cmp.Or(parts[2], "00:00") + cmp.Or(parts[3], ":00") + cmp.Or(parts[4], "Z")
	at, _ := time.Parse(time.RFC3339, parts[1]+"T"+clock) // a date such as February 30 gives the zero time
	return at
}

// recordsSession reports whether a side has changed a line that GSD writes at a session's end, such as "Stopped
// at".
func recordsSession(side, base map[string]toolValue) bool {
	for name, s := range side {
		if s.role == sessionStop && !s.same(base[name]) {
			return true
		}
	}
	return false
}
