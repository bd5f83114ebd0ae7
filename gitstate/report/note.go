package report

import "time"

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
