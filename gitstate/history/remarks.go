package history

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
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
	// NoChange is why it changes nothing but plans and state.
	NoChange string
	// Notes are what it assumed, decided or left.
	Notes []string
}

// RemarksIn reads the messages of some commits, oldest first. The last reason wins.
func RemarksIn(messages ...string) Remarks {
	var r Remarks
	for _, text := range messages {
		for _, m := range remarkingMessages(text) {
			r.add(m.remarks)
		}
	}
	return r
}

// RemarksOn is RemarksIn for one task, among commits that may be the work on several,
// as those of a squash are. If none names that task, they all count.
func RemarksOn(isTask func(id string) bool, messages ...string) Remarks {
	var parts []message
	for _, text := range messages {
		parts = append(parts, remarkingMessages(text)...)
	}
	// A message belongs to the next landing, or else to the next one that names a task.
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
	for i, m := range parts {
		if isOwn[i] || !slices.Contains(isOwn, true) {
			r.add(m.remarks)
		}
	}
	return r
}

func remarkingMessages(text string) []message {
	if !HasTrailers(text) {
		return nil
	}
	return splitMessage(text)
}

func (m message) declaredTasks() (tasks []string) {
	for _, d := range m.declarations().Own() {
		if d.TaskID != "" {
			tasks = append(tasks, d.TaskID)
		}
	}
	return tasks
}

// readRemark notes a trailer that declares no outcome: a remark, or the name of a step
// that a run landed.
func (m *message) readRemark(text string) {
	name, value, _ := CutTrailer(text)
	value = markdown.OneLine(value)
	switch {
	case value == "":
	case strings.EqualFold(name, LandedTrailer), strings.EqualFold(name, carriedTrailer):
		m.landed = append(m.landed, value)
	default:
		m.remarks = append(m.remarks, Trailer{name, value})
	}
}

func (r *Remarks) add(trailers []Trailer) {
	for _, t := range trailers {
		switch {
		case strings.EqualFold(t.Name, TestsChangedTrailer):
			r.TestsChanged = t.Value
		case strings.EqualFold(t.Name, NoChangeTrailer):
			r.NoChange = t.Value
		case strings.EqualFold(t.Name, NoteTrailer) && !slices.Contains(r.Notes, t.Value):
			r.Notes = append(r.Notes, t.Value)
		}
	}
}
