package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/notice"
)

// ParseSince reads the start of a period: "12h", "2 days ago", "yesterday",
// "2026-01-19", "2026-01-19 18:00" or "18:00", in the zone of now.
func ParseSince(text string, now time.Time) (since time.Time, ok bool) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		in := now.Location()
		bare, utc := strings.CutSuffix(text, " UTC") // as the history table has it
		if utc {
			in = time.UTC
		}
		if since, err := time.ParseInLocation(layout, bare, in); err == nil {
			return since, true
		}
	}
	daysAgo := func(days, hour, minute int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()-days, hour, minute, 0, 0, now.Location())
	}
	if clock, err := time.Parse("15:04", text); err == nil {
		since = daysAgo(0, clock.Hour(), clock.Minute())
		if since.After(now) {
			since = daysAgo(1, clock.Hour(), clock.Minute())
		}
		return since, true
	}
	switch text = strings.ToLower(text); text {
	case "today", "midnight":
		return daysAgo(0, 0, 0), true
	case "yesterday":
		return daysAgo(1, 0, 0), true
	}
	if span, _ := time.ParseDuration(text); span > 0 { // it is 0 for any other text
		return now.Add(-span), true
	}
	return parseAgo(text, now)
}

// parseAgo reads "2d", "2 days ago" and git's "2.days.ago".
func parseAgo(text string, now time.Time) (time.Time, bool) {
	unit := strings.TrimLeft(text, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(text, unit))
	if err != nil {
		return time.Time{}, false
	}
	if n > 99_999 { // more digits are the start of a commit's hash
		return time.Time{}, false
	}
	switch strings.TrimSuffix(strings.Trim(strings.TrimSuffix(unit, "ago"), " ."), "s") {
	case "m", "min", "minute":
		return now.Add(-time.Duration(n) * time.Minute), true
	case "h", "hour":
		return now.Add(-time.Duration(n) * time.Hour), true
	case "d", "day":
		return now.AddDate(0, 0, -n), true
	case "w", "week":
		return now.AddDate(0, 0, -7*n), true
	case "month":
		return now.AddDate(0, -n, 0), true
	case "y", "year":
		return now.AddDate(-n, 0, 0), true
	}
	return time.Time{}, false
}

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

// group returns "phase", or "list" for task lists.
func (r *Report) group() string {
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

// Streak returns "failed once" or "failed 3 times in a row".
func (s Stuck) Streak() string {
	if len(s.Failures) == 1 {
		return "failed once"
	}
	return fmt.Sprintf("failed %d times in a row", len(s.Failures))
}

// Period names the period, in a time zone.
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

// Count returns "2/3", or "unplanned".
func (p Phase) Count() string {
	if p.Total == 0 {
		return "unplanned"
	}
	return strconv.Itoa(p.Completed) + "/" + strconv.Itoa(p.Total)
}

// IsFinished reports whether a phase is closed, or is complete and needs no more attention.
func (p Phase) IsFinished() bool {
	needsWork := p.State == string(plan.Gaps) || p.State == string(plan.Human)
	return p.State == string(plan.Closed) || p.Total > 0 && p.Completed == p.Total && !p.Current && !needsWork
}

// Folded splits the phases into those that get a progress bar, and the finished ones, which
// share one line if there are several.
func (r *Report) Folded() (shown, finished []Phase) {
	finished = slices.DeleteFunc(slices.Clone(r.Phases), func(p Phase) bool { return !p.IsFinished() })
	if len(finished) < 2 {
		return r.Phases, nil
	}
	return slices.DeleteFunc(slices.Clone(r.Phases), Phase.IsFinished), finished
}

// Finished returns the line for the finished phases: "37 finished lists, 2 of them in this
// period".
func (r *Report) Finished() string {
	_, finished := r.Folded()
	recent, unverified := 0, 0
	for _, phase := range finished {
		if phase.InPeriod > 0 && !r.Since.IsZero() {
			recent++
		}
		if phase.State == string(plan.Unverified) {
			unverified++
		}
	}
	line := notice.Counted(len(finished), "finished "+r.group())
	if recent > 0 {
		line += fmt.Sprintf(", %d of them in this period", recent)
	}
	if unverified > 0 {
		line += fmt.Sprintf(" (%d not verified)", unverified)
	}
	return line
}

// Advice returns the command for the next step, or "" if that command only records a success.
// Such a command is for the agent that did the work, not for the reader.
func (n Next) Advice() string {
	if strings.HasPrefix(n.Command, "gsd-state ") && strings.Contains(n.Command, " success") {
		return ""
	}
	return n.Command
}
