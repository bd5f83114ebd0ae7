package report

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// resolution is the width and height of the chart's SVG, which the browser stretches. Labels and
// marks are HTML on top of the SVG, so that they keep their shape.
const resolution = 1000

// A chart shows the numbers of written and completed plans over time, and below them when each outcome happened.
type chart struct {
	First, Last Point
	// Completed and Written are the SVG paths of the chart's two lines.
	Completed, Written    string
	Levels, Pauses, Ticks []mark
	// HasPauses is set if the time axis shortens any long idle period, even one too narrow to draw.
	HasPauses bool
	Lanes     []lane
}

// A mark is a label on the chart. Place and Width are CSS lengths.
type mark struct{ Place, Width, Label, Detail string }

// A lane is a row below the chart that marks when one kind of outcome, such as failure, happened.
type lane struct {
	Name  string
	Count int
	Marks []mark
}

// chart returns the report's chart of plans over time, or nil if there is nothing to draw.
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

// stairs returns the SVG path of one stepped line of the chart. Points with the same x coordinate are drawn as
// one, so that a long history gives a small page.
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

// lanes returns a row of marks on the time axis for each kind of outcome among the events.
func lanes(events []Event, x axis, zone *time.Location) (all []lane) {
	for _, outcome := range []history.Outcome{history.Success, history.Failure, history.Retry, history.Aborted, history.Skipped} {
		if own := seq.Filter(events, func(e Event) bool { return e.Outcome == outcome && !e.IsNote() }); len(own) > 0 {
			all = append(all, lane{strings.ToLower(string(outcome)), len(own), marksOf(own, x, zone)})
		}
	}
	return all
}

// marksOf returns a mark on the time axis for each event. Events whose marks would overlap share a mark.
func marksOf(events []Event, x axis, zone *time.Location) (marks []mark) {
	for len(events) > 0 {
		place, n := x.place(events[0].Time), 1
		for n < len(events) && (x.place(events[n].Time)-place)*resolution < 6 {
			n++
		}
		tip := events[0].Time.In(zone).Format(DayAndTime) + " · " + events[0].ID + " " + events[0].Text
		if n > 1 {
			tip += fmt.Sprintf(", and %d more", n-1)
		}
		marks = append(marks, mark{Place: percent(place, 1), Label: tip})
		events = events[n:]
	}
	return marks
}

// ticks returns the dates below the chart, at even distances.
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

// An axis maps times to positions between 0 and 1. Long pauses are drawn short, so that bursts
// of work are wide enough to see.
type axis struct {
	times  []time.Time
	places []float64
	// pauses are the indexes in times at which a long idle period, drawn short, ends.
	pauses []int
}

// newAxis returns the time axis that covers times, which must not be empty.
func newAxis(times []time.Time) axis {
	slices.SortFunc(times, time.Time.Compare)
	a := axis{times: slices.CompactFunc(times, time.Time.Equal)}
	if len(a.times) == 1 {
		a.times = []time.Time{a.times[0].Add(-time.Minute), a.times[0]}
	}
	gaps := make([]time.Duration, len(a.times)-1)
	for i := range gaps {
		gaps[i] = a.times[i+1].Sub(a.times[i])
	}
	usual := slices.Sorted(slices.Values(gaps))[(len(gaps)-1)/2]
	a.places = make([]float64, len(a.times))
	for i, gap := range gaps {
		if gap > max(3*time.Hour, 10*usual) {
			gap = 3 * usual
			a.pauses = append(a.pauses, i+1)
		}
		a.places[i+1] = a.places[i] + gap.Seconds()
	}
	length := a.places[len(gaps)]
	for i := range a.places {
		a.places[i] /= length
	}
	return a
}

// place returns the position of t, from 0 to 1. t must be among the times that the axis was made from.
func (a axis) place(t time.Time) float64 {
	i, _ := slices.BinarySearchFunc(a.times, t, time.Time.Compare)
	return a.places[i]
}

// time returns the time at a position.
func (a axis) time(place float64) time.Time {
	i := min(max(sort.SearchFloat64s(a.places, place), 1), len(a.places)-1)
	part := (place - a.places[i-1]) / (a.places[i] - a.places[i-1])
	return a.times[i-1].Add(time.Duration(part * float64(a.times[i].Sub(a.times[i-1]))))
}

// roundScale returns a y axis that covers low to high in at most five steps, with round numbers as labels.
func roundScale(low, high int) (bottom, top, step int) {
	for power := 1; ; power *= 10 {
		for _, step := range []int{power, 2 * power, 5 * power} {
			bottom = low / step * step
			top = max((high+step-1)/step*step, bottom+step)
			if top-bottom <= 5*step {
				return bottom, top, step
			}
		}
	}
}
