package report

import (
	"slices"
	"time"
)

// burnUp returns the counts at the start of the period, and at each change.
func (p *past) burnUp(since time.Time) []Point {
	changes := make([]Point, 0, len(p.scope)+len(p.completions)+len(p.reopenings))
	for _, grown := range p.scope {
		changes = append(changes, Point{Time: grown.time, Written: grown.plans})
	}
	for _, c := range p.completions {
		// A completion with no date is that of a renamed plan, and was counted under its old
		// name.
		if !c.time.IsZero() || !p.tracked {
			changes = append(changes, Point{Time: c.time, Completed: 1})
		}
	}
	for _, at := range p.reopenings {
		changes = append(changes, Point{Time: at, Completed: -1})
	}
	slices.SortStableFunc(changes, func(a, b Point) int { return a.Time.Compare(b.Time) })

	points := []Point{}
	completed, written := 0, 0
	for i, change := range changes {
		completed += change.Completed
		written += change.Written
		if change.Time.Before(since) {
			change.Time = since
		}
		if change.Time.IsZero() || i+1 < len(changes) && !changes[i+1].Time.After(change.Time) {
			continue
		}
		// A plan can be completed on a branch before the main line has it, so keep written
		// from falling below completed.
		points = append(points, Point{change.Time, max(completed, 0), max(written, completed, 0)})
	}
	return points
}
