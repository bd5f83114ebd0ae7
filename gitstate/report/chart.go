package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// resolution is the width and height of the drawing, which the browser
// stretches. Labels and marks are HTML on top of it, so they keep their shape.
const resolution = 1000

// chart draws the burn-up, and below it the outcomes on the same axis.
func (p *page) chart(r *Report, zone *time.Location) {
	if len(r.Events) == 0 || len(r.BurnUp) == 0 {
		return
	}
	var times []time.Time
	first, last := r.BurnUp[0], r.BurnUp[len(r.BurnUp)-1]
	low, high := first.Completed, 0
	for _, point := range r.BurnUp {
		times, low, high = append(times, point.Time), min(low, point.Completed), max(high, point.Written)
	}
	for _, event := range r.Events {
		times = append(times, event.Time)
	}
	x := newAxis(times)
	bottom, top, step := roundScale(low, high)
	y := func(plans int) float64 { return float64(top-plans) / float64(top-bottom) }

	p.add(`<section id="burn-up"><div class="head"><h2>Burn-up</h2><p class="legend">`)
	p.add(`<span><i class="success"></i>%s completed</span><span><i class="written"></i>%s written</span>`, strconv.Itoa(last.Completed), strconv.Itoa(last.Written))
	if len(x.pauses) > 0 {
		p.add(`<span><i class="pause"></i>pause, drawn short</span>`)
	}
	p.add(`</p></div><div class="plot">`)
	for plans := bottom; plans <= top; plans += step {
		p.add(`<span class="level" style="top:%s"><span>%s</span></span>`, percent(y(plans), 1), strconv.Itoa(plans))
	}
	completed := stairs(r.BurnUp, x, func(at Point) float64 { return y(at.Completed) })
	written := stairs(r.BurnUp, x, func(at Point) float64 { return y(at.Written) })
	p.add(`<svg viewBox="0 0 1000 1000" preserveAspectRatio="none" role="img" aria-label="%s">`,
		fmt.Sprintf("Completed plans went from %d to %d, and written plans from %d to %d", first.Completed, last.Completed, first.Written, last.Written))
	p.add(`<path class="area" d="%sV1000H0Z"/><path class="written" d="%s"/><path class="completed" d="%s"/></svg>`, completed, written, completed)
	for _, i := range x.pauses {
		if width := x.places[i] - x.places[i-1]; width*resolution >= 1 {
			p.add(`<span class="pause" style="left:%s;width:%s" title="%s"></span>`, percent(x.places[i-1], 1), percent(width, 1),
				"A pause of "+Span(x.times[i].Sub(x.times[i-1])))
		}
	}
	p.add("</div>\n")
	p.lanes(r.Events, x, zone)
	p.ticks(x, zone)
	p.add("</section>\n")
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

// lanes draws a row of marks for each outcome that occurred.
func (p *page) lanes(events []Event, x axis, zone *time.Location) {
	for _, outcome := range []string{success, "FAILURE", "RETRY", "ABORTED", skipped} {
		lane := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Outcome != outcome || e.IsNote() })
		if len(lane) == 0 {
			continue
		}
		name := strings.ToLower(outcome)
		p.add(`<div class="lane" role="img" aria-label="%s"><span>%s</span>`, fmt.Sprintf("%s: %d", name, len(lane)), name)
		for len(lane) > 0 {
			// Marks that would hide each other become one.
			place, n := x.place(lane[0].Time), 1
			for n < len(lane) && (x.place(lane[n].Time)-place)*resolution < 6 {
				n++
			}
			tip := lane[0].Time.In(zone).Format(dayAndTime) + " · " + lane[0].ID + " " + lane[0].Text
			if n > 1 {
				tip += fmt.Sprintf(", and %d more", n-1)
			}
			p.add(`<i class="%s" style="left:%s" title="%s"></i>`, name, percent(place, 1), tip)
			lane = lane[n:]
		}
		p.add("</div>\n")
	}
}

func (p *page) ticks(x axis, zone *time.Location) {
	const count = 5
	day, detail := "2 Jan", "15:04"
	if x.time(1).Sub(x.time(0)) > 180*24*time.Hour {
		detail = "2006"
	}
	p.add(`<div class="ticks">`)
	for i := range count {
		t := x.time(float64(i) / (count - 1)).In(zone)
		p.add(`<span style="left:%s">%s<br>%s</span>`, percent(float64(i), count-1), t.Format(day), t.Format(detail))
	}
	p.add(`</div>`)
}
