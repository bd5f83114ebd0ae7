package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	// maxRows limits each list in a report on the whole history. fewRows limits the list "Left behind" in any
	// report.
	maxRows = 12
	fewRows = 5
	// titleWidth keeps a task with a long title on one line.
	titleWidth = 64
	// reasonWidth is the room after a title for the agent's reason for changing tests.
	reasonWidth = 200
)

// printReport prints a report for a reader in a hurry: first what needs them, then what was done, and each thing
// once.
func printReport(out io.Writer, r *report.Report) {
	fmt.Fprintf(out, "%s, %s\n%s\n", markdown.OneLine(r.Project), r.Period(time.Local), bold.paint(r.Headline()))
	for _, running := range runningLines(r.Run, time.Now()) {
		fmt.Fprintf(out, "Running: %s\n", printable(running))
	}
	concerns := r.Concerns(time.Local)
	printConcerns(out, concerns, r.Since.IsZero())
	printDone(out, r)
	printProgress(out, r)
	printBoard(out, r)
	printLeftBehind(out, r.LeftBehind)
	if len(r.Doubts) > 0 {
		fmt.Fprintln(out)
		printDoubts(out, r.Doubts, fewDoubts)
	}
	for _, run := range r.Runs {
		fmt.Fprintf(out, "\n%s\n  %s; logs in %s\n", runTitle(run), run.Headline(), nearPath(run.Logs))
	}
	if r.IsNextAmong(concerns) {
		return
	}
	fmt.Fprintf(out, "\nNext: %s\n", markdown.OneLine(r.Next.Description))
	if r.Next.NeedsPerson {
		fmt.Fprintf(out, "  %s %s\n", yellow.paint("Needs a person:"), markdown.OneLine(r.Next.Reason))
	}
	if command := r.Next.Advice(); command != "" {
		fmt.Fprintf(out, "  %s\n", bold.paint(printable(command)))
	}
}

// printConcerns prints what needs the reader. With mayCut, as in a report on the whole history,
// it shortens long lists.
func printConcerns(out io.Writer, concerns []report.Concern, mayCut bool) {
	if attention := report.Attention(concerns); attention != "" {
		fmt.Fprintln(out, yellow.paint(attention))
	}
	for _, c := range concerns {
		look := yellow
		if c.Alarm {
			look = red
		}
		fmt.Fprintf(out, "\n%s\n", look.paint(c.Heading+":"))
		for i, item := range c.Items {
			if mayCut && i == maxRows && len(c.Items) > maxRows+1 {
				fmt.Fprintf(out, "  and %d more: use --since, --json or --html\n", len(c.Items)-i)
				break
			}
			printItem(out, item)
		}
		if c.Command != "" {
			fmt.Fprintf(out, "  %s\n", faint.paint("hint: "+c.Hint+" `"+printable(c.Command)+"`"))
		}
	}
}

func printItem(out io.Writer, item report.Item) {
	head := bold.paint(shortLabel(item.Tasks[0]))
	if item.Remark != "" {
		head += faint.paint(" (" + item.Remark + ")")
	}
	fmt.Fprintf(out, "  %s\n", head)
	for _, line := range companions(item.Tasks[1:]) {
		fmt.Fprintf(out, "  %s\n", line)
	}
	for _, line := range item.Lines {
		text := indented(printable(line.Text), 4)
		if line.IsFile {
			text = nearPath(line.Text)
		}
		if line.Label != "" {
			text = yellow.paint(line.Label) + "  " + text
		}
		if line.Rest != "" {
			text += "…\n    " + faint.paint("(`gsd-state show "+printable(shell.Word(item.Tasks[0].ID))+"` has the rest)")
		}
		fmt.Fprintf(out, "    %s\n", text)
	}
}

// companions returns the lines that name the tasks which were completed together with another.
func companions(tasks []report.Plan) []string {
	if len(tasks) > 2 {
		return []string{markdown.Shorten(markdown.OneLine(report.AndMore(tasks)), titleWidth)}
	}
	return seq.Map(tasks, func(task report.Plan) string { return "and " + shortLabel(task) })
}

// lastRows splits a list into the rows to hide and those to show. Only a report on the whole
// history hides any.
func lastRows[T any](r *report.Report, rows []T) (hidden, shown []T) {
	if cut := len(rows) - maxRows; cut > 1 && r.Since.IsZero() {
		return rows[:cut], rows[cut:]
	}
	return nil, rows
}

// printHeading prints a list's heading if any rows are shown, and how many earlier rows are hidden.
func printHeading(out io.Writer, heading string, hidden, shown int) {
	if shown > 0 {
		fmt.Fprintf(out, "\n%s\n", heading)
	}
	if hidden > 0 {
		fmt.Fprintln(out, faint.paint(fmt.Sprintf("  (%d earlier ones: use --since, --json or --html)", hidden)))
	}
}

// printDone prints the table of the tasks that need no attention, and then the agents' notes, which may fill a
// screen.
func printDone(out io.Writer, r *report.Report) {
	all := r.DoneRows()
	hidden, done := lastRows(r, all)
	hiddenTasks := 0
	for _, row := range hidden {
		hiddenTasks += 1 + len(row.Others)
	}
	printHeading(out, green.paint(report.DoneHeading(all)+":"), hiddenTasks, len(done))
	othersWereChecked := report.AnyChecked(r.Tasks)
	rows := []tableRow{{[...]string{"when", "attempts", "took", "size", "checks", "cost"}, r.Unit()}}
	for _, task := range done {
		rows = append(rows, tableRowOf(task, othersWereChecked))
		for _, line := range companions(task.Others) {
			rows = append(rows, tableRow{label: line})
		}
	}
	if median := r.Median(); median > 0 && r.Completed > 1 && len(done) > 1 {
		rows = append(rows, tableRow{[6]string{2: report.Span(median)}, faint.paint("median")})
	}
	if len(done) > 0 {
		printTable(out, rows)
	}
	if checks := report.CheckSummary(r.Tasks); checks != "" {
		fmt.Fprintf(out, "\n%s\n", markdown.OneLine(checks))
	}
	hiddenNotes, notes := lastRows(r, report.AgentNotes(r.Tasks))
	printHeading(out, bold.paint("Notes:"), len(hiddenNotes), len(notes))
	for _, item := range notes {
		printItem(out, item)
	}
}

