package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/markdown"
)

// A taskRow is the cells before a task's name, and the name.
type taskRow struct {
	cells [6]string
	label string
}

// printReportTasks lists what was done and needs nobody, with one row of figures
// for the tasks that one change completed.
func printReportTasks(out io.Writer, r *report.Report) {
	tasks := r.Unconcerned()
	groups := report.ByChange(tasks)
	if len(groups) > 0 {
		fmt.Fprintf(out, "\n%s\n", green.paint(report.DoneHeading(tasks)+":"))
	}
	if hidden := len(groups) - reportRows; hidden > 1 && r.Since.IsZero() {
		fmt.Fprintln(out, faint.paint(fmt.Sprintf("  (%d earlier ones: use --since, --json or --html)", len(slices.Concat(groups[:hidden]...)))))
		groups = groups[hidden:]
	}
	anyChecked := slices.ContainsFunc(r.Tasks, report.Task.IsChecked)
	rows := []taskRow{{[...]string{"when", "attempts", "took", "size", "checks", "cost"}, r.Unit()}}
	for _, together := range groups {
		rows = append(rows, rowsOf(together, anyChecked)...)
	}
	if median := r.Median(); median > 0 && r.Completed > 1 && len(groups) > 1 {
		rows = append(rows, taskRow{[6]string{2: report.Span(median)}, faint.paint("median")})
	}
	if len(groups) > 0 {
		printTable(out, rows)
	}
	if checked := report.Checked(r.Tasks); checked != "" {
		fmt.Fprintf(out, "\n%s\n", markdown.OneLine(checked))
	}
}

func rowsOf(together []report.Task, withChecks bool) []taskRow {
	task, others := report.Lead(together)
	row := taskRow{label: shortLabel(task.Plan)}
	if task.State != report.Complete {
		row.label += yellow.paint(" (" + string(task.State) + ")")
	}
	if reasons := report.Reasons(together...); reasons != "" {
		row.label += "  " + yellow.paint(report.TestsChanged+":") + " " + markdown.Shorten(reasons, reasonWidth)
	}
	var took, checks string
	if task.Seconds > 0 {
		took = report.Span(task.Took())
	}
	switch {
	case task.IsChecked():
		checks = "passed"
	case task.HasBlindChecks():
		checks = "unchecked"
	case withChecks && task.IsUnchecked():
		checks = "none"
	}
	row.cells = [...]string{task.Last.Local().Format(reportTime), strconv.Itoa(task.Attempts), took, task.Size(), checks, task.Cost()}
	rows := []taskRow{row}
	for _, line := range companions(others) {
		rows = append(rows, taskRow{label: line})
	}
	return rows
}

// printNotes follows the table, since a night's notes may fill a screen.
func printNotes(out io.Writer, r *report.Report) {
	items := report.AgentNotes(r.Tasks)
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", bold.paint("Notes:"))
	if hidden := len(items) - reportRows; hidden > 1 && r.Since.IsZero() {
		fmt.Fprintln(out, faint.paint(fmt.Sprintf("  (those on %d earlier ones: use --since, --json or --html)", hidden)))
		items = items[hidden:]
	}
	for _, item := range items {
		printItem(out, item)
	}
}

// printTable leaves out the columns that have only their heading.
func printTable(out io.Writer, rows []taskRow) {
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
