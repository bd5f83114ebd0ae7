package history

import (
	"cmp"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// The trailers, which count in any letter case.
const (
	OutcomeTrailer    = "GSD-Outcome"
	TaskTrailer       = "GSD-Task"
	BoundaryTrailer   = "GSD-Phase-Complete"
	WorkstreamTrailer = "GSD-Workstream"

	trailerPrefix = "GSD-"
)

// Trailers is what a commit's message says of its iteration. Of a repeated
// trailer the last one counts.
type Trailers struct {
	// Outcome is empty if there is none, or if Invalid says why it is unknown.
	Outcome Outcome
	Invalid error
	// TaskID and TaskText are those of "GSD-Task: id: text".
	TaskID, TaskText string
	// Boundary is the phase that the commit declares complete.
	Boundary   string
	Workstream string

	subject string
}

// HasTrailers reports whether a message has a line that may be one of ours.
func HasTrailers(message string) bool {
	_, body, _ := strings.Cut(message, "\n")
	for line := range strings.Lines(body) {
		if len(line) > len(trailerPrefix) && strings.EqualFold(line[:len(trailerPrefix)], trailerPrefix) {
			return true
		}
	}
	return false
}

// ParseTrailers reads the unindented lines after the subject. Git wants its
// trailers in the last paragraph, but agents often give ours their own.
func ParseTrailers(message string) Trailers {
	subject, body, _ := strings.Cut(message, "\n")
	t := Trailers{subject: markdown.OneLine(subject)}
	for line := range strings.Lines(body) {
		name, value, ok := strings.Cut(line, ":")
		name = strings.TrimRight(name, " \t")
		is := func(trailer string) bool { return ok && len(name) == len(trailer) && strings.EqualFold(name, trailer) }
		switch {
		case is(OutcomeTrailer):
			t.Outcome, t.Invalid = ParseOutcome(markdown.OneLine(value))
		case is(TaskTrailer):
			t.TaskID, t.TaskText = SplitTask(value)
		case is(BoundaryTrailer):
			t.Boundary = markdown.Shorten(markdown.OneLine(value), 40)
		case is(WorkstreamTrailer):
			t.Workstream = markdown.OneLine(value)
		}
	}
	return t
}

// SplitTask reads "id: text". After a plan's id the colon may be left out.
func SplitTask(task string) (id, text string) {
	task = markdown.OneLine(task)
	if id, text, _ = strings.Cut(task, " "); isPlanID(id) {
		return id, strings.TrimLeft(text, " :-–—")
	}
	id, text, _ = strings.Cut(task+" ", ": ")
	return strings.TrimSpace(id), strings.TrimSpace(text)
}

func isPlanID(text string) bool {
	_, ok := plan.ParseID(text)
	return ok
}

// DeclaresSame reports whether two messages declare the same row.
func (t Trailers) DeclaresSame(other Trailers) bool {
	id, text := t.Task()
	otherID, otherText := other.Task()
	// The subject's text is the row's only if its scope is no plan.
	if isPlanID(id) {
		text, otherText = t.TaskText, other.TaskText
	}
	return t.Outcome == other.Outcome && plan.TaskKey(id) == plan.TaskKey(otherID) && text == otherText
}

// Task returns the task's id and text. The id is the trailer's, else the
// subject's scope, as in "feat(02-01): text", else the whole subject.
func (t Trailers) Task() (id, text string) {
	if t.TaskID != "" {
		return t.TaskID, t.TaskText
	}
	label, text, _ := strings.Cut(t.subject, ":")
	kind, scope, _ := strings.Cut(strings.TrimSuffix(label, "!"), "(")
	if scope, ok := strings.CutSuffix(scope, ")"); ok && label != t.subject && strings.TrimSpace(scope) != "" && !strings.Contains(kind, " ") {
		return strings.TrimSpace(scope), strings.TrimSpace(text)
	}
	return cmp.Or(t.subject, "(no subject)"), ""
}
