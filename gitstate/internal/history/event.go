package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
)

// An Event is something that a commit did, as the row that it deserves.
type Event struct {
	Row
	// Declared is set if a trailer alone made the event.
	Declared bool

	// unnamed is set if its task comes from the commit's subject.
	unnamed bool
}

// Events returns what a commit did: the plans that it completed, and the
// outcome that it declares. Titles come from tree.
func Events(at time.Time, completed []plan.Plan, trailers Trailers, tree *plan.Tree) []Event {
	events := make([]Event, 0, len(completed)+1)
	for _, p := range completed {
		events = append(events, Event{Row: NewRow(at, Success, p.Task())})
	}
	if trailers.Outcome == "" {
		return events
	}
	id, text := trailers.Task()
	if p, ok := tree.Find(id); ok {
		id, text = p.ID.String(), cmp.Or(trailers.TaskText, p.Title)
	}
	row := NewRow(at, trailers.Outcome, strings.TrimSuffix(id+": "+text, ": "))
	if i := slices.IndexFunc(events, func(e Event) bool { return e.result() == row.result() }); i >= 0 {
		if trailers.TaskText != "" {
			events[i].Row = row
		}
		return events
	}
	return append(events, Event{Row: row, Declared: true, unnamed: trailers.TaskID == ""})
}

func rowsOf(events []Event) []Row {
	rows := make([]Row, len(events))
	for i, event := range events {
		rows[i] = event.Row
	}
	return rows
}
