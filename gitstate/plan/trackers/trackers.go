// Package trackers reads the tools whose tasks have a status field: Backlog.md,
// BMAD and Taskmaster. Each reads its files into a sheet, which makes a list of
// boxes of them.
package trackers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
)

// All returns the trackers, which remember what they read in a cache.
func All(cache *plan.Cache) []*lists.Tracker {
	return []*lists.Tracker{backlog(cache), bmad.tracker(cache), taskmaster.tracker(cache)}
}

// A state is what a status means.
type state int

const (
	// unknown is open, needs a person, and is a doubt.
	unknown state = iota
	ready
	// held is open, and needs a person.
	held
	done
	// dropped does not count.
	dropped
)

// A task is what a tracker says of one.
type task struct {
	id, title string
	// alias is another way to write its id.
	alias string
	// status is as it is written, and line is where, from 1.
	status string
	line   int
	state  state
	// file is set if it has one of its own.
	file string
	// value is where the status is, in a file that holds many tasks.
	value span
	// person says why it needs one, whatever its status.
	person   string
	archived bool

	// needs are the ids that it depends on, and needsLine is where they are.
	needs     []string
	needsLine int
	// isSubtask makes it a part of the nearest earlier task that is no subtask. That
	// parent has no work of its own, and once it is done or dropped, so are its subtasks.
	isSubtask bool
	// partOf is the id of a task that has work of its own, and comes after this one.
	partOf string
	// order sorts the open tasks. Those that it leaves equal stay as they are.
	order []float64
}

func (t *task) isOpen() bool { return t.state != done && t.state != dropped }

// A sheet is a tracker's list, as it has been read.
type sheet struct {
	lists.Tracked
	tasks []*task
	// statuses are those to suggest in place of an unknown one.
	statuses []string
	// canonical, if set, returns the spelling in which equal ids are the same text.
	canonical func(id string) string
}

func (s *sheet) doubt(t *task, line int, message string) {
	s.Doubts = append(s.Doubts, plan.Doubt{Place: plan.Place{Path: cmp.Or(t.file, s.Path), Line: line}, Message: message})
}

// hiddenWork adds a doubt about something that is not counted.
func (s *sheet) hiddenWork(file string, line int, message string) {
	s.Doubts = append(s.Doubts, plan.Doubt{Place: plan.Place{Path: file, Line: line}, Message: message, HidesWork: true})
}

// list returns the tasks as boxes, in the same order.
func (s *sheet) list() *lists.Tracked {
	boxes, marks := make([]box.Box, len(s.tasks)), make([]byte, len(s.tasks))
	parent := box.None
	for i := range s.tasks {
		t, b := s.tasks[i], &boxes[i]
		*b = box.Box{ID: box.AsID(t.id), OwnID: true, Alias: t.alias, Title: t.title, File: t.file, Line: t.line - 1, Parent: box.None, Archived: t.archived}
		if t.isSubtask {
			b.Parent, b.WithParent, boxes[parent].Groups = parent, true, true
			t.inherit(s.tasks[parent])
		} else {
			parent = i
		}
		marks[i], b.Optional = box.Open, t.state == dropped
		if t.state == done {
			marks[i] = box.Ticked
		}
		if !s.InOrder {
			b.Batch = 1
		}
		b.Person = s.whyPerson(t)
		if t.isSubtask && t.isOpen() && b.Person == "" && boxes[parent].Person != "" {
			b.Person = "it is a part of " + boxes[parent].ID + ", and " + boxes[parent].Person
		}
	}
	s.rank(boxes)
	s.link(boxes)
	s.Boxes = box.New(boxes, marks)
	return &s.Tracked
}

// inherit gives a subtask the state of a parent that is done or dropped.
func (t *task) inherit(parent *task) {
	if parent.state == dropped || parent.state == done && t.state != dropped {
		t.state = parent.state
	}
}

// whyPerson returns why a task needs a person, or "". For an unknown status it also adds a
// doubt.
func (s *sheet) whyPerson(t *task) string {
	switch t.state {
	case unknown:
		why := fmt.Sprintf("its status %.40q is unknown", t.status)
		s.doubt(t, t.line, fmt.Sprintf("%s counts as open, since %s; use one of %s", box.AsID(t.id), why, plan.TidyTitle(strings.Join(s.statuses, ", "))))
		return why
	case held:
		return "its status is " + plan.TidyTitle(t.status)
	case ready:
		return t.person
	}
	return ""
}

func (s *sheet) rank(boxes []box.Box) {
	var open []int
	for i := range s.tasks {
		if s.tasks[i].isOpen() {
			open = append(open, i)
		}
	}
	slices.SortStableFunc(open, func(a, b int) int { return slices.Compare(s.tasks[a].order, s.tasks[b].order) })
	for rank, i := range open {
		boxes[i].Rank = rank
	}
}

// recent remembers the lists of the last few versions, by the names of their
// content. A command mostly asks about a commit and its parent, several times each.
type recent map[string][]*lists.Tracked

func (r recent) get(key string, read func() ([]*lists.Tracked, error)) ([]*lists.Tracked, error) {
	const kept = 8
	if found, known := r[key]; known {
		return found, nil
	}
	found, err := read()
	if err != nil {
		return nil, err
	}
	if key == "" {
		return found, nil
	}
	if len(r) == kept {
		clear(r)
	}
	r[key] = found
	return found, nil
}