// A tableRow is a task's figures, and the label after them that names the task.
type tableRow struct {
	cells [6]string
	label string
}

func tableRowOf(task report.DoneRow, othersWereChecked bool) tableRow {
	label := shortLabel(task.Plan)
	if task.State != report.Complete {
		label += yellow.paint(" (" + string(task.State) + ")")
	}
	if task.Reasons != "" {
		label += "  " + yellow.paint(report.TestsChanged+":") + " " + markdown.Shorten(task.Reasons, reasonWidth)
	}
	var took, checks string
	if task.Seconds > 0 {
		took = report.Span(task.Took())
	}
	switch {
	case task.IsChecked():
		checks = "passed"
	case task.Unchecked:
		checks = "unchecked"
	case othersWereChecked && task.NeverChecked():
		checks = "none"
	}
	return tableRow{[...]string{dayAndTime(task.Last), strconv.Itoa(task.Attempts), took, task.Size(), checks, task.Cost()}, label}
}

// printTable prints rows, of which the first has the headings. It leaves out the empty columns.
func printTable(out io.Writer, rows []tableRow) {
	var widths [6]int
	for _, row := range rows[1:] {
		for i, cell := range row.cells {
			if cell != "" {
				widths[i] = max(widths[i], utf8.RuneCountInString(cell), len(rows[0].cells[i]))
			}
		}
	}
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row.cells {
			if widths[i] > 0 {
				fmt.Fprintf(&line, "  %*s", widths[i], cell)
			}
		}
		line.WriteString("  " + row.label)
		if n == 0 {
			fmt.Fprintln(out, faint.paint(line.String()))
		} else {
			fmt.Fprintln(out, line.String())
		}
	}
}

func printProgress(out io.Writer, r *report.Report) {
	fmt.Fprintf(out, "\nProgress: %d%% (%d/%s)\n", r.Percent, r.Plans.Completed, notice.Counted(r.Plans.Total, r.Unit()))
	phases, finished := r.SplitPhases()
	if len(finished) > 0 {
		fmt.Fprintf(out, "  %s %s\n", green.paint("✓"), r.FinishedLine(finished))
	}
	gain := func(phase report.Phase) string {
		if r.Since.IsZero() || phase.InPeriod == 0 {
			return ""
		}
		return " +" + strconv.Itoa(phase.InPeriod)
	}
	countWidth, gainWidth := 0, 0
	for _, phase := range phases {
		countWidth, gainWidth = max(countWidth, len(phase.Count())), max(gainWidth, len(gain(phase)))
	}
	for _, phase := range phases {
		name := phaseName(phase.ID, phase.Name, r.Lists) + stateNotes[phase.State]
		if phase.Current {
			name = bold.paint(name + " (current)")
		}
		fmt.Fprintf(out, "  %s %*s%s  %s\n", progressBar(phase.Completed, phase.Total, 20), countWidth, phase.Count(),
			green.paint(fmt.Sprintf("%-*s", gainWidth, gain(phase))), name)
	}
	if names := seq.Map(r.Archived, func(list report.Phase) string { return list.ID }); len(names) > 0 {
		slices.Reverse(names)
		fmt.Fprintln(out, faint.paint(markdown.Shorten(printable("  "+notice.Counted(len(names), "list")+" archived: "+strings.Join(names, ", ")), 100)))
	}
}

func printBoard(out io.Writer, r *report.Report) {
	items := r.BoardOutsideRuns()
	describe := func(item board.Item) string {
		item.Description = markdown.Shorten(item.Description, titleWidth)
		return itemLine(item, time.Now())
	}
	hidden, completed := lastRows(r, items.CompletedItems)
	printHeading(out, "Completed on the board:", len(hidden), len(completed))
	for _, item := range completed {
		fmt.Fprintf(out, "  %12s  %s\n", dayAndTime(item.CompletedAt), describe(item))
	}
	printHeading(out, yellow.paint("Claimed:"), 0, len(items.Claims))
	for _, item := range items.Claims {
		fmt.Fprintf(out, "  %s\n", describe(item))
	}
}

func printLeftBehind(out io.Writer, left []report.Plan) {
	printHeading(out, yellow.paint("Left behind:"), 0, len(left))
	for i, p := range left {
		if i == fewRows && len(left) > fewRows+1 {
			fmt.Fprintf(out, "  and %d more: use --json or --html\n", len(left)-i)
			return
		}
		fmt.Fprintf(out, "  %s\n", shortLabel(p))
	}
}

func planLabel(p report.Plan) string { return markdown.OneLine(p.ID + " " + p.Title) }

// shortLabel returns a plan's id and title, with a long title cut short. The id stays whole, so that the reader
// can give it to a command.
func shortLabel(p report.Plan) string {
	return markdown.Shorten(planLabel(p), len(p.ID)+titleWidth)
}

func dayAndTime(t time.Time) string { return t.Local().Format(report.DayAndTime) }
