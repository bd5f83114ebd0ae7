package gsd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// correctedRoadmap returns the roadmap with its plan boxes and progress table updated to match p. It ticks no
// phase's box, and leaves closed and unplanned phases alone.
func correctedRoadmap(content []byte, p plan.Progress) []byte {
	if p.Unread() {
		return content
	}
	text, _ := textfile.Decode(content) // a file that is not text has nothing to correct
	r := parseRoadmap(text)
	complete := map[plan.ID]bool{}
	changes := map[int]func(string) string{}
	for _, phase := range p.Phases {
		if phase.State == plan.Closed || phase.State == plan.Unplanned {
			continue
		}
		for _, written := range phase.Plans {
			if others, known := complete[written.ID]; written.File != "" {
				complete[written.ID] = written.Complete && (others || !known)
			}
		}
		// If several rows have the phase's number, the last belongs to the newest milestone.
		if rows := seq.Filter(r.rowsOf[phase.Number], func(row progressRow) bool { return row.columns.plans > 0 }); len(rows) > 0 {
			row := rows[len(rows)-1]
			changes[row.line] = func(line string) string { return row.with(line, phase) }
		}
	}
	for i, line := range r.lines {
		if want, known := complete[line.id]; known && want != r.boxes.IsDone(i) {
			changes[line.line] = func(text string) string { return checkbox.WithMark(text, checkbox.Mark(want)) }
		}
	}
	keepAligned(strings.Split(string(text), "\n"), changes)
	return checkbox.ChangeLines(content, changes)
}

// keepAligned adds to changes the padding that keeps a Markdown table's columns lined up after its cells are
// edited.
func keepAligned(lines []string, changes map[int]func(string) string) {
	for start, end := 0, 0; start < len(lines); start = end + 1 {
		var edited []string
		for end = start; end < len(lines) && markdown.Cells(lines[end]) != nil; end++ {
			line := lines[end]
			if change := changes[end]; change != nil {
				line = change(line)
			}
			edited = append(edited, line)
		}
		if slices.Equal(lines[start:end], edited) {
			continue
		}
		for i, line := range markdown.Realigned(lines[start:end], edited) {
			if line != edited[i] {
				changes[start+i] = func(string) string { return line }
			}
		}
	}
}

var planCount = lazyregexp.New(`^(?:\d+ */ *(?:\d+|\?|TBD)|TBD|-|$)`)

// with returns line, a row of the progress table, with the phase's current plan count and status written in.
func (row progressRow) with(line string, phase plan.Phase) string {
	if old := row.cell(row.columns.plans); planCount().MatchString(old) {
		line = markdown.WithCell(line, row.columns.plans, planCount().ReplaceAllLiteralString(old, fmt.Sprintf("%d/%d", phase.Completed(), phase.Written())))
	}
	status := strings.TrimLeft(strings.ToLower(row.cell(row.columns.status)), "*🚧📋 ")
	notStarted := status == "" || hasPrefix(status, "not started", "planned", "pending", "ready")
	want := ""
	// A status in the author's own words, such as "Blocked", stays until the phase is over.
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

func (g *project) Edits(p plan.Progress, keepTrue bool) []plan.Edit {
	ticks := g.unwritten()
	if g.roadmapFile == "" || len(ticks) == 0 && !keepTrue {
		return nil
	}
	return []plan.Edit{{Path: g.roadmapFile, Apply: func(content []byte) []byte {
		if len(ticks) > 0 {
			content = g.tick(content, ticks)
		}
		if keepTrue {
			content = correctedRoadmap(content, p)
		}
		return content
	}}}
}

// tick ticks the given plan boxes in content, a copy of the roadmap, and also any later box with the same id and
// title.
func (g *project) tick(content []byte, lines []int) []byte {
	text, _ := textfile.Decode(content) // a file that is not text has no boxes
	copied := parseRoadmap(text)
	changes := map[int]func(string) string{}
	for _, i := range g.roadmap.boxes.OpenIn(copied.boxes, lines) {
		for _, line := range append([]planLine{copied.lines[i]}, copied.repeated...) {
			if line.repeats(copied.lines[i]) {
				changes[line.line] = func(text string) string { return checkbox.WithMark(text, checkbox.Ticked) }
			}
		}
	}
	return checkbox.ChangeLines(content, changes)
}

func (l planLine) repeats(other planLine) bool { return l.id == other.id && l.title == other.title }
