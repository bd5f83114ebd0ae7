package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// DayAndTime is the layout of the times in a report's lists.
const DayAndTime = "2 Jan 15:04"

// Span returns a length of time as people say it: "45s", "12m", "3h 05m", "2d 4h".
func Span(d time.Duration) string {
	switch minutes, hours := int(d.Round(time.Minute).Minutes()), int(d.Round(time.Hour).Hours()); {
	case d <= 0:
		return "-"
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case minutes < 60:
		return fmt.Sprintf("%dm", minutes)
	case minutes < 24*60:
		return fmt.Sprintf("%dh %02dm", minutes/60, minutes%60)
	default:
		return fmt.Sprintf("%dd %dh", hours/24, hours%24)
	}
}

// Unit returns "plan", or "task" for task lists.
func (r *Report) Unit() string {
	if r.Lists {
		return "task"
	}
	return "plan"
}

// PhaseUnit returns "phase", or "list" for task lists.
func (r *Report) PhaseUnit() string {
	if r.Lists {
		return "list"
	}
	return "phase"
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// Headline sums up the period in a sentence.
func (r *Report) Headline() string {
	if !slices.ContainsFunc(r.Events, func(e Event) bool { return !e.IsNote() }) {
		return "No " + r.Unit() + " was completed or attempted."
	}
	headline := notice.Counted(r.Completed, r.Unit()) + " completed"
	if r.Failures > 0 {
		headline += ", " + notice.Counted(r.Failures, "attempt") + " failed"
	}
	return headline + "."
}

// Period returns the times that the report covers, as in "since Mon 2 Jan 2006 15:04 UTC".
func (r *Report) Period(zone *time.Location) string {
	const layout = "Mon 2 Jan 2006 15:04"
	switch {
	case !r.Since.IsZero():
		return "since " + r.Since.In(zone).Format(layout+" MST")
	case len(r.Events) == 0:
		return "whole history"
	}
	first, last := r.Events[0].Time.In(zone), r.Events[len(r.Events)-1].Time.In(zone)
	if len(r.BurnUp) > 0 && r.BurnUp[0].Time.Before(first) {
		first = r.BurnUp[0].Time.In(zone)
	}
	if first.Format(time.DateOnly) == last.Format(time.DateOnly) {
		return first.Format(layout) + " to " + last.Format("15:04 MST")
	}
	return first.Format(layout) + " to " + last.Format(layout+" MST")
}

// Count returns the phase's completed and total plans, as "2/3", or "unplanned" if it has none.
func (p Phase) Count() string {
	if p.Total == 0 {
		return "unplanned"
	}
	return strconv.Itoa(p.Completed) + "/" + strconv.Itoa(p.Total)
}

// isFinished reports whether a phase is closed, or is complete and needs no more attention.
func (p Phase) isFinished() bool {
	needsWork := p.State == string(plan.Gaps) || p.State == string(plan.Human)
	return p.State == string(plan.Closed) || p.Total > 0 && p.Completed == p.Total && !p.Current && !needsWork
}

// SplitPhases splits the phases into those that get a progress bar, and the finished ones, which
// share one line if there are several.
func (r *Report) SplitPhases() (shown, finished []Phase) {
	finished = seq.Filter(r.Phases, Phase.isFinished)
	if len(finished) < 2 {
		return r.Phases, nil
	}
	return slices.DeleteFunc(slices.Clone(r.Phases), Phase.isFinished), finished
}

// FinishedLine returns the line for the finished phases: "37 finished lists, 2 of them in this
// period".
func (r *Report) FinishedLine(finished []Phase) string {
	recent, unverified := 0, 0
	for _, phase := range finished {
		if phase.InPeriod > 0 && !r.Since.IsZero() {
			recent++
		}
		if phase.State == string(plan.Unverified) {
			unverified++
		}
	}
	line := notice.Counted(len(finished), "finished "+r.PhaseUnit())
	if recent > 0 {
		line += fmt.Sprintf(", %d of them in this period", recent)
	}
	if unverified > 0 {
		line += fmt.Sprintf(" (%d not verified)", unverified)
	}
	return line
}

// Advice returns the command to suggest for the next step. It returns "" if that command only records a success,
// which is for the agent that did the work to run, not for the report's reader.
func (n Next) Advice() string {
	if strings.HasPrefix(n.Command, "gsd-state ") && strings.Contains(n.Command, " success") {
		return ""
	}
	return n.Command
}
