package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// An Event is a plan that a commit completed, or an outcome that its trailers state, with the row that records it.
type Event struct {
	Row
	// Declared is set if the row comes from a trailer alone, and not from a plan that the commit completed.
	Declared bool
	// Squashed is set if the trailer comes from an earlier commit that was squashed into this
	// one.
	Squashed bool
	// Earlier is set if the event comes from a GSD-Attempt trailer, which has its own time.
	Earlier bool

	// unnamed is set if there is no GSD-Task trailer, so that the task comes from the commit's
	// subject.
	unnamed bool
	// boxes are the boxes of a task list that the event completes.
	boxes []plan.Plan
	// written is the outcome and task as the trailer spells them.
	written rowKey
}

// TimesIn counts how often the trailers of a commit's message state e's outcome and task. The commit's author date
// must be e's time.
func (e Event) TimesIn(message string) (n int) {
	for _, d := range ParseTrailers(message) {
		if d.written == e.written && (d.date.IsZero() || d.date.Equal(e.Time)) {
			n++
		}
	}
	return n
}

// Events returns what a commit adds to the history, oldest first: the outcomes of squashed commits and of earlier
// attempts, then the plans that it completed, then the outcomes in its own trailers. The plans in tree supply the
// titles of tasks; tree may be nil if there are no trailers.
func Events(at time.Time, completed []plan.Plan, trailers Trailers, tree *plan.Tree) []Event {
	var squashed, own []Event
	completions := completionsOf(at, completed, trailers)
	for _, d := range trailers {
		if d.Outcome == "" {
			continue
		}
		event := d.event(at, tree)
		// A SUCCESS trailer for a plan that the commit completes is the same event as that
		// completion.
		i := slices.IndexFunc(completions, func(e Event) bool { return e.keyWithoutTimeOrTitle() == event.keyWithoutTimeOrTitle() })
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

// completionsOf returns an event for each completed plan. Neighbouring boxes of one task list share an event,
// whose outcome and text are filled in later. But a box that a trailer names gets its own event, so that the
// trailer can be matched to it.
func completionsOf(at time.Time, completed []plan.Plan, trailers Trailers) (events []Event) {
	for i, p := range completed {
		box, last := completed[i:i+1:i+1], len(events)-1
		switch {
		case !p.InList:
			events = append(events, Event{Row: NewRow(at, Success, p.Task())})
		case trailers.names(p):
			events = append(events, Event{Row: NewRow(at, Success, p.Task()), boxes: box})
		case last >= 0 && events[last].Outcome == "" && completed[i-1].ID.Phase == p.ID.Phase:
			events[last].boxes = completed[i-len(events[last].boxes) : i+1 : i+1]
		default:
			events = append(events, Event{Row: Row{Time: at}, boxes: box})
		}
	}
	return events
}

func (d Declaration) event(at time.Time, tree *plan.Tree) Event {
	id, text := d.Task()
	if p, ok := tree.Find(id); ok {
		id, text = p.ID.String(), cmp.Or(d.TaskText, p.Title)
	}
	row := NewRow(cmp.Or(d.date, at), d.Outcome, joinTask(id, text))
	if d.Earlier && row.Time.After(at) {
		row.sortTime = at
	}
	return Event{Row: row, Declared: true, Squashed: d.Squashed, Earlier: d.Earlier, unnamed: d.TaskID == "", written: d.written}
}

func rowsOf(events []Event) []Row { return seq.Map(events, func(e Event) Row { return e.Row }) }
