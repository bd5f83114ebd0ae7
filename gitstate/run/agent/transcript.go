package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// toolLines is how many lines of a tool's output are logged.
const toolLines = 10

// A transcript is what an agent's JSON events have shown so far: its cost, its last message, its errors.
type transcript struct {
	log io.Writer
	// doing is the program's latest message or tool call, as one line.
	doing string
	runlog.Usage
	session, lastWords string
	// partial is the start of a message that is arriving in parts. It is reset when another line is logged.
	partial string
	// failure is the program's newest error. It is cleared when the model answers again, and may have no Cause.
	failure Trouble
	// denial is the newest shell command or write that was not allowed.
	denial Trouble
	// hadSubagent is set once opencode has run a subagent, whose cost its events leave out.
	// inStep is set during one of opencode's requests, when a subagent may be running.
	hadSubagent, inStep bool
	// ended is set once the program has printed its final event, with its result or a fatal error.
	ended bool
}

// A toolInput has those arguments of a tool call that say what the call is about, such as a command or a file.
type toolInput struct {
	Command, Pattern, Path, Skill, Description, URL, Query string
	File                                                   string `json:"file_path"`
	FilePath                                               string
}

func (in toolInput) String() string {
	return cmp.Or(in.Command, in.File, in.FilePath, in.Pattern, in.Path, in.Skill, in.Description, in.URL, in.Query)
}

// decode reads what it can of an event. A field of an unexpected type stays zero, and
// a line that is not JSON gives the zero event.
func decode[T any](line []byte) (event T) {
	_ = json.Unmarshal(line, &event)
	return event
}

// answered notes a reply from the model, which shows that any earlier error is over.
func (t *transcript) answered() { t.failure = Trouble{} }

func (t *transcript) write(line string) {
	if t.partial != "" {
		t.partial, line = "", "\n"+line
	}
	fmt.Fprintln(t.log, line)
}

func (t *transcript) logActivity(text string) {
	if text = strings.TrimSpace(text); text != "" {
		t.doing = shortLine(text)
		t.write(text)
	}
}

// say logs a message from the model.
func (t *transcript) say(text string) {
	t.answered()
	t.lastWords = cmp.Or(shortLine(text), t.lastWords)
	t.logActivity(text)
}

func (t *transcript) sayPart(text string) {
	t.answered()
	fmt.Fprint(t.log, text)
	if len(t.partial) < 4*shortLineLength { // a character takes up to four bytes
		t.partial += text
		t.lastWords = cmp.Or(shortLine(t.partial), t.lastWords)
		t.doing = t.lastWords
	}
}

func (t *transcript) call(tool, on string) {
	t.answered()
	t.logActivity("[" + tool + "] " + on)
}

func (t *transcript) output(text string) {
	for _, line := range last(plainLines(text), toolLines) {
		t.write("    " + shortLine(line))
	}
}

// fail logs an error of the agent program, as opposed to one of a tool that it has called.
func (t *transcript) fail(cause Cause, words string) {
	failure := Trouble{Cause: cause, Words: shortLine(words)}
	if cause == Limit {
		failure.Reset = cmp.Or(t.failure.Reset, resetIn(words, time.Now()))
	}
	if failure.Words != t.failure.Words {
		t.logActivity("[error] " + failure.Words)
	}
	t.failure = failure
}

func (t *transcript) deny(words, remedy string) {
	t.denial = Trouble{Cause: Permission, Words: shortLine(words), Remedy: remedy, UnlessCommitted: true}
	t.logActivity("[denied] " + t.denial.Words)
}

// usesGit reports whether a shell command runs git or gsd-state, without which no task can finish.
func usesGit(command string) bool {
	return strings.Contains(command, "git ") || strings.Contains(command, "gsd-state ")
}
