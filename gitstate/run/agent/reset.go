package agent

import (
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

var (
	// waitWords finds "retry in 12.5s", "reset after 2h3m" and "try again in 2 days 3 hours".
	waitWords = lazyregexp.New(`(?i)(?:retry|try again|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+[ ,]*)+)`)
	waitPart  = lazyregexp.New(`(?i)([\d.]+) ?(ms|[dhms])`)
	// timeWords finds "resets 3pm (UTC)" and "try again at Dec 27th, 2026 1:25 PM".
	timeWords = lazyregexp.New(`(?i)(?:try again|resets?) (?:at |on )?(?:([a-z]{3} \d\d?)(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?(\d\d?)(:\d\d)? ?([ap]m)(?: \((\S+)\))?`)
)

// resetIn returns the time at which some words say that a limit ends, or zero.
func resetIn(words string, now time.Time) time.Time {
	if wait := waitWords().FindStringSubmatch(words); wait != nil {
		units := map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
		for _, part := range waitPart().FindAllStringSubmatch(wait[1], -1) {
			count, _ := strconv.ParseFloat(part[1], 64)
			now = now.Add(time.Duration(count * float64(units[strings.ToLower(part[2])])))
		}
		return now
	}
	named := timeWords().FindStringSubmatch(words)
	if named == nil {
		return time.Time{}
	}
	day, hour, minute, half := named[1], named[2], max(named[3], ":00"), strings.ToUpper(named[4])
	if zone, err := time.LoadLocation(named[5]); err == nil && named[5] != "" {
		now = now.In(zone)
	}
	years, days := 1, 0
	if day == "" {
		day, years, days = now.Format("Jan 2"), 0, 1
	}
	reset, err := time.ParseInLocation("2006 Jan 2 3:04PM", now.Format("2006 ")+day+" "+hour+minute+half, now.Location())
	switch {
	case err != nil:
		return time.Time{}
	case reset.Before(now.Add(-time.Hour)):
		// One that has only just passed was rounded down, and is not tomorrow's.
		return reset.AddDate(years, 0, days)
	}
	return reset
}
