package report

import (
	"strconv"
	"strings"
	"time"
)

// ParseSince reads the start of a period: "12h", "2 days ago", "yesterday",
// "2026-01-19", "2026-01-19 18:00" or "18:00", in the zone of now.
func ParseSince(text string, now time.Time) (since time.Time, ok bool) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		in := now.Location()
		bare, utc := strings.CutSuffix(text, " UTC") // the times in STATE.md's table end in UTC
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
	if span, _ := time.ParseDuration(text); span > 0 { // the span is 0 if the text is no duration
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
