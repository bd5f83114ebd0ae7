package wave

import (
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Reason is why something was refused, for programs.
type Reason string

// The reasons.
const (
	NoSession    Reason = "no_session"
	NotFound     Reason = "not_found"
	IllegalStep  Reason = "illegal_step"
	Waiting      Reason = "waiting"
	Running      Reason = "running"
	InvalidInput Reason = "invalid_input"
)

// A Refusal is the error of a request that changed nothing.
type Refusal struct {
	Reason        Reason
	Message, Hint string
}

func (r *Refusal) Error() string {
	return markdown.OneLine(r.Message) + "\nhint: " + markdown.OneLine(r.Hint)
}

func (s *state) unknown(action Action, id string) error {
	r := &Refusal{Reason: NotFound, Message: fmt.Sprintf("there is no task %q", id), Hint: "`gsd-state wave status` lists the tasks"}
	if id == "" {
		r.Message = "name the task to " + string(action)
	}
	near := s.ids(func(t *task) bool { return id != "" && strings.Contains(strings.ToLower(t.id), strings.ToLower(id)) })
	if len(near) > 0 {
		r.Hint = "did you mean " + notice.Abridge(near, 8) + "?"
	} else if id == "" && action == Unblock && len(s.ids(is(Blocked))) > 0 {
		r.Hint = "blocked: " + notice.Abridge(s.ids(is(Blocked)), 8)
	}
	return r
}

func (s *state) illegal(action Action, t *task) error {
	hint := "legal steps: " + joinActions(t.legalSteps())
	if t.startable() && t.wave.waitsFor != nil {
		hint += fmt.Sprintf("; it can start once wave %d is complete", t.wave.waitsFor.number)
	}
	return &Refusal{IllegalStep, fmt.Sprintf("cannot %s %s: it is %s", action, t.id, t.standing()), hint}
}

func joinActions(actions []Action) string {
	return strings.Join(seq.Map(actions, func(action Action) string { return string(action) }), ", ")
}

// waiting returns a refusal if t may not start yet.
func (s *state) waiting(t *task) error {
	var why string
	if w := t.wave.waitsFor; w != nil {
		open := idsOf(w.tasks, (*task).open)
		why = fmt.Sprintf("wave %d waits for wave %d, which has yet to verify %s", t.wave.number, w.number, notice.Abridge(open, 5))
	} else if earlier := s.awaited(t); earlier != nil {
		why = fmt.Sprintf("it waits for %s, which is %s", earlier.id, earlier.standing())
	} else {
		return nil
	}
	return &Refusal{Reason: Waiting, Message: "cannot start " + t.id + ": " + why, Hint: "a legal step is `" + s.next().Command + "`"}
}
