package board

import (
	"errors"

	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// A Reply tells a program how a request ended.
type Reply struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
	// Reason and Hint are set if the request failed.
	Reason     Reason `json:"error_reason,omitempty"`
	Hint       string `json:"hint,omitempty"`
	Item       Item   `json:"item,omitzero"`
	Candidates []Item `json:"candidates,omitempty"`
}

// Reply describes a change that was made.
func (r Result) Reply() Reply { return Reply{Success: true, Message: r.String(), Item: r.Item} }

// Failure describes any error.
func Failure(err error) Reply {
	if r, ok := errors.AsType[*Refusal](err); ok {
		return Reply{Message: r.Message, Reason: r.Reason, Hint: r.Hint, Item: r.Item, Candidates: r.Candidates}
	}
	if errors.Is(err, lockedfile.ErrTimeout) {
		return Reply{Message: err.Error(), Reason: LockTimeout, Hint: "nothing was changed; try again"}
	}
	return Reply{Message: err.Error(), Reason: Failed, Hint: "mend the cause that the message names, and try again"}
}
