package history

import (
	"slices"
)

// The trailers in which an agent explains its work. Their names are matched in any letter case.
const (
	TestsChangedTrailer = "GSD-Tests-Changed"
	NoChangeTrailer     = "GSD-No-Change"
	NoteTrailer         = "GSD-Note"
)

// Remarks are what an agent has said of its work, each as one line.
type Remarks struct {
	// TestsChanged is the agent's reason for work that fails the old tests.
	TestsChanged string
	// NoChange is the agent's reason for work that changes nothing but plans and state.
	NoChange string
	// Notes are what the agent assumed, decided or left undone.
	Notes []string
}

// RemarksIn reads an agent's GSD-Note, GSD-Tests-Changed and GSD-No-Change trailers from commit messages, given
// oldest first. All notes are kept; of the other two, the last value counts.
func RemarksIn(messages ...string) Remarks {
	return RemarksOn(func(string) bool { return false }, messages...)
}

// RemarksOn reads the agent's remarks on one task from commit messages that may cover several tasks, as a squash's
// does. If no commit names the task, it returns all remarks.
func RemarksOn(isTask func(id string) bool, messages ...string) Remarks {
	var parts []part
	for _, text := range messages {
		if HasTrailers(text) {
			parts = append(parts, partsOf(text)...)
		}
	}
	// Find the commits that belong to the task. A commit belongs to the tasks in the next GSD-Landed trailer, or,
	// if none follows, in the next GSD-Task trailer.
	isOwn := make([]bool, len(parts))
	var landed, declared []string
	for i, m := range slices.Backward(parts) {
		if m.landed != nil {
			landed = m.landed
		}
		own := m.declaredTasks()
		if own != nil {
			declared = own
		}
		owners := slices.Concat(landed, own)
		if landed == nil {
			owners = declared
		}
		isOwn[i] = slices.ContainsFunc(owners, isTask)
	}
	var r Remarks
	takeAll := !slices.Contains(isOwn, true)
	for i, m := range parts {
		if isOwn[i] || takeAll {
			r.add(m.remarks)
		}
	}
	return r
}

func (m part) declaredTasks() (tasks []string) {
	for _, d := range m.declarations().withoutAttempts() {
		if d.TaskID != "" {
			tasks = append(tasks, d.TaskID)
		}
	}
	return tasks
}

func (r *Remarks) add(trailers []Trailer) {
	for _, t := range trailers {
		switch {
		case t.is(TestsChangedTrailer):
			r.TestsChanged = t.Value
		case t.is(NoChangeTrailer):
			r.NoChange = t.Value
		case t.is(NoteTrailer) && !slices.Contains(r.Notes, t.Value):
			r.Notes = append(r.Notes, t.Value)
		}
	}
}
