package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/board"
)

// Work is what the board adds to a report.
type Work struct {
	// Claims are those that stand now, whatever the period.
	Claims []board.Item `json:"claims"`
	// CompletedItems are the items completed in the period, oldest first. Those
	// ticked by hand have no date, and are left out.
	CompletedItems []board.Item `json:"completed_items"`
}

// WorkSince returns the board's open claims, and the items completed since a time.
func WorkSince(since time.Time, items []board.Item) Work {
	work := Work{Claims: []board.Item{}, CompletedItems: []board.Item{}}
	for _, item := range items {
		switch {
		case item.Status == board.InProgress:
			work.Claims = append(work.Claims, item)
		case !item.CompletedAt.IsZero() && !item.CompletedAt.Before(since.Truncate(time.Second)):
			work.CompletedItems = append(work.CompletedItems, item)
		}
	}
	slices.SortStableFunc(work.CompletedItems, func(a, b board.Item) int { return a.CompletedAt.Compare(b.CompletedAt) })
	return work
}

// UntoldWork returns the board's items without those of "gsd-state run", which the report
// already shows as tasks or as running attempts.
func (r *Report) UntoldWork() Work {
	type held struct{ task, agent string }
	told := map[held]bool{}
	for _, task := range r.Tasks {
		if task.Evidence != nil && task.Agent != "" {
			told[held{task.ID, task.Agent}] = true
		}
	}
	if r.Run != nil {
		for _, attempt := range r.Run.Attempts {
			told[held{attempt.Task, attempt.Agent}] = true
		}
	}
	isTold := func(item board.Item) bool {
		task, _, _ := strings.Cut(item.Description, ": ")
		return told[held{task, cmp.Or(item.ClaimedBy, item.CompletedBy)}]
	}
	return Work{slices.DeleteFunc(slices.Clone(r.Claims), isTold), slices.DeleteFunc(slices.Clone(r.CompletedItems), isTold)}
}
