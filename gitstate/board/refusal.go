package board

import (
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// A Reason is why a change was refused, for programs.
type Reason string

// The reasons for a Refusal.
const (
	NotFound        Reason = "not_found"
	Ambiguous       Reason = "ambiguous"
	NotAvailable    Reason = "not_available"
	NotOwner        Reason = "not_owner"
	AlreadyComplete Reason = "already_complete"
	Duplicate       Reason = "duplicate"
	InvalidInput    Reason = "invalid_input"
)

// The reasons that a Reply gives for other errors.
const (
	LockTimeout Reason = "lock_timeout"
	Failed      Reason = "failed"
)

const maxCandidates = 10

// A Refusal is the error of a change that the rules do not allow.
type Refusal struct {
	Reason  Reason
	Message string
	// Hint is the next step.
	Hint string
	// Item is the item in question, if there is one.
	Item Item
	// Candidates are the first few of the items that may have been meant.
	Candidates []Item

	unlisted int
	// override tells a person how --force would get past the refusal. A Reply leaves it out,
	// so that agents are not tempted.
	override string
}

func refusal(reason Reason, message, hint string) *Refusal {
	return &Refusal{Reason: reason, Message: message, Hint: hint}
}

// refuse returns a refusal whose message is the item's description followed by predicate.
func (e entry) refuse(reason Reason, predicate, hint string) *Refusal {
	r := refusal(reason, quoted(e.Description)+" "+predicate, hint)
	r.Item = e.Item
	return r
}

func (r *Refusal) or(override string) *Refusal {
	r.override = override
	return r
}

func (r *Refusal) among(candidates []entry) error {
	for _, e := range candidates[:min(len(candidates), maxCandidates)] {
		r.Candidates = append(r.Candidates, e.Item)
	}
	r.unlisted = len(candidates) - len(r.Candidates)
	return r
}

func (r *Refusal) Error() string {
	var text strings.Builder
	text.WriteString(r.Message)
	for _, item := range r.Candidates {
		fmt.Fprintf(&text, "\n  %s (%s)", markdown.Shorten(item.Description, 120), item.standing())
	}
	if r.unlisted > 0 {
		fmt.Fprintf(&text, "\n  and %d more", r.unlisted)
	}
	text.WriteString("\nhint: " + r.Hint)
	if r.override != "" {
		text.WriteString("; " + r.override)
	}
	return text.String()
}

func (i Item) standing() string {
	switch {
	case i.Status == InProgress:
		return "claimed by " + i.ClaimedBy
	case i.CompletedBy != "":
		return "completed by " + i.CompletedBy
	}
	return string(i.Status)
}

func quoted(text string) string { return `"` + markdown.Shorten(text, 120) + `"` }
