package gitstate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// Markdown returns the comparison as a CI job's summary or a pull request's comment. It leads with what a reviewer
// should look at, and names each completed task once.
func (c Comparison) Markdown() string {
	const shown = 200 // items per list, since hosts such as GitHub refuse a very long summary
	var text strings.Builder
	fmt.Fprintf(&text, "### Progress: %d%% → %d%%\n\nFrom %s to %s.\n", c.Before.Percent, c.After.Percent, c.Before.Count(), c.After.Count())
	section := func(title string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&text, "\n**%s**\n\n", title)
		}
		for _, item := range items[:min(len(items), shown)] {
			text.WriteString("- " + item + "\n")
		}
		if len(items) > shown {
			fmt.Fprintf(&text, "- and %d more\n", len(items)-shown)
		}
	}
	section("Flagged", seq.Map(report.Flagged(c.Tasks), itemAsText))
	section("Questions", seq.Map(c.After.Questions, func(q report.Note) string { return asText(q.Task + ": " + q.Text) }))
	if len(c.Completed) == 0 {
		fmt.Fprintf(&text, "\nNo %s is completed.\n", c.After.Unit())
	}
	section("Completes", c.unflagged())
	if checked := report.CheckSummary(c.Tasks); checked != "" {
		text.WriteString("\n" + asText(strings.ReplaceAll(checked, "`", `"`)) + "\n")
	}
	section("Notes", append(seq.Map(report.AgentNotes(c.Tasks), itemAsText), seq.Map(c.OtherNotes, noteAsText)...))
	outcomes := slices.DeleteFunc(slices.Clone(c.Outcomes), func(row status.Row) bool {
		_, isNote := history.NoteOf(history.Row{Outcome: history.Outcome(row.Outcome), Task: row.Task})
		return isNote
	})
	section("Also records", tallied(seq.Map(outcomes, func(row status.Row) string { return asText(row.Outcome + " " + row.Task) })))
	section("Doubts", seq.Map(c.After.Doubts, func(d report.Doubt) string { return asText(d.String()) }))
	next := asText(c.After.Next.Description)
	if c.After.Next.NeedsPerson {
		next += ", which needs a person"
	}
	return text.String() + "\nNext: " + next + "\n"
}

// tallied returns each line once, with "(3 times)" after a line that was repeated.
func tallied(lines []string) []string {
	times := map[string]int{}
	for _, line := range lines {
		times[line]++
	}
	return seq.Map(seq.Distinct(lines), func(line string) string {
		if times[line] > 1 {
			return fmt.Sprintf("%s (%d times)", line, times[line])
		}
		return line
	})
}

// unflagged returns a line for each completed plan that has no warning.
func (c Comparison) unflagged() (lines []string) {
	tasks, besideChecked := map[string]report.Task{}, report.AnyChecked(c.Tasks)
	for _, task := range c.Tasks {
		tasks[task.ID] = task
	}
	for _, p := range c.Completed {
		task, line := tasks[p.ID], planAsText(p)
		if len(task.Flags) > 0 {
			continue
		}
		if caveat := task.CheckCaveat(besideChecked); caveat != "" {
			line += " (" + caveat + ")"
		}
		if task.TestsChanged != "" {
			line += " — **" + report.TestsChanged + ":** " + noteAsText(task.TestsChanged)
		}
		lines = append(lines, line)
	}
	return lines
}

func itemAsText(item report.Item) string {
	var text strings.Builder
	text.WriteString(planAsText(item.Tasks[0]))
	if len(item.Tasks) > 1 {
		text.WriteString(", " + asText(markdown.Shorten(report.AndMore(item.Tasks[1:]), 400)))
	}
	for _, line := range item.Lines {
		text.WriteString("\n  - ")
		if line.Label != "" {
			text.WriteString("`" + line.Label + "` ")
		}
		text.WriteString(noteAsText(line.Text + line.Rest))
	}
	return text.String()
}

// listMark matches the start of a text, such as "- " or "1.", that Markdown would read as a
// nested list or a rule.
var listMark = lazyregexp.New(`^(\d*)([-+.)])`)

// noteAsText escapes an agent's note, and shortens it, since hosts such as GitHub refuse a very long text.
func noteAsText(text string) string {
	return listMark().ReplaceAllString(asText(markdown.Shorten(text, 1000)), `$1\$2`)
}

func planAsText(p report.Plan) string { return asText(strings.TrimSuffix(p.ID+": "+p.Title, ": ")) }

// forgeLinks matches URLs, @mentions and issue numbers. Hosts such as GitHub make links of those after rendering
// the Markdown, so a backslash does not stop them.
var forgeLinks = lazyregexp.New("(?i)(?:(?:[a-z]+://|www\\.)[^\\s`]+|[\\w.+-]*@[\\w@./-]*\\w|(?:[#!]|gh-)\\d+)+")

// asText escapes a user's words, so that a host such as GitHub makes no links, mentions, images or markup of them.
func asText(text string) string {
	escape := strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`, "&", `\&`, "~", `\~`, "#", `\#`, "|", `\|`, "$", `\$`,
	).Replace
	var inert strings.Builder
	text, done := markdown.OneLine(text), 0
	for _, link := range forgeLinks().FindAllStringIndex(text, -1) {
		inert.WriteString(escape(text[done:link[0]]) + "`" + text[link[0]:link[1]] + "`")
		done = link[1]
	}
	return inert.String() + escape(text[done:])
}
