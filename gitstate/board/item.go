package board

import (
	"fmt"
	"time"
)

// A Status says whether an item is available, in progress or completed. The item's checkbox and "[IP:agent]" tag
// decide it, whichever section the item is in.
type Status string

// The statuses of an item.
const (
	Available  Status = "available"
	InProgress Status = "in_progress"
	Completed  Status = "completed"
)

// An Item is one piece of work on the board, written there as a checkbox line.
type Item struct {
	Description string `json:"description"`
	Status      Status `json:"status"`
	// ClaimedBy is set while the item is in progress, and so is ClaimedAt,
	// unless the claim was typed by hand.
	ClaimedBy string    `json:"claimed_by,omitempty"`
	ClaimedAt time.Time `json:"claimed_at,omitzero"`
	// CompletedBy and CompletedAt are set once the item is completed, unless its box was ticked by hand or no
	// agent was named. ByCommit is set if a commit completed the item's plan.
	CompletedBy string    `json:"completed_by,omitempty"`
	CompletedAt time.Time `json:"completed_at,omitzero"`
	ByCommit    bool      `json:"by_commit,omitempty"`
}

// Age says how old the claim is, such as "12m" or "3d", or returns "" if that
// is not known.
func (i Item) Age(now time.Time) string {
	switch age := max(now.Sub(i.ClaimedAt), 0); {
	case i.ClaimedAt.IsZero():
		return ""
	case age < time.Minute:
		return fmt.Sprintf("%ds", age/time.Second)
	case age < 2*time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh", age/time.Hour)
	default:
		return fmt.Sprintf("%dd", age/(24*time.Hour))
	}
}

// statusInWords returns a phrase for messages, such as "claimed by agent-1".
func (i Item) statusInWords() string {
	switch {
	case i.Status == InProgress:
		return "claimed by " + i.ClaimedBy
	case i.CompletedBy != "":
		return "completed by " + i.CompletedBy
	}
	return string(i.Status)
}

func (i Item) available() Item { return Item{Description: i.Description, Status: Available} }

func (i Item) claimedBy(agent string, now time.Time) Item {
	return Item{Description: i.Description, Status: InProgress, ClaimedBy: agent, ClaimedAt: now.UTC().Truncate(time.Second)}
}

func (i Item) completedBy(agent string, now time.Time) Item {
	return Item{Description: i.Description, Status: Completed, CompletedBy: agent, CompletedAt: now.UTC().Truncate(time.Second)}
}

// A Listing is a board at one moment.
type Listing struct {
	Items []Item `json:"items"`
	// Counts covers the whole board, even if Items is filtered.
	Counts Counts `json:"counts"`
	// Unsent has the descriptions of items that local commits have completed, and that the
	// remote board still has as open. The next change from this clone sends them.
	Unsent []string `json:"unsent,omitempty"`
}

// Counts is the number of items with each status.
type Counts struct {
	Available  int `json:"available"`
	InProgress int `json:"in_progress"`
	Completed  int `json:"completed"`
}

func (c Counts) String() string {
	return fmt.Sprintf("%d available, %d in progress, %d completed", c.Available, c.InProgress, c.Completed)
}
