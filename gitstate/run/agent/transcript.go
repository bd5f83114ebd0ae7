package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
)

// toolLines is how much of a tool's output the log gets.
const toolLines = 10

// A transcript is what a decoder has understood of a program's events.
type transcript struct {
	log   io.Writer
	doing string
	runlog.Usage
	session, lastWords string
	// saying is the start of a message that comes in parts, until something else is logged.
	saying string
	// failure is the newest error, until the model answers again. It may have no Cause.
	failure Trouble
	// denial is the newest shell command or write that was not allowed.
	denial Trouble
	// delegated is set once a subagent has run whose cost the events leave out,
	// and inStep while one may be running.
	delegated, inStep bool
	// ended is set by the program's closing event.
	ended bool
}

// A toolInput has the arguments by which the programs' tools are told in words.
type toolInput struct {
	Command, Pattern, Path, Skill, Description, URL, Query string
	File                                                   string `json:"file_path"`
	FilePath                                               string
}

func (in toolInput) String() string {
	return cmp.Or(in.Command, in.File, in.FilePath, in.Pattern, in.Path, in.Skill, in.Description, in.URL, in.Query)
}

// decode reads what it can of an event: a field of another type is left out.
func decode[T any](line []byte) (event T, ok bool) {
	err := json.Unmarshal(line, &event)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return event, err == nil || mistyped
}

// answered takes note that the model works, so that an earlier error is over.
func (t *transcript) answered() { t.failure = Trouble{} }

// write logs a line.
func (t *transcript) write(line string) {
	if t.saying != "" {
		t.saying, line = "", "\n"+line
	}
	fmt.Fprintln(t.log, line)
}

func (t *transcript) tell(text string) {
	if text = strings.TrimSpace(text); text != "" {
		t.doing = brief(text)
		t.write(text)
	}
}

func (t *transcript) say(text string) {
	t.answered()
	t.lastWords = cmp.Or(brief(text), t.lastWords)
	t.tell(text)
}

func (t *transcript) sayPart(text string) {
	t.answered()
	fmt.Fprint(t.log, text)
	if len(t.saying) < 4*maxWords { // the bytes that so many characters may take
		t.saying += text
		t.lastWords = cmp.Or(brief(t.saying), t.lastWords)
		t.doing = t.lastWords
	}
}

func (t *transcript) call(tool, on string) {
	t.answered()
	t.tell("[" + tool + "] " + on)
}

func (t *transcript) output(text string) {
	for _, line := range last(plainLines(text), toolLines) {
		t.write("    " + brief(line))
	}
}

// fail takes an error of the program's own.
func (t *transcript) fail(cause Cause, words string) {
	failure := Trouble{Cause: cause, Words: brief(words)}
	if cause == Limit {
		failure.Reset = cmp.Or(t.failure.Reset, resetIn(words, time.Now()))
	}
	if failure.Words != t.failure.Words {
		t.tell("[error] " + failure.Words)
	}
	t.failure = failure
}

func (t *transcript) deny(words, remedy string) {
	t.denial = Trouble{Cause: Permission, Words: brief(words), Remedy: remedy, UnlessCommitted: true}
	t.tell("[denied] " + t.denial.Words)
}

// commits reports whether a shell command has a program that every task needs.
func commits(command string) bool {
	return strings.Contains(command, "git ") || strings.Contains(command, "gsd-state ")
}
