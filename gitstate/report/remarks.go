package report

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// TestsChanged labels an agent's reason for changing what tests expect.
const TestsChanged = "tests changed"

// Reasons returns why the work on some tasks changed what tests expect, or "".
func Reasons(tasks ...Task) string {
	var reasons []string
	for _, task := range tasks {
		if task.Evidence != nil && task.TestsChanged != "" {
			reasons = append(reasons, task.TestsChanged)
		}
	}
	return strings.Join(seq.Distinct(reasons), "; ")
}

// AgentNotes returns an item for each task that has notes from its agent. If one change
// completed several tasks, each note is shown once.
func AgentNotes(tasks []Task) (items []Item) {
	for _, together := range grouped(tasks, func(_, _ []git.Span) bool { return true }) {
		var told []string
		for _, task := range askedFirst(together) {
			if task.Evidence == nil {
				continue
			}
			notes := seq.Filter(task.AgentNotes, func(note string) bool { return !slices.Contains(told, note) })
			if len(notes) > 0 {
				items = append(items, Item{Tasks: []Plan{task.Plan}, Lines: seq.Map(notes, folded)})
			}
			told = append(told, notes...)
		}
	}
	return items
}

// askedFirst sorts the tasks of one change, so that the one that the agent was asked to do
// comes first.
func askedFirst(together []Task) []Task {
	slices.SortStableFunc(together, func(a, b Task) int { return a.count(evidence.Unasked) - b.count(evidence.Unasked) })
	return together
}
