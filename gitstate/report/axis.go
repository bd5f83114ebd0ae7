package report

import (
	"slices"
	"sort"
	"time"
)

// An axis maps times to positions between 0 and 1. Long pauses are drawn short, so that bursts
// of work are wide enough to see.
type axis struct {
	times  []time.Time
	places []float64
	// pauses are the indexes of the times that follow a shortened pause.
	pauses []int
}

// newAxis returns the axis for some times. There must be at least one.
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

// place returns the position of a time, which must be one of the axis's own.
func (a axis) place(t time.Time) float64 {
	i, _ := slices.BinarySearchFunc(a.times, t, time.Time.Compare)
	return a.places[i]
}

func (a axis) time(place float64) time.Time {
	i := min(max(sort.SearchFloat64s(a.places, place), 1), len(a.places)-1)
	part := (place - a.places[i-1]) / (a.places[i] - a.places[i-1])
	return a.times[i-1].Add(time.Duration(part * float64(a.times[i].Sub(a.times[i-1]))))
}

// roundScale returns the bottom, top and step of at most five bands that hold
// low and high and whose edges are round numbers.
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
