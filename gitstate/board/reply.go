package board

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Reason tells a program why a request failed.
type Reason string

// The reasons for a failure. LockTimeout and Failed are for errors other than a *Refusal.
const (
	NotFound        Reason = "not_found"
	Ambiguous       Reason = "ambiguous"
	NotAvailable    Reason = "not_available"
	NotOwner        Reason = "not_owner"
	AlreadyComplete Reason = "already_complete"
	Duplicate       Reason = "duplicate"
	InvalidInput    Reason = "invalid_input"
	LockTimeout     Reason = "lock_timeout"
	Failed          Reason = "failed"
)

// A Reply is the JSON answer to a request to change the board.
type Reply struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	// Reason and Hint are set if the request failed. Hint says what to do next.
	Reason Reason `json:"error_reason,omitempty"`
	Hint   string `json:"hint,omitempty"`
	// Item is the item that was changed, or that could not be.
	Item Item `json:"item,omitzero"`
	// Candidates are the first few items that the request may have meant, if it failed.
	Candidates []Item `json:"candidates,omitempty"`
}

// Reply returns the JSON answer for a successful change.
func (r Result) Reply() Reply { return Reply{Success: true, Message: r.String(), Item: r.Item} }

// Failure returns the JSON answer for an error.
func Failure(err error) Reply {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return r.Reply
	}
	if errors.Is(err, lockedfile.ErrTimeout) {
		return Reply{Message: err.Error(), Reason: LockTimeout, Hint: "nothing was changed; try again"}
	}
	return Reply{Message: err.Error(), Reason: Failed, Hint: "mend the cause that the message names, and try again"}
}

// A Refusal is the error for a change that the board does not allow, such as claiming another agent's item.
type Refusal struct {
	Reply
	unlisted int // how many suggested items were left out of Reply.Candidates
	// forceHint tells a person how --force would get past the refusal. The Reply leaves it out,
	// so that agents are not tempted.
	forceHint string
}

// Refuse returns a Refusal. Hint says what to do next.
func Refuse(reason Reason, message, hint string) *Refusal {
	return &Refusal{Reply: Reply{Reason: reason, Message: message, Hint: hint}}
}

// refuse returns the error whose message is e's description followed by predicate, such as "is claimed by nobody".
func (e entry) refuse(reason Reason, predicate, hint string) *Refusal {
	r := Refuse(reason, quoted(e.Description)+" "+predicate, hint)
	r.Item = e.Item
	return r
}

func (r *Refusal) withForceHint(hint string) *Refusal {
	r.forceHint = "; " + hint
	return r
}

func (r *Refusal) withCandidates(candidates []entry) error {
	const most = 10
	for _, e := range candidates[:min(len(candidates), most)] {
		r.Candidates = append(r.Candidates, e.Item)
	}
	r.unlisted = len(candidates) - len(r.Candidates)
	return r
}

func (r *Refusal) Error() string {
	lines := []string{r.Message}
	for _, item := range r.Candidates {
		lines = append(lines, fmt.Sprintf("  %s (%s)", markdown.Shorten(item.Description, 120), item.statusInWords()))
	}
	if r.unlisted > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", r.unlisted))
	}
	return strings.Join(lines, "\n") + "\nhint: " + r.Hint + r.forceHint
}

func quoted(text string) string { return `"` + markdown.Shorten(text, 120) + `"` }
