package history

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Message is a commit's message in parts.
type Message struct {
	Subject, Body string
	Trailers      []Trailer
}

// A Trailer is a line "Name: Value" at the end of a commit's message.
type Trailer struct{ Name, Value string }

// gitTrailer matches the start of any trailer. It requires a space and a value after the colon,
// so that a URL or "Example:" stays prose.
var gitTrailer = lazyregexp.New(`^[A-Za-z0-9-]+:[ \t]+\S`)

// SplitMessage takes a message apart. The trailers are those that git would find in the last
// paragraph, and GSD- trailers from any paragraph. A trailer's continuation lines are joined to
// it.
func SplitMessage(text string) Message {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	subject, rest, _ := strings.Cut(text, "\n")
	m := Message{Subject: strings.TrimSpace(subject)}
	lines := strings.Split(rest, "\n")
	block := trailerBlock(lines)
	var body []string
	for i := 0; i < len(lines); {
		isOurs := indentOf(lines[i]) == 0 && isGSDTrailer(lines[i])
		if isOurs || i >= block && gitTrailer().MatchString(lines[i]) {
			trailer, end := trailerAt(lines, i)
			m.Trailers = append(m.Trailers, trailer)
			i = end
			// If the trailers were a paragraph of their own, skip the blank line after them, or the body would
			// have two in a row.
			if i < len(lines) && isBlank(lines[i]) && len(body) > 0 && isBlank(body[len(body)-1]) {
				i++
			}
			continue
		}
		body = append(body, lines[i])
		i++
	}
	m.Body = strings.Trim(strings.Join(body, "\n"), "\n")
	return m
}

// trailerBlock returns the line at which git's trailers start, or len(lines). By git's rule they
// are the last paragraph, if that has only trailers, or has a Signed-off-by and at least a
// quarter of its lines are trailers.
func trailerBlock(lines []string) int {
	start, trailers, others, signed := len(lines), 0, 0, false
	for ; start > 0 && !isBlank(lines[start-1]); start-- {
		switch line := lines[start-1]; {
		case indentOf(line) > 0:
		case gitTrailer().MatchString(line), isGSDTrailer(line):
			trailers++
			signed = signed || strings.HasPrefix(line, "Signed-off-by:")
		default:
			others++
		}
	}
	if others == 0 || signed && 3*trailers >= others {
		return start
	}
	return len(lines)
}

// String returns the message for git, with long trailers broken into several lines.
func (m Message) String() string {
	var trailers []string
	for _, t := range m.Trailers {
		trailers = append(trailers, strings.TrimSpace(t.Name+": "+t.Folded()))
	}
	paragraphs := []string{m.Subject, m.Body, strings.Join(trailers, "\n")}
	return strings.Join(slices.DeleteFunc(paragraphs, isBlank), "\n\n") + "\n"
}

// RecordMessage returns the message of a commit that only records an outcome.
func RecordMessage(outcome Outcome, task, why string) Message {
	return Message{
		Subject:  Subject(RecordSubject + strings.ToLower(string(outcome)) + " of " + task),
		Trailers: []Trailer{{OutcomeTrailer, string(outcome)}, {TaskTrailer, joinTask(task, why)}},
	}
}

// Subject makes a text fit for a commit's first line: short, and with no full stop.
func Subject(text string) string {
	const ellipsis = "…"
	text = strings.TrimRight(markdown.OneLine(text), ". ")
	if len(text) <= maxLine {
		return text
	}
	return strings.TrimRight(text[:runeStart(text, maxLine-len(ellipsis))], " ") + ellipsis
}

// joinTask returns "id: text", or just the id if there is no text.
func joinTask(id, text string) string {
	return strings.TrimSuffix(markdown.OneLine(id)+": "+markdown.OneLine(text), ": ")
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
