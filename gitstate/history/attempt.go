package history

import (
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/markdown"
)

// An Attempt is the outcome of an earlier try at a task, which a later commit records in a
// GSD-Attempt trailer.
type Attempt struct {
	Time    time.Time `json:"time"`
	Outcome Outcome   `json:"outcome"`
	Task    string    `json:"task"`
	Why     string    `json:"why,omitempty"`
}

// Trailer returns the attempt as a trailer, such as "GSD-Attempt: 2026-01-19T22:12:31Z FAILURE
// 02-01: why".
func (a Attempt) Trailer() Trailer {
	return Trailer{AttemptTrailer, a.Time.UTC().Format(time.RFC3339) + " " + string(a.Outcome) + " " + joinTask(a.Task, a.Why)}
}

// parseAttempt reads the value of a GSD-Attempt trailer. If a part is missing, the result
// has no outcome.
func parseAttempt(value string) Declaration {
	stamp, rest, _ := strings.Cut(markdown.OneLine(value), " ")
	word, task, _ := strings.Cut(rest, " ")
	d := Declaration{Earlier: true}
	d.TaskID, d.TaskText = SplitTask(task)
	at, err := time.Parse(time.RFC3339, strings.ToUpper(stamp))
	if err != nil {
		return d
	}
	if d.TaskID != "" {
		d.date = at
		d.Outcome, _ = ParseOutcome(word) // an unknown outcome stays empty
	}
	return d
}
