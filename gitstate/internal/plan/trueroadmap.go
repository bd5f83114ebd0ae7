package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// TrueRoadmap returns a roadmap whose plan boxes and progress table say what the
// progress does. It ticks no phase, and leaves closed and unplanned ones alone.
func TrueRoadmap(content []byte, p Progress) []byte {
	if p.Unread() {
		return content
	}
	r := parseRoadmap(content)
	complete := map[ID]bool{}
	changes := map[int]func(string) string{}
	for _, phase := range p.Phases {
		if phase.State == Closed || phase.State == Unplanned {
			continue
		}
		for _, written := range phase.Plans {
			if others, known := complete[written.ID]; written.File != "" {
				complete[written.ID] = written.Complete && (others || !known)
			}
		}
		// Of rows with one number, the last is the newest milestone's.
		if rows := slices.DeleteFunc(slices.Clone(r.rowsOf[phase.Number]), func(row progressRow) bool { return row.columns.plans == 0 }); len(rows) > 0 {
			row := rows[len(rows)-1]
			changes[row.line] = func(line string) string { return row.with(line, phase) }
		}
	}
	for _, line := range r.lines {
		if want, known := complete[line.id]; known && want != line.ticked {
			changes[line.line] = func(text string) string { return withBox(text, want) }
		}
	}
	return changeLines(content, changes)
}

var planCount = pattern(`^(?:\d+ */ *(?:\d+|\?|TBD)|TBD|-|$)`)

// with returns the row's line with a phase's count and status.
func (row progressRow) with(line string, phase Phase) string {
	if old := row.cell(row.columns.plans); planCount().MatchString(old) {
		line = markdown.WithCell(line, row.columns.plans, planCount().ReplaceAllLiteralString(old, fmt.Sprintf("%d/%d", phase.Completed(), phase.Written())))
	}
	status := strings.TrimLeft(strings.ToLower(row.cell(row.columns.status)), "*🚧📋 ")
	notStarted := status == "" || hasPrefix(status, "not started", "planned", "pending", "ready")
	want := ""
	// Other words, such as "Blocked", are the author's until the phase is over.
	switch {
	case phase.Over() && phase.Finished():
		if !row.saysComplete() {
			want = "Complete"
		}
	case phase.Completed() > 0 && (notStarted || row.saysComplete()):
		want = "In progress"
	case row.saysComplete():
		want = "Not started"
	}
	if want == "" || row.columns.status == 0 {
		return line
	}
	return markdown.WithCell(line, row.columns.status, want)
}
