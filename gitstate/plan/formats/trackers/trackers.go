// Package trackers reads the tools whose tasks have a status field: Backlog.md, BMAD and Taskmaster. It presents
// their tasks as boxes, so that they can be handled like a checklist.
package trackers

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
)

// All returns every tracker. The trackers keep what they parse in cache.
func All(cache *plan.Cache) []*lists.Tracker {
	return []*lists.Tracker{backlog(cache), bmad.tracker(cache), taskmaster.tracker(cache)}
}

// A state is what a task's status means to gsd-state.
type state int

const (
	// unknown is a status that is not recognised. The task is open, needs a person, and gets a doubt.
	unknown state = iota
	ready
	// needsPerson is a status such as "review" or "blocked". The task is open.
	needsPerson
	done
	// dropped is a status such as "cancelled". The task does not count.
	dropped
)

// A task is what a tracker's files say about one of its tasks.
type task struct {
	id, title string
	// alias is a second id that names the task, such as 1-2 for 1-2-sign-out.
	alias string
	// status is the word as the file has it, and line is its line, counted from 1.
	status string
	line   int
	state  state
	// file is the path of the task's own file, if each task has one.
	file string
	// value is the range of bytes that holds the status, in a file with many tasks.
	value span
	// person says why the task needs a person, whatever its status.
	person   string
	archived bool

	// needs are the ids that the task depends on, and needsLine is the line that has them.
	needs     []string
	needsLine int
	// isSubtask makes the task a part of the nearest earlier task that is no subtask. The parent has no
	// work of its own, and once the parent is done or dropped, so are its subtasks.
	isSubtask bool
	// partOf is the id of a parent task that has work of its own, to be done after this task.
	partOf string
	// order is the sort key of an open task. Tasks with equal keys stay in the order of the file.
	order []float64
}

func (t *task) isOpen() bool { return t.state != done && t.state != dropped }

// A sheet is one of a tracker's task lists while it is being read. Its list method then turns the tasks into
// boxes.
type sheet struct {
	lists.Tracked
	tasks []*task
	// statuses are the valid statuses, to suggest when a task has an unknown one.
	statuses []string
	// canonical, if set, normalises an id for comparing, as "task-03" to "TASK-3".
	canonical func(id string) string
}

func (s *sheet) doubt(t *task, line int, message string) {
	s.Doubts = append(s.Doubts, plan.Doubt{Place: plan.Place{Path: cmp.Or(t.file, s.Path), Line: line}, Message: message})
}

// hiddenWork adds a doubt about a line that may be a task, and is not counted.
func (s *sheet) hiddenWork(file string, line int, message string) {
	s.Doubts = append(s.Doubts, plan.Doubt{Place: plan.Place{Path: file, Line: line}, Message: message, HidesWork: true})
}

// list makes a box of each task, at the same index, and returns the finished list.
func (s *sheet) list() *lists.Tracked {
	boxes := make([]checkbox.Box, len(s.tasks))
	parent := checkbox.None
	for i, t := range s.tasks {
		b := &boxes[i]
		*b = checkbox.Box{ID: checkbox.AsID(t.id), OwnID: true, Alias: t.alias, Title: t.title, File: t.file, Line: t.line - 1, Parent: checkbox.None, Archived: t.archived}
		if t.isSubtask {
			b.Parent, b.WithParent = parent, true
			boxes[parent].Groups = true
			t.inherit(s.tasks[parent])
		} else {
			parent = i
		}
		if !s.InOrder {
			b.Batch = 1
		}
		b.Optional = t.state == dropped
		b.Person = s.whyPerson(t)
		if t.isSubtask && t.isOpen() && b.Person == "" && boxes[parent].Person != "" {
			b.Person = "it is a part of " + boxes[parent].ID + ", and " + boxes[parent].Person
		}
	}
	s.link(boxes)
	s.Boxes = checkbox.New(boxes, func(i int) bool { return s.tasks[i].state == done })
	open := s.Boxes.Where(s.Boxes.IsOpen)
	slices.SortStableFunc(open, func(a, b int) int { return slices.Compare(s.tasks[a].order, s.tasks[b].order) })
	for rank, i := range open {
		boxes[i].Rank = rank
	}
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
		s.doubt(t, t.line, fmt.Sprintf("%s counts as open, since %s; use one of %s", checkbox.AsID(t.id), why, plan.TidyTitle(strings.Join(s.statuses, ", "))))
		return why
	case needsPerson:
		return "its status is " + plan.TidyTitle(t.status)
	case ready:
		return t.person
	}
	return ""
}

// A place is where a tracker keeps some lists: one file, or one folder.
type place struct {
	// key is a cache key for the content of all the files. It is "" for files on disk, which are not cached.
	key  string
	read func() ([]*lists.Tracked, error)
}

// reader builds a Tracker's Read function from find, which locates the tracker's files. It caches the last few
// versions, since a command asks about a commit and its parent several times.
func reader(find func(fs.FS, []plan.File) ([]place, error)) func(fs.FS, []plan.File) ([]*lists.Tracked, error) {
	const kept = 8
	recent := map[string][]*lists.Tracked{}
	return func(root fs.FS, named []plan.File) (all []*lists.Tracked, err error) {
		places, err := find(root, named)
		if err != nil {
			return nil, err
		}
		for _, p := range places {
			found, known := recent[p.key]
			if !known || p.key == "" {
				if found, err = p.read(); err != nil {
					return nil, err
				}
				if len(recent) == kept {
					clear(recent)
				}
				recent[p.key] = found
			}
			all = append(all, found...)
		}
		return all, nil
	}
}
