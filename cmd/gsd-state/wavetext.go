package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/markdown"
)

func printWaveOverview(overview wave.Overview, all bool) {
	fmt.Printf("Session %s: %s\n\n", markdown.OneLine(overview.Dir), statusWords(overview.Status))
	for _, w := range overview.Waves {
		printWaveHeading(w)
		printWaveTasks(w, all)
	}
	fmt.Printf("\n%s\n", overview.Progress)
	printWaveIssues(overview.Issues)
	printWaveNext(overview.Next)
}

func printWaveHeading(w wave.Wave) {
	const barWidth = 20
	done := w.Verified + w.Skipped
	bar := progressBar(done, len(w.Tasks), barWidth)
	status := statusStyles[w.Status].paint(statusWords(w.Status))
	if len(w.Tasks) == 0 {
		bar = strings.Repeat(" ", barWidth)
		status = faint.paint("no tasks")
	} else if w.WaitsFor != nil && w.Status != wave.Completed {
		status += faint.paint(fmt.Sprintf(", waits for wave %d", *w.WaitsFor))
	}
	name := bold.paint(fmt.Sprintf("Wave %-2d", w.Number))
	count := fmt.Sprintf("%d/%d", done, len(w.Tasks))
	fmt.Printf("%s %s %7s  %s\n", name, bar, count, status)
}

// printWaveTasks lists a wave's tasks. Unless all is set, it leaves out the verified tasks, and shows only the
// first few pending ones, or none if the wave may not start yet.
func printWaveTasks(w wave.Wave, all bool) {
	const mostPending = 5
	pending := 0
	for _, task := range w.Tasks {
		status, words := task.Status, statusWords(task.Status)
		if task.PassedOver {
			status, words = wave.Skipped, "passed over"
		}
		if !all && (status == wave.Verified || status == wave.Pending && w.WaitsFor != nil) {
			continue
		}
		if !all && status == wave.Pending {
			pending++
			if pending > mostPending {
				continue
			}
		}
		label := strings.TrimSpace(markdown.OneLine(task.ID) + "  " + markdown.OneLine(task.Description))
		fmt.Printf("  %s %s\n", statusStyles[status].paint(fmt.Sprintf("%-11s", words)), markdown.Shorten(label, 80))
	}
	if pending > mostPending {
		fmt.Println(faint.paint(fmt.Sprintf("  and %d more pending", pending-mostPending)))
	}
}

func statusWords(status wave.Status) string { return strings.ReplaceAll(string(status), "_", " ") }

var statusStyles = map[wave.Status]style{
	wave.Pending: faint, wave.Skipped: faint, wave.InProgress: yellow,
	wave.Completed: green, wave.Verified: green, wave.Failed: red, wave.Blocked: red,
}

func printWaveIssues(issues []wave.Issue) {
	for _, issue := range issues {
		line := cmp.Or(issue.Task, "the session")
		if issue.Type != "" {
			line += " (" + issue.Type + ")"
		}
		line += ": " + cmp.Or(issue.Description, "no reason given")
		if issue.Resolution != "" {
			line += ". To resolve it: " + issue.Resolution
		}
		fmt.Println(red.paint("Blocked:"), markdown.Shorten(markdown.OneLine(line), 400))
	}
}

func printWaveBriefing(b wave.Briefing) {
	list := func(label string, ids []string, most int) {
		if len(ids) > 0 {
			fmt.Println(bold.paint(label), markdown.OneLine(notice.Abridge(ids, most)))
		}
	}
	fmt.Printf("Session %s: %s\n", markdown.OneLine(b.Dir), b.Progress)
	list("Do not repeat:", b.DoNotRepeat, 40)
	list("Still to verify:", b.Unverified, 10)
	list("Skipped:", b.Skipped, 10)
	list("In progress:", b.InProgress, 10)
	list("Ready to start:", b.Ready, 10)
	printWaveIssues(b.Issues)
	printWaveNext(b.Next)
	for _, note := range b.Notes[max(0, len(b.Notes)-10):] {
		fmt.Println(bold.paint("Note:"), markdown.Shorten(markdown.OneLine(note), 300))
	}
	fmt.Println(bold.paint("Environment:"))
	styles := map[wave.Level]style{wave.OK: green, wave.Warning: yellow, wave.Broken: red}
	for _, finding := range b.Environment {
		fmt.Printf("  %s %s\n", styles[finding.Level].paint(fmt.Sprintf("%-7s", finding.Level)), markdown.OneLine(finding.Detail))
	}
}

func printWaveReport(report wave.Report) {
	sayEach(report.Notes)
	line := fmt.Sprintf("Session %s: %s added, %d kept", markdown.OneLine(report.Summary.Dir), notice.Counted(report.Added, "task"), report.Kept)
	if report.Moved > 0 {
		line += fmt.Sprintf(", %d moved by their outputs or validations", report.Moved)
	}
	if !report.Changed {
		line += "; the file is unchanged"
	}
	fmt.Println(line)
	if report.Backup != "" {
		fmt.Println("The old file is", markdown.OneLine(report.Backup))
	}
	fmt.Println(report.Summary.Progress)
	printWaveNext(report.Summary.Next)
}

func printWaveResult(result wave.Result) {
	fmt.Println(waveResultLine(result))
	printCheckOutput(result.Output)
	if result.Next.Task == result.Task {
		result.Next.LastOutput = "" // the same output was printed just above
	}
	printWaveNext(result.Next)
}

func waveResultLine(result wave.Result) string {
	line := result.Task + ": " + statusWords(result.Status)
	if result.Task == "" {
		line = "The issue is resolved"
	} else if result.Error != "" {
		line += " (" + result.Error + ")"
	}
	return markdown.OneLine(line + ". " + result.Progress)
}

func printWaveNext(next wave.NextStep) {
	fmt.Println(bold.paint("Next:"), next)
	if next.LastError != "" {
		fmt.Println("  It failed before:", next.LastError)
	}
	if next.Reopened != "" {
		fmt.Println("  It was reopened:", next.Reopened)
	}
	printCheckOutput(next.LastOutput)
	if next.Command != "" {
		fmt.Println(" ", markdown.OneLine(next.Command))
	}
}

// printCheckOutput starts each line with a bar, so that a check's output cannot be
// mistaken for gsd-state's own.
func printCheckOutput(output string) {
	for line := range strings.Lines(printable(output)) {
		fmt.Println(faint.paint("  |"), strings.TrimSuffix(line, "\n"))
	}
}
