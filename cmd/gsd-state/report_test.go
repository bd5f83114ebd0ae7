package main

import (
	"strings"
	"testing"
	"time"
)

func TestMeterShowsOnlyWhenDueAndLeavesNothing(t *testing.T) {
	var screen strings.Builder
	meter := commitMeter{out: &screen, due: time.Now().Add(time.Hour)}
	meter.show(1, 4)
	meter.clear()
	meter.due = time.Time{}
	meter.show(2, 4)
	meter.clear()
	const line = "\rReading commits: 50% (2/4)"
	if want := line + "\r" + strings.Repeat(" ", len(line)) + "\r"; screen.String() != want {
		t.Errorf("the screen got %q, want %q", screen.String(), want)
	}
}
