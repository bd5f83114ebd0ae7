package status

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// maxBriefing is the most bytes in the text that tells an agent where the project stands, so that it is cheap to
// read.
const maxBriefing = 1999

// Text returns the briefing in under 2,000 characters, with lists and lines shortened to fit. The
// step's questions and answers are added in full beyond that limit, since a cut answer is of no
// use.
func (b Briefing) Text() string { return b.fit(true) }

// Background returns the briefing's text without the next step, for a prompt that describes the step itself.
func (b Briefing) Background() string { return b.fit(false) }

// fit renders the briefing with ever shorter lists and lines until it fits maxBriefing, then adds questions and
// answers.
func (b Briefing) fit(withStep bool) string {
	for items, width := 8, 400; ; items, width = max(items-1, 1), width*4/5 {
		page := &briefPage{items: items, width: max(width, 2)}
		b.drawPosition(page)
		if withStep {
			b.drawStep(page)
		}
		b.drawFailures(page)
		b.drawUnderWay(page)
		page.bullets("Doubts", seq.Map(b.Doubts, report.Doubt.String))
		if withStep && b.HooksMissed {
			page.essential("Hooks: ", "commits have passed without them; run `gsd-state doctor`")
		}
		if page.Len() <= maxBriefing {
			return page.String() + b.notes()
		}
	}
}

// notes returns the step's questions and answers. Their later lines are indented, so that
// none can be mistaken for a line of the briefing.
func (b Briefing) notes() string {
	var text strings.Builder
	for _, note := range b.Notes {
		label := "A person says: "
		if note.Kind == string(history.Question) {
			label = "An agent asked: "
		}
		text.WriteString(label + strings.ReplaceAll(note.Text, "\n", "\n  ") + "\n")
	}
	return text.String()
}

func (b Briefing) drawPosition(page *briefPage) {
	position := fmt.Sprintf("%d/%d %ss (%d%%)", b.Plans.Completed, b.Plans.Total, b.Unit(), b.Percent)
	if b.Phase.ID != "" {
		position += ", in " + b.PhaseLabel(b.Phase)
	}
	page.line("Position: ", position)
}

func (b Briefing) drawStep(page *briefPage) {
	page.essential("Next: ", b.Next.Description)
	switch {
	case b.Next.NeedsPerson:
		page.essential("Needs a person: ", b.Next.Reason)
	case b.Next.Plan == "" && b.Phase.State != "unplanned" && !b.Done:
		page.line("Why: ", b.Next.Reason)
	}
	if b.Next.DoneStatus != "" {
		page.essential("When it is done, set the status: ", fmt.Sprintf("%s:%d to %q", b.Next.Path, b.Next.Line, b.Next.DoneStatus))
	} else if b.Lists && b.Next.Plan != "" {
		page.essential("When it is done, tick: ", fmt.Sprintf("%s:%d", b.Next.Path, b.Next.Line))
	}
	page.essential("Command: ", b.Next.Command)
	page.essential("Read: ", strings.Join(b.Files, ", "))
}

func (b Briefing) drawFailures(page *briefPage) {
	if failures := b.Next.Failures; len(failures) > 0 {
		page.line("Failed: ", notice.Counted(len(failures), "time")+" in a row, so try another way")
		for _, row := range failures[:min(len(failures), page.items, 5)] {
			page.line("- ", row.Outcome+" "+row.Task)
		}
	}
}

func (b Briefing) drawUnderWay(page *briefPage) {
	for _, handoff := range b.Handoffs[:min(len(b.Handoffs), page.items)] {
		page.essential("Paused, read first: ", handoff.Path)
		page.line("- It says to do next: ", handoff.NextAction)
	}
	page.bullets("Blockers", b.Blockers)
	page.bullets("Already committed for this "+b.Unit(), seq.Map(b.Commits, func(c Commit) string { return c.ShortID + " " + c.Subject }))
	page.list("Finished elsewhere, so merge and do not redo", seq.Map(b.Unmerged, func(u UnmergedPlan) string { return u.Plan + " on " + u.Branch }))
	page.list("Complete but not committed", b.Uncommitted)
	page.list("Uncommitted changes", b.Dirty)
	others := slices.DeleteFunc(slices.Clone(b.Questions), func(q report.Note) bool { return slices.Contains(b.Notes, q) })
	page.list("Waiting for an answer", seq.Distinct(seq.Map(others, func(q report.Note) string { return q.Task })))
	page.list("Left behind", b.LeftBehind)
	page.list("Claimed", seq.Map(b.Claims, func(c board.Item) string { return markdown.Shorten(c.Description, 40) + " by " + c.ClaimedBy }))
	if b.Memory != nil {
		page.line("Your scratchpad: ", b.Memory.Scratchpad)
		page.line("Your subtasks: ", b.Memory.Subtasks)
		page.line("Your notes: ", b.Memory.Notes)
	}
	if b.Waves != nil {
		page.line("Waves: ", b.Waves.Progress+"; see `gsd-state wave resume`")
		page.line("Next in the waves: ", b.Waves.Next.String())
	}
}

// A briefPage is a briefing's text, with a limit on the items of each list and on the
// width of each line.
type briefPage struct {
	strings.Builder
	items, width int
}

func (p *briefPage) write(label, value string, width int) {
	if value = markdown.OneLine(value); value != "" {
		p.WriteString(markdown.Shorten(label+value, width) + "\n")
	}
}

func (p *briefPage) line(label, value string) { p.write(label, value, p.width) }

// essential writes a line with three times the usual width limit. It is for text that is useless once cut, such as
// a path.
func (p *briefPage) essential(label, value string) { p.write(label, value, 3*p.width) }

// abridge cuts a list to the page's limit, and returns it with its label, such as "Blockers (3 of 7):".
func (p *briefPage) abridge(label string, values []string) (string, []string) {
	if len(values) > p.items {
		return fmt.Sprintf("%s (%d of %d):", label, p.items, len(values)), values[:p.items]
	}
	return label + ":", values
}

func (p *briefPage) list(label string, values []string) {
	label, values = p.abridge(label, values)
	p.line(label+" ", strings.Join(values, ", "))
}

func (p *briefPage) bullets(label string, values []string) {
	if len(values) == 0 {
		return
	}
	label, values = p.abridge(label, values)
	p.essential("", label)
	for _, value := range values {
		p.line("- ", value)
	}
}
