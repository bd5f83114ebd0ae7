package runlog

import "time"

// Live is a run that is under way.
type Live struct {
	// Attempts are those in hand. There are none during a pause.
	Attempts []LiveAttempt `json:"attempts"`
}

// A LiveAttempt is one that has not ended.
type LiveAttempt struct {
	Task    string    `json:"task"`
	Title   string    `json:"title"`
	Attempt int       `json:"attempt"`
	Agent   string    `json:"agent"`
	Began   time.Time `json:"began"`
	// Log is empty until its agent starts.
	Log string `json:"log"`
	// Stage is "opening", "working", "judging", "moving" or "closing".
	Stage string `json:"stage"`
}
