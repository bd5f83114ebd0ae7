package wave

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

var (
	// remarks matches the parts of a "Depends on" cell that name no task: text in parentheses,
	// and <br>.
	remarks = lazyregexp.New(`\([^)]*\)|(?i:<br\s*/?>)`)
	// dependencyWords finds "wave 2", the sign of a range, or a word that may be an id.
	dependencyWords = lazyregexp.New(`(?i)\bwave[ _]?\d+\b|\.\.+|–|[\pL\pN_-]+(?:[./][\pL\pN_-]+)*`)
)

// orderTasks reads the "Depends on" cells, once all tasks are known.
func (d *dispatch) orderTasks() {
	indexes := map[string]int{}
	for i, t := range d.tasks {
		indexes[plan.TaskKey(t.id)] = i
	}
	all := make([]int, len(d.tasks))
	after := make([][]int, len(d.tasks))
	for i := range d.tasks {
		t := &d.tasks[i]
		all[i] = i
		for _, earlier := range d.dependencies(i, indexes) {
			other := d.tasks[earlier]
			if other.Wave > t.Wave {
				d.fault(d.lineOf(i), "move one of them", "%s depends on %s of the later wave %d", t.id, other.id, other.Wave)
			}
			t.DependsOn = append(t.DependsOn, other.id)
			after[i] = append(after[i], earlier)
		}
	}
	if _, cycle := sortAfter(all, func(i int) []int { return after[i] }); cycle != nil {
		d.fault(d.lineOf(cycle[0]), "remove one of these dependencies", "%s", describeCycle(cycle, func(i int) string { return d.tasks[i].id }))
	}
}

func (d *dispatch) lineOf(task int) int { return d.lines[plan.TaskKey(d.tasks[task].id)] }

// dependencies returns the indexes of the tasks that a task's cell names:
// "A-1, A-2", "A-1 to A-4" or "wave 2".
func (d *dispatch) dependencies(task int, indexes map[string]int) []int {
	row := d.rows[task]
	found, inRange := slices.Clone(row.follows), false
	var unknown []string
	for _, word := range dependencyWords().FindAllString(remarks().ReplaceAllString(row.dependsOn, " "), -1) {
		lower := strings.ToLower(word)
		index, isTask := indexes[plan.TaskKey(word)]
		number, isWave := waveNumber(word)
		switch {
		case isTask && inRange:
			for between := found[len(found)-1] + 1; between < index; between++ {
				found = append(found, between)
			}
			fallthrough
		case isTask:
			found = append(found, index)
		case isWave && strings.HasPrefix(lower, "wave") && d.numbered[number] != nil:
			found = append(found, d.numbered[number].tasks...)
		case strings.ContainsAny(word, "0123456789"):
			unknown = append(unknown, word)
		}
		inRange = len(found) > 0 && slices.Contains([]string{"to", "through", "..", "...", "–"}, lower)
	}
	saysNone := slices.Contains([]string{"", "none", "nothing", "no", "n/a", "na"}, strings.ToLower(plain(row.dependsOn)))
	if len(found) == len(row.follows) && len(unknown) == 0 && !saysNone {
		unknown = []string{row.dependsOn}
	}
	if len(unknown) > 0 {
		d.notes = append(d.notes, fmt.Sprintf("line %d: %s depends on %q, which is no task, and does not wait for that",
			d.lineOf(task), d.tasks[task].id, brief(strings.Join(unknown, ", "))))
	}
	slices.Sort(found)
	return slices.Compact(found)
}
