package wave

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

// orderWaves sorts the waves by number, and finds for each an unfinished wave that it must wait for. If the waves'
// dependencies form a cycle, it returns the cycle.
func (s *state) orderWaves() (cycle []*wave) {
	slices.SortFunc(s.waves, func(a, b *wave) int { return cmp.Compare(a.number, b.number) })
	order, cycle := sortAfter(s.waves, func(w *wave) []*wave { return w.after })
	// Waiting is transitive: a wave also waits for whatever its earlier waves wait for, even
	// if those are complete.
	obstacle := make(map[*wave]*wave, len(order))
	for _, w := range order {
		w.waitsFor = nil
		for _, earlier := range w.after {
			w.waitsFor = cmp.Or(w.waitsFor, obstacle[earlier])
		}
		obstacle[w] = w.waitsFor
		if w.waitsFor == nil && w.status() != Completed {
			obstacle[w] = w
		}
	}
	return cycle
}

// dependencies returns the tasks that are named in a task's depends_on.
func (s *state) dependencies(t *task) (tasks []*task) {
	for _, id := range t.entry.Get("depends_on").Members() {
		if earlier := s.find(id.Text()); earlier != nil {
			tasks = append(tasks, earlier)
		}
	}
	return tasks
}

// unfinishedDependency returns a task that must be done before t can start, or nil.
func (s *state) unfinishedDependency(t *task) *task {
	for _, earlier := range s.dependencies(t) {
		if !earlier.done() {
			return earlier
		}
	}
	return nil
}

// cycles returns a problem if the dependencies of waves or of tasks form a cycle. It also sorts the waves.
func (s *state) cycles() Problems {
	if cycle := s.orderWaves(); cycle != nil {
		return Problems{{s.path, cycle[0].gate.Line(), Unusable, describeCycle(cycle, (*wave).name), fixCycle}}
	}
	if _, cycle := sortAfter(s.tasks(), s.dependencies); cycle != nil {
		what := describeCycle(cycle, func(t *task) string { return t.id })
		return Problems{{s.path, cycle[0].entry.Get("depends_on").Line(), Unusable, what, fixCycle}}
	}
	return nil
}

// sortAfter sorts items so that each comes after its dependencies, which the function after lists.
// If the dependencies form a cycle, it returns only the cycle, such as [A B A].
func sortAfter[T comparable](items []T, after func(T) []T) (order, cycle []T) {
	const onPath, placed = 1, 2
	marks := make(map[T]int, len(items))
	var path []T
	var place func(item T) bool
	place = func(item T) bool {
		switch marks[item] {
		case placed:
			return true
		case onPath:
			cycle = append(slices.Clone(path[slices.Index(path, item):]), item)
			return false
		}
		marks[item] = onPath
		path = append(path, item)
		for _, earlier := range after(item) {
			if !place(earlier) {
				return false
			}
		}
		marks[item] = placed
		path = path[:len(path)-1]
		order = append(order, item)
		return true
	}
	for _, item := range items {
		if !place(item) {
			return nil, cycle
		}
	}
	return order, nil
}

// describeCycle returns "dependency cycle: A waits for B waits for A". It leaves out the middle
// of a long cycle.
func describeCycle[T any](cycle []T, name func(T) string) string {
	const most = 8
	names := seq.Map(cycle, name)
	if last := len(names) - 1; last > most {
		names = slices.Replace(names, most, last, "…")
	}
	return "dependency cycle: " + strings.Join(names, " waits for ")
}
