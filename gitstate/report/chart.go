package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// resolution is the width and height of the drawing, which the browser
// stretches. Labels and marks are HTML on top of it, so they keep their shape.
const resolution = 1000

// A chart is the burn-up, and below it the outcomes on the same axis.
type chart struct {
	First, Last Point
	// Completed and Written are SVG paths.
	Completed, Written    string
	Levels, Pauses, Ticks []mark
	// HasPauses is set even if they are too narrow to draw.
	HasPauses bool
	Lanes     []lane
}

// A mark is a label on the chart. Place and Width are CSS lengths.
type mark struct{ Place, Width, Label, Detail string }

// A lane is a row of marks for one outcome.
type lane struct {
	Name  string
	Count int
	Marks []mark
}

// chart returns nil if there is nothing to draw.
func (r *Report) chart(zone *time.Location) *chart {
	if len(r.Events) == 0 || len(r.BurnUp) == 0 {
		return nil
	}
	var times []time.Time
	first, last := r.BurnUp[0], r.BurnUp[len(r.BurnUp)-1]
	low, high := first.Completed, 0
	for _, point := range r.BurnUp {
		times = append(times, point.Time)
		low = min(low, point.Completed)
		high = max(high, point.Written)
	}
	for _, event := range r.Events {
		times = append(times, event.Time)
	}
	x := newAxis(times)
	bottom, top, step := roundScale(low, high)
	y := func(plans int) float64 { return float64(top-plans) / float64(top-bottom) }

	c := &chart{First: first, Last: last, HasPauses: len(x.pauses) > 0, Lanes: lanes(r.Events, x, zone), Ticks: ticks(x, zone)}
	c.Completed = stairs(r.BurnUp, x, func(at Point) float64 { return y(at.Completed) })
	c.Written = stairs(r.BurnUp, x, func(at Point) float64 { return y(at.Written) })
	for plans := bottom; plans <= top; plans += step {
		c.Levels = append(c.Levels, mark{Place: percent(y(plans), 1), Label: strconv.Itoa(plans)})
	}
	for _, i := range x.pauses {
		if width := x.places[i] - x.places[i-1]; width*resolution >= 1 {
			c.Pauses = append(c.Pauses, mark{Place: percent(x.places[i-1], 1), Width: percent(width, 1), Label: Span(x.times[i].Sub(x.times[i-1]))})
		}
	}
	return c
}

// stairs returns an SVG path that has at most one step for each unit of width.
func stairs(points []Point, x axis, y func(Point) float64) string {
	unit := func(place float64) int { return int(math.Round(place * resolution)) }
	var path strings.Builder
	fmt.Fprintf(&path, "M0 %d", unit(y(points[0])))
	for i, point := range points {
		if at := unit(x.place(point.Time)); i+1 == len(points) || unit(x.place(points[i+1].Time)) != at {
			fmt.Fprintf(&path, "H%dV%d", at, unit(y(point)))
		}
	}
	return path.String() + "H" + strconv.Itoa(resolution)
}

// lanes returns a lane for each kind of outcome among the events.
func lanes(events []Event, x axis, zone *time.Location) (all []lane) {
	for _, outcome := range []string{success, "FAILURE", "RETRY", "ABORTED", skipped} {
		if own := seq.Filter(events, func(e Event) bool { return e.Outcome == outcome && !e.IsNote() }); len(own) > 0 {
			all = append(all, lane{strings.ToLower(outcome), len(own), marksOf(own, x, zone)})
		}
	}
	return all
}

// marksOf returns a mark for each event. Events whose marks would overlap share one.
func marksOf(events []Event, x axis, zone *time.Location) (marks []mark) {
	for len(events) > 0 {
		place, n := x.place(events[0].Time), 1
		for n < len(events) && (x.place(events[n].Time)-place)*resolution < 6 {
			n++
		}
		tip := events[0].Time.In(zone).Format(dayAndTime) + " · " + events[0].ID + " " + events[0].Text
		if n > 1 {
			tip += fmt.Sprintf(", and %d more", n-1)
		}
		marks = append(marks, mark{Place: percent(place, 1), Label: tip})
		events = events[n:]
	}
	return marks
}

func ticks(x axis, zone *time.Location) (marks []mark) {
	const count = 5
	day, detail := "2 Jan", "15:04"
	if x.time(1).Sub(x.time(0)) > 180*24*time.Hour {
		detail = "2006"
	}
	for i := range count {
		t := x.time(float64(i) / (count - 1)).In(zone)
		marks = append(marks, mark{Place: percent(float64(i), count-1), Label: t.Format(day), Detail: t.Format(detail)})
	}
	return marks
}
