package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	reportTime = "2 Jan 15:04"
	// reportRows bounds a list when no period does, and fewRows one that matters less.
	reportRows = 12
	fewRows    = 5
	// labelWidth keeps a task with a long title on one line.
	labelWidth = 64
	// reasonWidth bounds what follows it there.
	reasonWidth = 200
)

// printReport is for someone with two minutes: first what needs them, then what
// was done, and each thing once.
func printReport(out io.Writer, r *report.Report) {
	fmt.Fprintf(out, "%s, %s\n%s\n", markdown.OneLine(r.Project), r.Period(time.Local), bold.paint(r.Headline()))
	for _, running := range liveLines(r.Run, time.Now()) {
		fmt.Fprintf(out, "Running: %s\n", printable(running))
	}
	concerns := r.Concerns(time.Local)
	printConcerns(out, concerns, r.Since.IsZero())
	printReportTasks(out, r)
	printNotes(out, r)
	printReportPhases(out, r)
	printReportWork(out, r)
	printLeftBehind(out, r.LeftBehind)
	if len(r.Doubts) > 0 {
		fmt.Fprint(out, "\n", drawDoubts(r.Doubts, fewDoubts))
	}
	printRuns(out, r.Runs)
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

// printConcerns may cut the long lists of a whole history, but never those of a night.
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
		items := c.Items
		if mayCut && len(items) > reportRows+1 {
			items = items[:reportRows]
		}
		for _, item := range items {
			printItem(out, item)
		}
		if more := len(c.Items) - len(items); more > 0 {
			fmt.Fprintf(out, "  and %d more: use --since, --json or --html\n", more)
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

// companions names the tasks that were completed together with another.
func companions(tasks []report.Plan) (lines []string) {
	if len(tasks) > 2 {
		return []string{markdown.Shorten(markdown.OneLine(report.AndMore(tasks)), labelWidth)}
	}
	for _, task := range tasks {
		lines = append(lines, "and "+shortLabel(task))
	}
	return lines
}

func printReportPhases(out io.Writer, r *report.Report) {
	fmt.Fprintf(out, "\nProgress: %d%% (%d/%s)\n", r.Percent, r.Plans.Completed, notice.Counted(r.Plans.Total, r.Unit()))
	phases, finished := r.Folded()
	if len(finished) > 0 {
		fmt.Fprintf(out, "  %s %s\n", green.paint("✓"), r.Finished())
	}
	counts, gains := 0, 0
	gain := func(phase report.Phase) string {
		if r.Since.IsZero() || phase.InPeriod == 0 {
			return ""
		}
		return " +" + strconv.Itoa(phase.InPeriod)
	}
	for _, phase := range phases {
		counts, gains = max(counts, len(phase.Count())), max(gains, len(gain(phase)))
	}
	for _, phase := range phases {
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
		fmt.Fprintln(out, faint.paint(markdown.Shorten(printable("  "+notice.Counted(len(names), "list")+" archived: "+strings.Join(names, ", ")), 100)))
	}
}

func printLeftBehind(out io.Writer, left []report.Plan) {
	if len(left) > 0 {
		fmt.Fprintf(out, "\n%s\n", yellow.paint("Left behind:"))
	}
	for i, p := range left {
		if i == fewRows && len(left) > fewRows+1 {
			fmt.Fprintf(out, "  and %d more: use --json or --html\n", len(left)-i)
			return
		}
		fmt.Fprintf(out, "  %s\n", shortLabel(p))
	}
}

func planLabel(p report.Plan) string { return markdown.OneLine(p.ID + " " + p.Title) }

// shortLabel cuts the title, which has the same room after any id. The id stays whole, for commands.
func shortLabel(p report.Plan) string {
	return markdown.Shorten(planLabel(p), len(p.ID)+labelWidth)
}
