package history

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// A NoteKind tells an agent's question from a person's answer.
type NoteKind string

// The kinds of note, as they are spelled in a row's task.
const (
	Question NoteKind = "question"
	Answer   NoteKind = "answer"
)

// MaxNote is the most characters in a question or an answer. Every later agent at the task is given the whole
// text.
const MaxNote = 4000

// NoteSubject starts the subject of a commit that records a question or an answer.
const NoteSubject = RecordSubject + "the "

// RejectSubject starts the subject of a commit by `gsd-state reject`, which reverts a task and
// has a note that says why.
const RejectSubject = "revert: reject "

// quoteMark starts each line of a question or an answer in a commit's message, so that the line is not mistaken
// for a trailer or for a squashed commit's subject.
const quoteMark = ">"

// A Note is an agent's question about a step, or a person's answer. Its row has the outcome SKIPPED, which every
// release of gsd-state can read and which resets the count of failures, and a task such as "ID: question: TEXT". A
// row is short, so the whole text is in the commit's message.
type Note struct {
	Kind NoteKind
	Task string
	Text string
	// Time is that of the note's row in the history. It is zero if the note was read straight from a commit
	// message.
	Time time.Time
}

// NoteText removes control characters from a question or an answer, and refuses text that is empty or too long.
func NoteText(kind NoteKind, text string) (string, error) {
	text = withoutControls(text)
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return "", fmt.Errorf("the %s is empty; give it some text", kind)
	case length > MaxNote:
		return "", fmt.Errorf("the %s has %d characters, over the limit of %d; commit the details in a file, and name that", kind, length, MaxNote)
	}
	return text, nil
}

// withoutControls removes the control characters from a text, but for line breaks and tabs.
func withoutControls(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r == '\r', r == '\uFEFF', unicode.Is(unicode.Bidi_Control, r):
			return -1
		case unicode.IsControl(r):
			return ' '
		}
		return r
	}, text)
	return strings.TrimSpace(text)
}

// Commit returns the commit message that records the question or answer.
func (n Note) Commit() Message {
	return Message{
		Subject:  Subject(NoteSubject + string(n.Kind) + " on " + n.Task),
		Body:     quote(n.Text),
		Trailers: []Trailer{{OutcomeTrailer, string(Skipped)}, {TaskTrailer, n.TaskTrailer()}},
	}
}

// TaskTrailer returns text such as "ID: question: TEXT", shortened to fit a row, for the note's GSD-Task trailer.
func (n Note) TaskTrailer() string {
	return NewRow(n.Time, Skipped, n.Task+": "+string(n.Kind)+": "+n.Text).Task
}

// Reason says why a step with this question needs a person.
func (n Note) Reason() string { return "an agent asks: " + markdown.OneLine(n.Text) }

// NoteOf reports whether a row records a question or an answer, and returns that with as much text as the row has.
func NoteOf(row Row) (Note, bool) {
	task, rest, _ := strings.Cut(row.Task, ": ")
	kind, text, _ := strings.Cut(rest, ": ")
	n := Note{Kind: NoteKind(kind), Task: task, Text: text, Time: row.Time}
	return n, row.Outcome == Skipped && (n.Kind == Question || n.Kind == Answer)
}

// NotesIn returns the questions and answers in a commit's message. A squash may have several.
func NotesIn(message string) (notes []Note) {
	var quoted []string
	lines := strings.Split(strings.ReplaceAll(message, "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); {
		line, next := strings.TrimLeft(lines[i], blanks), i+1
		text, isQuoted := strings.CutPrefix(line, quoteMark)
		switch {
		case isQuoted:
			quoted = append(quoted, text)
		case isGSDTrailer(line), gitTrailer().MatchString(line) && !strings.Contains(line, RecordSubject):
			var t Trailer
			t, next = trailerAt(lines, i)
			if n, isNote := NoteOf(Row{Outcome: Skipped, Task: t.Value}); t.Name == TaskTrailer && isNote && quoted != nil {
				n.Text = withoutControls(unquote(quoted))
				notes = append(notes, n)
				quoted = nil
			}
		case line != "":
			quoted = nil
		}
		i = next
	}
	return notes
}

// Notes are agents' questions and people's answers, oldest first.
type Notes []Note

// Notes returns the questions and answers that are newer than their task's last success.
func (l Log) Notes() Notes {
	rows := l.withNumbers().rows
	// Parse the archive only if a quick search finds a question or an answer in it. Most archives have none.
	archived := l.archive.text()
	if bytes.Contains(archived, []byte(": "+Question+": ")) || bytes.Contains(archived, []byte(": "+Answer+": ")) {
		rows = oldestFirst(l.withNumbers().all())
	}
	var notes Notes
	for _, row := range rows {
		if n, isNote := NoteOf(row); isNote {
			notes = append(notes, n)
		} else if row.Outcome == Success && len(notes) > 0 {
			done, _ := row.Tasks()
			notes = slices.DeleteFunc(notes, func(n Note) bool { return slices.ContainsFunc(done, n.IsAbout) })
		}
	}
	return notes
}

// IsAbout reports whether the note's task has that id, however it is spelled.
func (n Note) IsAbout(task string) bool { return plan.TaskKey(n.Task) == plan.TaskKey(task) }

// About returns the notes about one task.
func (notes Notes) About(task string) Notes {
	return seq.Filter(notes, func(n Note) bool { return n.IsAbout(task) })
}

// Unanswered returns the questions that no answer has followed.
func (notes Notes) Unanswered() (open Notes) {
	for _, n := range notes {
		if n.Kind == Question {
			open = append(open, n)
		} else {
			open = slices.DeleteFunc(open, func(asked Note) bool { return asked.IsAbout(n.Task) })
		}
	}
	return open
}

// Open returns a task's last question, if that has no answer yet.
func (notes Notes) Open(task string) (Note, bool) {
	open := notes.About(task).Unanswered()
	if len(open) == 0 {
		return Note{}, false
	}
	return open[len(open)-1], true
}

// Answered returns the time of a task's last answer, or the zero time.
func (notes Notes) Answered(task string) (last time.Time) {
	for _, n := range notes.About(task) {
		if n.Kind == Answer {
			last = n.Time
		}
	}
	return last
}

// InFull replaces each note's text, which a history row cuts short, by the full text. fromMessages has the same
// notes as read from commit messages. If several of those start alike, the one with the same time is used.
func (notes Notes) InFull(fromMessages Notes) Notes {
	notes = slices.Clone(notes)
	for i, n := range notes {
		for _, w := range fromMessages {
			if w.TaskTrailer() != n.TaskTrailer() {
				continue
			}
			notes[i].Text = w.Text
			if w.Time.Equal(n.Time) {
				break
			}
		}
	}
	return notes
}
