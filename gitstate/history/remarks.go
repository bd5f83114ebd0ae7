package history

import (
	"slices"
)

// The trailers in which an agent speaks of its work. They count in any letter case.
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

// RemarksIn reads the remarks in the messages of some commits, oldest first. If several messages
// give a reason, the last one counts.
func RemarksIn(messages ...string) Remarks {
	return RemarksOn(func(string) bool { return false }, messages...)
}

// RemarksOn is RemarksIn for one task, among commits that may be the work on several tasks, as
// the commits of a squash are. If no commit names the task, all remarks count.
func RemarksOn(isTask func(id string) bool, messages ...string) Remarks {
	var parts []part
	for _, text := range messages {
		if HasTrailers(text) {
			parts = append(parts, partsOf(text)...)
		}
	}
	// A commit is work on the tasks of the next commit with GSD-Landed. If none follows, it is
	// work on the tasks of the next commit with GSD-Task.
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
