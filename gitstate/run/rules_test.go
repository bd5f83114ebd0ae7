package run

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

func TestBounds(t *testing.T) {
	bounds := Bounds{MaxFailures: 3, MaxAttempts: 5, Pause: 30 * time.Second}
	kinds := map[rune]runlog.Kind{'f': runlog.Failure, 'a': runlog.Aborted, 'p': runlog.Progress, 'w': runlog.Wait, 's': runlog.Success}
	for _, c := range []struct {
		outcomes string
		pause    time.Duration
		parked   bool
	}{
		{"p", 0, false},
		{"fa", 30 * time.Second, false},
		{"faf", 0, true},
		{"fwfwf", 0, true},
		{"ffpf", 30 * time.Second, false},
		{"ppppp", 0, true},
		{"sssss", 0, true},
		{"www", 2 * time.Minute, false},
		{"wwwpw", 30 * time.Second, false},
		{strings.Repeat("w", 100), MaxPause, false},
	} {
		var count tally
		for _, outcome := range c.outcomes {
			count = count.after(kinds[outcome])
		}
		if pause, parked := bounds.pause(count), bounds.parks(count); pause != c.pause || (parked != "") != c.parked {
			t.Errorf("after %s: a pause of %s, parked for %q", c.outcomes, pause, parked)
		}
	}
}

func TestSlugsDiffer(t *testing.T) {
	seen, fit := map[string]bool{}, regexp.MustCompile(`^[\w-]{1,64}$`)
	for _, id := range []string{"02-01", "a/T1", "a_T1", "a.T1", "../x.lock", "日本", "中国", strings.Repeat("x", 300), strings.Repeat("x", 301)} {
		name := slug(id)
		if seen[name] || !fit.MatchString(name) {
			t.Errorf("%q became %q", id, name)
		}
		seen[name] = true
	}
}
