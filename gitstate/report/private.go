package report

import (
	"cmp"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/secret"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// oldEnding matches a run's last message as earlier versions logged it, with the agent's own words after a colon.
// Those words must be kept off the HTML page.
var oldEnding = lazyregexp.New(`(?s)(the agent cannot work|the agent failed alike at .*?): .*`)

// masker returns the function that hides the project's secrets in a text.
func (r *Report) masker() func(string) string {
	atTop := secret.InCheckout(r.top)
	if r.dir == r.top {
		return atTop.Mask
	}
	inProject := secret.InCheckout(r.dir)
	return func(text string) string { return inProject.Mask(atTop.Mask(text)) }
}

// withoutAgentOutput returns a copy of the report without what the agents printed, since people share the HTML
// page.
func (r *Report) withoutAgentOutput(mask func(string) string) *Report {
	public := *r
	public.Events = changed(r.Events, unquotedRow)
	public.Stuck = changed(r.Stuck, func(s *Stuck) { s.Failures = changed(s.Failures, unquotedRow) })
	public.Runs = changed(r.Runs, func(run *runlog.Run) {
		run.Message = oldEnding().ReplaceAllString(runlog.Unquoted(run.Message), "$1")
		run.Attempts = changed(run.Attempts, unquotedEvent)
		run.Left = changed(run.Left, unquotedEvent)
	})
	// Questions, notes and flags may be cut in two for the page, which could split a secret, so they are
	// masked first.
	public.Questions = changed(r.Questions, func(q *Note) { q.Text = mask(q.Text) })
	public.Tasks = changed(r.Tasks, func(t *Task) {
		t.TestsChanged, t.AgentNotes = mask(t.TestsChanged), seq.Map(t.AgentNotes, mask)
		t.Flags = changed(t.Flags, func(f *evidence.Flag) { f.Message = mask(f.Message) })
	})
	return &public
}

func unquotedRow(e *Event) { e.Text = runlog.Unquoted(e.Text) }

func unquotedEvent(e *runlog.Event) {
	e.Message, e.Output = runlog.Unquoted(e.Message), ""
	// Earlier versions logged the agent's own words as the message of these events, so show the cause instead.
	// They logged no cause for a Wait.
	switch e.Kind {
	case runlog.Wait:
		e.Message = cmp.Or(e.Cause, "limit")
	case runlog.Halted:
		e.Message = e.Cause
	}
}

// changed returns a copy of items, with change applied to each.
func changed[T any](items []T, change func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		change(&items[i])
	}
	return items
}
