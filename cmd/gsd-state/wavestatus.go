package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/markdown"
)

func waveStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Draw the waves, each with a bar of its verified or skipped tasks",
		Long:    "It lists the tasks that are under way, and the first that may start.",
		Example: "gsd-state wave status\ngsd-state wave status --json",
	}
	flags := cmd.Flags()
	all := flags.Bool("all", false, "list every task")
	asJSON := flags.Bool("json", false, "print JSON, with every task")
	cmd.RunE = onSession(flags, func(session *wave.Session, _ []string) error {
		overview, err := session.Overview()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(overview)
		}
		fmt.Printf("Session %s: %s\n\n", markdown.OneLine(overview.Dir), statusWords(overview.Status))
		for _, w := range overview.Waves {
			printWave(w, *all)
		}
		fmt.Printf("\n%s\n", overview.Progress)
		printWaveIssues(overview.Issues)
		printWaveNext(overview.Next)
		return nil
	})
	return cmd
}

func printWave(w wave.Wave, all bool) {
	const mostPending = 5
	printWaveHeading(w)
	pending := 0
	for _, task := range w.Tasks {
		status, words := task.Status, statusWords(task.Status)
		if task.PassedOver {
			status, words = wave.Skipped, "passed over"
		}
		if !all && status == wave.Verified {
			continue
		}
		if !all && status == wave.Pending {
			if w.WaitsFor != nil {
				continue
			}
			pending++
			if pending > mostPending {
				continue
			}
		}
		label := strings.TrimSpace(markdown.OneLine(task.ID) + "  " + markdown.OneLine(task.Description))
		fmt.Printf("  %s %s\n", statusStyle(status).paint(fmt.Sprintf("%-11s", words)), markdown.Shorten(label, 80))
	}
	if pending > mostPending {
		fmt.Println(faint.paint(fmt.Sprintf("  and %d more pending", pending-mostPending)))
	}
}

func printWaveHeading(w wave.Wave) {
	const barWidth = 20
	done := w.Verified + w.Skipped
	bar := progressBar(done, len(w.Tasks), barWidth)
	status := statusStyle(w.Status).paint(statusWords(w.Status))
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

func statusWords(status wave.Status) string { return strings.ReplaceAll(string(status), "_", " ") }

func statusStyle(status wave.Status) style {
	switch status {
	case wave.Completed, wave.Verified:
		return green
	case wave.Failed, wave.Blocked:
		return red
	case wave.InProgress:
		return yellow
	}
	return faint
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

func waveResumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "resume",
		Short:   "Say what not to repeat and what is next, and check the environment",
		Long:    "Run it first after a lost context. It changes nothing.",
		Example: "gsd-state wave resume",
	}
	flags := cmd.Flags()
	asJSON := flags.Bool("json", false, "print JSON, with the lists in full")
	cmd.RunE = onSession(flags, func(session *wave.Session, _ []string) error {
		briefing, err := session.Resume()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(briefing)
		}
		printBriefing(briefing)
		return nil
	})
	return cmd
}

func printBriefing(b wave.Briefing) {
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
	for _, note := range b.Context[max(0, len(b.Context)-10):] {
		fmt.Println(bold.paint("Note:"), markdown.Shorten(markdown.OneLine(note), 300))
	}
	fmt.Println(bold.paint("Environment:"))
	styles := map[wave.Level]style{wave.OK: green, wave.Warning: yellow, wave.Broken: red}
	for _, finding := range b.Environment {
		fmt.Printf("  %s %s\n", styles[finding.Level].paint(fmt.Sprintf("%-7s", finding.Level)), markdown.OneLine(finding.Detail))
	}
}
