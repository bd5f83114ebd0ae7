package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// An Event is something that a commit did, and the row that records it.
type Event struct {
	Row
	// Declared is set if a trailer alone made the event.
	Declared bool
	// Squashed is set if that trailer is an earlier commit's, whose work this one holds.
	Squashed bool
	// Earlier is set if it comes from a GSD-Attempt trailer, which has its own time.
	Earlier bool

	// unnamed is set if its task comes from the commit's subject.
	unnamed bool
	// boxes are those of a task list that it completes.
	boxes []plan.Plan
	// written is its outcome and task as the trailer words them.
	written rowKey
}

// TimesIn counts how often a message declares the event. The message must be that of a
// commit with the event's time.
func (e Event) TimesIn(message string) (n int) {
	for _, d := range ParseTrailers(message) {
		if d.written == e.written && (d.date.IsZero() || d.date.Equal(e.Time)) {
			n++
		}
	}
	return n
}

// Events returns what a commit did, oldest first: the outcomes of the commits
// that it squashes and its attempts, the plans that it completed, and the outcomes that it
// declares itself. Titles come from tree, which only trailers need.
func Events(at time.Time, completed []plan.Plan, trailers Trailers, tree *plan.Tree) []Event {
	var squashed, completions, own []Event
	for i, p := range completed {
		// The boxes of one list share a row. A box that a trailer names stays apart for
		// now, so that the trailer can be matched to it.
		if last := len(completions) - 1; p.InList && !trailers.names(p) {
			if last >= 0 && completions[last].Outcome == "" && completed[i-1].ID.Phase == p.ID.Phase {
				completions[last].boxes = completed[i-len(completions[last].boxes) : i+1 : i+1]
			} else {
				completions = append(completions, Event{Row: Row{Time: at}, boxes: completed[i : i+1 : i+1]})
			}
			continue
		}
		completions = append(completions, Event{Row: NewRow(at, Success, p.Task())})
		if p.InList {
			completions[len(completions)-1].boxes = completed[i : i+1 : i+1]
		}
	}
	for _, d := range trailers {
		if d.Outcome == "" {
			continue
		}
		event := d.event(at, tree)
		// The success of a plan that the commit completes is one event, not two.
		i := slices.IndexFunc(completions, func(e Event) bool { return e.result() == event.result() })
		if i >= 0 {
			event.Declared, event.unnamed, event.boxes = false, false, completions[i].boxes
			if d.TaskText == "" {
				event.Row = NewRow(event.Time, Success, completions[i].Task)
			}
		}
		switch {
		case (d.Squashed || d.Earlier) && i >= 0:
			squashed = append(squashed, event)
			completions = slices.Delete(completions, i, i+1)
		case d.Squashed, d.Earlier:
			squashed = append(squashed, event)
		case i >= 0:
			completions[i] = event
		default:
			own = append(own, event)
		}
	}
	return slices.Concat(squashed, shareRows(completions), own)
}

func (d Declaration) event(at time.Time, tree *plan.Tree) Event {
	id, text := d.Task()
	if p, ok := tree.Find(id); ok {
		id, text = p.ID.String(), cmp.Or(d.TaskText, p.Title)
	}
	row := NewRow(cmp.Or(d.date, at), d.Outcome, joinTask(id, text))
	if d.Earlier && row.Time.After(at) {
		row.turn = at
	}
	return Event{Row: row, Declared: true, Squashed: d.Squashed, Earlier: d.Earlier, unnamed: d.TaskID == "", written: d.written}
}

func rowsOf(events []Event) []Row {
	rows := make([]Row, len(events))
	for i, event := range events {
		rows[i] = event.Row
	}
	return rows
}
