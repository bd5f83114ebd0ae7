package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	reportTime = "2 Jan 15:04"
	// reportRows bounds the list of plans when no period does.
	reportRows = 20
)

// printReport ends with what needs acting on, which stays on the screen.
func printReport(out io.Writer, r *report.Report) {
	fmt.Fprintf(out, "%s, %s\n%s\n", markdown.OneLine(r.Project), r.Period(time.Local), bold.paint(r.Headline()))
	printReportTasks(out, r)
	printReportPhases(out, r)
	printReportWork(out, r)
	for _, stuck := range r.Stuck {
		fmt.Fprintf(out, "\n%s %s, %s\n", red.paint("Stuck:"), planLabel(stuck.Plan), stuck.Streak())
		for _, failure := range stuck.Failures[max(len(stuck.Failures)-3, 0):] {
			fmt.Fprintf(out, "  %s  %s  %s\n", faint.paint(failure.Time.Local().Format(reportTime)), failure.Outcome, failure.Text)
		}
	}
	if len(r.LeftBehind) > 0 {
		fmt.Fprintf(out, "\n%s\n", yellow.paint("Left behind:"))
		for _, left := range r.LeftBehind {
			fmt.Fprintf(out, "  %s\n", markdown.Shorten(planLabel(left), 96))
		}
	}
	if len(r.Doubts) > 0 {
		fmt.Fprint(out, "\n", drawDoubts(r.Doubts, fewDoubts))
	}
	printRuns(out, r.Runs)
	fmt.Fprintf(out, "\nNext: %s\n", r.Next.Description)
	if r.Next.NeedsPerson {
		fmt.Fprintf(out, "  %s %s\n", yellow.paint("Needs a person:"), printable(r.Next.Reason))
	}
	if r.Next.Command != "" {
		fmt.Fprintf(out, "  %s\n", bold.paint(r.Next.Command))
	}
}

func printReportTasks(out io.Writer, r *report.Report) {
	tasks := r.Tasks
	if len(tasks) == 0 {
		return
	}
	const columns = "  %12s  %8s  %6s  %7s  %s\n"
	fmt.Fprint(out, "\n", faint.paint(fmt.Sprintf(columns, "when", "attempts", "failed", "took", r.Unit())))
	if hidden := len(tasks) - reportRows; hidden > 1 && r.Since.IsZero() {
		fmt.Fprintln(out, faint.paint(fmt.Sprintf("  (%d earlier ones: use --since, --json or --html)", hidden)))
		tasks = tasks[hidden:]
	}
	for _, task := range tasks {
		label := markdown.Shorten(planLabel(task.Plan), max(56, len(task.ID)+40))
		if task.State != report.Complete {
			label += yellow.paint(" (" + string(task.State) + ")")
		}
		fmt.Fprintf(out, columns, task.Last.Local().Format(reportTime), strconv.Itoa(task.Attempts), strconv.Itoa(task.Failures), report.Span(task.Took()), label)
	}
	if median := r.Median(); median > 0 && r.Completed > 1 {
		fmt.Fprintf(out, columns, "", "", "", report.Span(median), faint.paint("median"))
	}
}

func printReportPhases(out io.Writer, r *report.Report) {
	fmt.Fprintf(out, "\nProgress: %d%% (%d/%s)\n", r.Percent, r.Plans.Completed, counted(r.Plans.Total, r.Unit()))
	counts, gains := 0, 0
	gain := func(phase report.Phase) string {
		if r.Since.IsZero() || phase.InPeriod == 0 {
			return ""
		}
		return " +" + strconv.Itoa(phase.InPeriod)
	}
	for _, phase := range r.Phases {
		counts, gains = max(counts, len(phase.Count())), max(gains, len(gain(phase)))
	}
	for _, phase := range r.Phases {
		name := phaseName(phase.ID, phase.Name, r.Lists) + stateNote(phase.State)
		if phase.Current {
			name = bold.paint(name + " (current)")
		}
		fmt.Fprintf(out, "  %s %*s%s  %s\n", progressBar(phase.Completed, phase.Total, 20), counts, phase.Count(),
			green.paint(fmt.Sprintf("%-*s", gains, gain(phase))), name)
	}
	if len(r.Archived) > 0 {
		names := make([]string, len(r.Archived))
		for i, list := range r.Archived {
			names[i] = list.ID
		}
		slices.Reverse(names)
		fmt.Fprintln(out, faint.paint(markdown.Shorten(printable("  "+counted(len(names), "list")+" archived: "+strings.Join(names, ", ")), 100)))
	}
}

func planLabel(p report.Plan) string { return strings.TrimSpace(p.ID + " " + p.Title) }
