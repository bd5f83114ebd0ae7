package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/internal/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

func kindStyle(kind runlog.Kind) style {
	switch {
	case kind == runlog.Success:
		return green
	case kind.IsStrike(), kind == runlog.Parked:
		return red
	case kind.IsLeft(), kind == runlog.Wait, kind == runlog.Asked, kind == runlog.Stopping:
		return yellow
	}
	return faint
}

// eventLine is an event as one line of a log.
func eventLine(e runlog.Event) string {
	word := string(e.Kind)
	if e.Kind == runlog.NeedsPerson {
		word = "person"
	}
	return fmt.Sprintf("%s %s %s\n", faint.paint(e.Time.Local().Format(time.TimeOnly)), kindStyle(e.Kind).paint(fmt.Sprintf("%-8s", word)), eventText(e))
}

func eventText(e runlog.Event) string {
	text := e.Message
	switch {
	case e.Kind == runlog.Start:
		text = e.Agent + ", with logs in " + nearPath(e.Log)
	case e.Kind == runlog.Position:
		text = e.Plans.String()
	case e.Kind == runlog.Attempt:
		text = fmt.Sprintf("%s (attempt %d, by %s)", e.Label(), e.Attempt, e.Agent)
	case e.Kind == runlog.Pause:
		text = fmt.Sprintf("%s: %s %s", e.Task, runlog.Span(e.Duration()), e.Message)
	case e.Kind == runlog.Success:
		text = strings.TrimSuffix(fmt.Sprintf("%s (attempt %d, %s): %s", e.Label(), e.Attempt, runlog.Span(e.Duration()), e.Message), ": ")
	case e.Kind.IsOutcome(), e.Kind == runlog.Carried:
		text = fmt.Sprintf("%s (attempt %d, %s): %s", e.Task, e.Attempt, runlog.Span(e.Duration()), e.Message)
	case e.Task != "":
		text = e.Task + ": " + e.Message
	}
	return markdown.OneLine(text)
}

// nearPath shortens a path that is below the working directory.
func nearPath(path string) string {
	here, _ := os.Getwd()
	if near, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(near) {
		path = near
	}
	return printable(path)
}

// printRuns tells of the last run in full, and of the others in a line each.
func printRuns(out io.Writer, runs []runlog.Run) {
	for i := range runs {
		fmt.Fprintln(out)
		if run := &runs[i]; i == len(runs)-1 {
			printRun(out, run)
		} else {
			fmt.Fprintf(out, "%s\n%s; logs in %s\n", runTitle(run), run.Headline(), nearPath(run.Logs))
		}
	}
}

func runTitle(run *runlog.Run) string {
	return fmt.Sprintf("Run of %s, %s: %s", run.Started.Local().Format(reportTime), runlog.Span(run.Last.Sub(run.Started)), markdown.OneLine(run.State()))
}

// printRun ends with what needs acting on, which stays on the screen.
func printRun(out io.Writer, run *runlog.Run) {
	fmt.Fprintf(out, "%s\n%s; now at %s\nLogs: %s\n", bold.paint(runTitle(run)), run.Headline(), run.Plans, nearPath(run.Logs))
	printDone(out, run.Only(runlog.Success))
	for _, kind := range []runlog.Kind{runlog.Parked, runlog.NeedsPerson, runlog.Claimed} {
		left := run.LeftAs(kind)
		if len(left) > 0 {
			fmt.Fprintf(out, "\n%s\n", kindStyle(kind).paint(kind.Heading()+":"))
		}
		for _, e := range left {
			fmt.Fprintf(out, "  %s\n    %s\n", markdown.OneLine(e.Label()), markdown.OneLine(e.Message))
			for _, log := range e.Logs() {
				fmt.Fprintf(out, "    %s %s\n", faint.paint("log"), nearPath(log))
			}
			printBranches(out, e)
		}
	}
}

func printDone(out io.Writer, done []runlog.Event) {
	if len(done) == 0 {
		return
	}
	label := func(e runlog.Event) string { return markdown.Shorten(markdown.OneLine(e.Label()), 40) }
	width := 0
	for _, e := range done {
		width = max(width, utf8.RuneCountInString(label(e)))
	}
	fmt.Fprintf(out, "\n%s\n", green.paint("Done:"))
	for _, e := range done {
		log := ""
		if e.Log != "" {
			log = "  " + faint.paint(filepath.Base(e.Log))
		}
		fmt.Fprintf(out, "  %-*s  %6s  %s%s\n", width, label(e), runlog.Span(e.Duration()), printable(e.Agent), log)
		printBranches(out, e)
	}
}

func printBranches(out io.Writer, e runlog.Event) {
	if len(e.Branches) > 0 {
		fmt.Fprintf(out, "    %s %s\n", faint.paint("kept"), printable(strings.Join(e.Branches, ", ")))
	}
}
