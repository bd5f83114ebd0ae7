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
	// TestsChanged is why the work fails the checks as they were.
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

// RemarksOn is RemarksIn for one task. Of a squash it leaves out the messages that
// belong to other tasks: one that names none belongs to the next that does.
func RemarksOn(isTask func(id string) bool, messages ...string) Remarks {
	var r Remarks
	for _, text := range messages {
		parts := remarkingMessages(text)
		if !slices.ContainsFunc(parts, func(m message) bool { return slices.ContainsFunc(m.tasks(), isTask) }) {
			for _, m := range parts {
				r.add(m.remarks)
			}
			continue
		}
		for i, m := range parts {
			if owners := ownersOf(parts[i:]); owners == nil || slices.ContainsFunc(owners, isTask) {
				r.add(m.remarks)
			}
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

// ownersOf returns the tasks of the first message that names any.
func ownersOf(messages []message) []string {
	for _, m := range messages {
		if tasks := m.tasks(); tasks != nil {
			return tasks
		}
	}
	return nil
}

// tasks returns those that a message's trailers name.
func (m message) tasks() []string {
	tasks := slices.Clone(m.landed)
	for _, d := range m.declarations().Own() {
		if d.TaskID != "" {
			tasks = append(tasks, d.TaskID)
		}
	}
	return tasks
}

// readRemark takes a trailer that is a remark, or says whose remarks they are.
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
