package report

import (
	"time"

	"github.com/gsd-state/gsd-state/gitstate/history"
)

// A Note is an agent's question about a step, or a person's answer.
type Note struct {
	// Kind is "question" or "answer".
	Kind  string `json:"kind"`
	Task  string `json:"task"`
	Title string `json:"title"`
	// Text may have several lines.
	Text string    `json:"text"`
	Time time.Time `json:"time"`
}

// IsNote reports whether the event is a question or an answer, and no attempt.
func (e Event) IsNote() bool {
	_, isNote := history.NoteOf(history.Row{Outcome: history.Outcome(e.Outcome), Task: e.ID + ": " + e.Text})
	return isNote
}
