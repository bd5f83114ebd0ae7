package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

const (
	meterDelay    = 500 * time.Millisecond
	meterInterval = 100 * time.Millisecond
)

// A commitMeter shows on a terminal how many commits have been read. It shows nothing
// before due, so that a quick report does not flicker.
type commitMeter struct {
	out   io.Writer
	due   time.Time
	width int
}

func (m *commitMeter) show(done, total int) {
	if now := time.Now(); now.After(m.due) {
		count := strconv.Itoa(done)
		if total > 0 {
			count = fmt.Sprintf("%d%% (%d/%d)", 100*done/total, done, total)
		}
		m.width, _ = fmt.Fprint(m.out, "\rReading commits: "+count)
		m.due = now.Add(meterInterval)
	}
}

func (m *commitMeter) clear() {
	if m.width > 0 {
		fmt.Fprint(m.out, "\r"+strings.Repeat(" ", m.width)+"\r")
	}
}
