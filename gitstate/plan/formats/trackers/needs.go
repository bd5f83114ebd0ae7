package trackers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
)

// link turns each open task's dependency ids into the Needs of its box. As in the trackers themselves, a
// dependency that is missing or cancelled is not met.
func (s *sheet) link(boxes []checkbox.Box) {
	byID := make(map[string][]int, len(s.tasks))
	for i, t := range s.tasks {
		key := s.key(t.id)
		byID[key] = append(byID[key], i)
	}
	for i, t := range s.tasks {
		if !t.isOpen() {
			continue
		}
		if len(byID[s.key(t.id)]) > 1 {
			s.doubt(t, t.line, fmt.Sprintf("another task has the id %s too; give one of them a new id", boxes[i].ID))
		}
		for _, id := range t.needs {
			s.need(boxes, i, id, byID[s.key(id)])
		}
	}
	s.findCycles(boxes)
	for i := range s.tasks {
		// A parent waits for its subtask, unless the subtask depends on the parent.
		wholes := byID[s.key(s.tasks[i].partOf)]
		if len(wholes) == 1 && s.tasks[i].isOpen() && !reaches(boxes, i, wholes[0], map[int]bool{}) {
			boxes[wholes[0]].Needs = append(boxes[wholes[0]].Needs, i)
		}
	}
}

func (s *sheet) key(id string) string {
	if s.canonical == nil {
		return id
	}
	return s.canonical(id)
}

// need records that box i depends on the task id; found are the tasks with that id. If there is none, or one was
// cancelled, box i gets a doubt and needs a person.
func (s *sheet) need(boxes []checkbox.Box, i int, id string, found []int) {
	var why string
	switch {
	case len(found) == 0:
		why = "which is not in the list"
	case slices.ContainsFunc(found, func(j int) bool { return s.tasks[j].state == dropped }):
		why = "which was dropped"
	default:
		boxes[i].Needs = append(boxes[i].Needs, found...)
		return
	}
	t := s.tasks[i]
	s.doubt(t, t.needsLine, fmt.Sprintf("%s depends on %s, %s; correct or remove the dependency", boxes[i].ID, checkbox.AsID(id), why))
	keepFromAgents(boxes, i, fmt.Sprintf("it depends on %s, %s", checkbox.AsID(id), why))
}

// keepFromAgents marks a box and its subtasks as needing a person.
func keepFromAgents(boxes []checkbox.Box, i int, why string) {
	boxes[i].Person = cmp.Or(boxes[i].Person, why)
	for j := i + 1; j < len(boxes) && boxes[j].Parent == i; j++ {
		boxes[j].Person = cmp.Or(boxes[j].Person, "it is a part of "+boxes[i].ID+", and "+why)
	}
}

// waitsFor returns the boxes that must be done before a box: its dependencies, its parent's
// dependencies, and its subtasks.
func waitsFor(boxes []checkbox.Box, i int) []int {
	others := slices.Clip(boxes[i].Needs)
	if parent := boxes[i].Parent; parent != checkbox.None {
		others = append(others, boxes[parent].Needs...)
	}
	for j := i + 1; j < len(boxes) && boxes[j].Parent == i; j++ {
		others = append(others, j)
	}
	return others
}

// findCycles adds a doubt for the open tasks that wait for one another.
func (s *sheet) findCycles(boxes []checkbox.Box) {
	var trail []int
	// depth is a task's position, from 1, in the chain of dependencies being followed, or 0 if it is not in the
	// chain.
	depth := make([]int, len(boxes))
	isSeen := make([]bool, len(boxes))
	isReported := make([]bool, len(boxes))
	var visit func(i int)
	visit = func(i int) {
		if depth[i] > 0 && !isReported[i] {
			isReported[i] = true
			s.reportCycle(boxes, trail[depth[i]-1:])
		}
		if isSeen[i] || !s.tasks[i].isOpen() {
			return
		}
		trail = append(trail, i)
		isSeen[i], depth[i] = true, len(trail)
		for _, j := range waitsFor(boxes, i) {
			visit(j)
		}
		trail, depth[i] = trail[:len(trail)-1], 0
	}
	for i := range boxes {
		visit(i)
	}
}

func (s *sheet) reportCycle(boxes []checkbox.Box, cycle []int) {
	var ids []string
	for _, i := range cycle {
		ids = append(ids, boxes[i].ID)
		keepFromAgents(boxes, i, "its dependencies form a cycle")
	}
	t := s.tasks[cycle[0]]
	s.doubt(t, cmp.Or(t.needsLine, t.line), "the dependencies form a cycle, "+plan.TidyTitle(strings.Join(append(ids, ids[0]), " → "))+"; remove one of them")
}

// reaches reports whether box `from` depends on box `to`, directly or through other boxes.
func reaches(boxes []checkbox.Box, from, to int, seen map[int]bool) bool {
	if from == to {
		return true
	}
	if seen[from] {
		return false
	}
	seen[from] = true
	return slices.ContainsFunc(boxes[from].Needs, func(next int) bool { return reaches(boxes, next, to, seen) })
}
