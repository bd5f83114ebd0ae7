package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/markdown"
)

func kindStyle(kind runlog.Kind) style {
	switch {
	case kind == runlog.Success:
		return green
	case kind.IsStrike(), kind == runlog.Parked, kind == runlog.Halted:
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
		text = e.Agent + ", for " + cmp.Or(e.Branch, "HEAD") + ", with logs in " + nearPath(e.Log)
	case e.Kind == runlog.Position:
		text = e.Plans.String()
	case e.Kind == runlog.Attempt:
		text = fmt.Sprintf("%s (attempt %d, by %s)", e.Label(), e.Attempt, e.Agent)
	case e.Kind == runlog.Pause:
		text = fmt.Sprintf("%s: %s %s", e.Task, runlog.Span(e.Duration()), e.Message)
	case e.Kind == runlog.Success:
		text = strings.TrimSuffix(fmt.Sprintf("%s (attempt %d, %s): %s", e.Label(), e.Attempt, effort(e), e.Message), ": ")
	case e.Kind.IsOutcome(), e.Kind == runlog.Carried:
		text = fmt.Sprintf("%s (attempt %d, %s): %s", e.Task, e.Attempt, effort(e), e.Message)
	case e.Task != "":
		text = e.Task + ": " + e.Message
	}
	return markdown.OneLine(text)
}

// effort returns "3m05s", and what was spent if that is known.
func effort(e runlog.Event) string {
	return strings.TrimSuffix(runlog.Span(e.Duration())+", "+e.Spent(), ", ")
}

// nearPath shortens a path that is below the working directory.
func nearPath(path string) string {
	here, _ := os.Getwd()
	if near, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(near) {
		path = near
	}
	return printable(path)
}
