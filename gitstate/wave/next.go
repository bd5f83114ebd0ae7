package wave

import (
	"cmp"
	"strings"

	"github.com/gsd-state/gsd-state/internal/shell"
	"github.com/gsd-state/gsd-state/markdown"
)

// A NextStep is the best step to take now. Its Action is empty when all is done.
type NextStep struct {
	Action      Action `json:"action"`
	Task        string `json:"task"`
	Description string `json:"description"`
	Command     string `json:"command"`
	// LastError is why the task failed, if the step is a retry.
	LastError string `json:"last_error,omitempty"`
	// LastOutput is the end of the output of the check that failed.
	LastOutput string `json:"last_output,omitempty"`
	// Reopened is why the task is to be done again, if that was said.
	Reopened string `json:"reopened,omitempty"`
}

func (n NextStep) String() string {
	if n.Action == "" {
		return "Nothing: all tasks are verified or skipped"
	}
	text := strings.TrimSpace(strings.ToUpper(string(n.Action[:1])) + string(n.Action[1:]) + " " + n.Task)
	if n.Description != "" {
		text += ": " + n.Description
	}
	return markdown.OneLine(text)
}

// next picks the next step. Unblocking comes first, then finishing what is begun, then
// starting something new.
func (s *state) next() NextStep {
	if issues := s.issues(); len(issues) > 0 {
		return newNext(Unblock, issues[0].Task, issues[0].Description)
	}
	var best *task
	urgency := func(t *task) int {
		switch {
		case t.status == InProgress:
			return 0
		case t.done():
			return 1
		case t.status == Pending:
			return 3
		}
		return 2
	}
	for _, w := range s.waves {
		for _, t := range w.tasks {
			movable := t.open() && w.waitsFor == nil && (t.status == InProgress || t.done() || s.awaited(t) == nil)
			if movable && (best == nil || urgency(t) < urgency(best)) {
				best = t
			}
		}
	}
	if best == nil {
		return s.stalled()
	}
	next := newNext(best.legalSteps()[0], best.id, best.text("description"))
	if best.status == Failed || best.rejected() {
		next.LastError = brief(s.lastError(best))
		next.LastOutput = s.lastOutput(best)
	}
	if best.status == Pending {
		next.Reopened = brief(best.text("reopen_reason"))
	}
	if !best.done() && best.text("is_script_task") == "true" {
		// The script's path comes from the dispatch, so it is quoted to keep a shell from
		// running commands in it.
		program := cmp.Or(best.text("script_command"), commandLine(strings.Fields(best.text("script_path"))), "COMMAND")
		next.Command = "gsd-state wave run " + shell.Word(best.id) + " -- " + markdown.OneLine(program)
	}
	return next
}

// stalled returns the next step when no task can move. Either all is done, or someone has made
// a task depend on one in a later wave, which "wave validate" explains.
func (s *state) stalled() NextStep {
	for _, t := range s.tasks() {
		if t.open() {
			return NextStep{Action: Start, Task: t.id, Description: "it cannot, because of its depends_on", Command: "gsd-state wave validate"}
		}
	}
	return NextStep{}
}

// ready returns the tasks that may start now.
func (s *state) ready() []string {
	return s.ids(func(t *task) bool {
		return t.startable() && t.wave.waitsFor == nil && s.awaited(t) == nil
	})
}

func newNext(action Action, id, description string) NextStep {
	command := "gsd-state wave " + string(action)
	if id != "" {
		command += " " + shell.Word(id)
	}
	return NextStep{Action: action, Task: id, Description: brief(description), Command: command}
}

func brief(text string) string { return markdown.Shorten(markdown.OneLine(text), 160) }
