package board

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// An Action is what a Request does to an item.
type Action string

// The actions of a Request.
const (
	Add      Action = "add"
	Claim    Action = "claim"
	Complete Action = "complete"
	Release  Action = "release"
)

const (
	maxAgentID     = 100
	maxDescription = 2000

	hintDescribeAnew = "if this is other work, describe it differently"
	hintReopen       = "`gsd-state work add --force` reopens a completed item"
)

// CheckAgent returns an error unless an agent's id is safe to use in "[IP:id]" on the board, and as a file name.
func CheckAgent(id string) error {
	if id == "" {
		return Refuse(InvalidInput, "no agent is named", "pass --agent ID, or set "+AgentVariable)
	}
	const punctuation = "._-@+"
	stray := strings.ContainsFunc(id, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
	if stray || len(id) > maxAgentID || strings.ContainsAny(id[:1], punctuation) || !filepath.IsLocal(id) {
		return Refuse(InvalidInput, fmt.Sprintf("%.120q is not an agent id", id),
			fmt.Sprintf("use up to %d letters, digits and %s, starting with a letter or digit, such as agent-1", maxAgentID, punctuation))
	}
	return nil
}

// A Request asks for one change to a board.
type Request struct {
	Action Action
	// Text is the description to add. For the other actions it names an item:
	// by its description, a part of it that fits no other, or its plan's id.
	Text string
	// Agent is who asks. It may be empty in an Add, and in a forced Complete or Release.
	Agent string
	// Force overrides another agent's claim. In an Add it reopens a completed item.
	Force bool
}

// A Result has an item as it is after a change, and as it was before. Was is the zero Item if
// the item is new.
type Result struct{ Item, Was Item }

// String says what happened, such as "claimed: Build auth".
func (r Result) String() string {
	verb := "released"
	switch {
	case r.Item.Status == InProgress:
		verb = "claimed"
	case r.Item.Status == Completed:
		verb = "completed"
	case r.Was.Status == "":
		verb = "added"
	case r.Was.Status == Completed:
		verb = "reopened"
	}
	return verb + ": " + r.Item.Description
}

// A rule decides on a change to a board: it returns the item to change and what that becomes, or a *Refusal. It
// runs again if another clone changes a remote board first.
type rule func(p *page, now time.Time) (entry, Item, error)

// apply returns the board's text src after the change that r decides on.
func (r rule) apply(src []byte, now time.Time) (edited []byte, result Result, err error) {
	edited, err = textfile.Rewrite(src, func(text []byte) ([]byte, error) {
		p, err := parsePage(text)
		if err != nil {
			return nil, err
		}
		e, item, err := r(p, now)
		if err != nil {
			return nil, err
		}
		result.Item = item
		if e.line >= 0 {
			result.Was = e.Item
		}
		return p.with(e, item), nil
	})
	if err != nil {
		return src, Result{}, err
	}
	return edited, result, nil
}

// rule validates the request, and returns the function that decides its change to the board.
func (c Request) rule() (rule, error) {
	c.Text = markdown.OneLine(c.Text)
	if c.Text == "" {
		return nil, Refuse(InvalidInput, "the item's description is empty", "say which work is meant")
	}
	needsAgent := c.Action == Claim || c.Action != Add && !c.Force
	if needsAgent || c.Agent != "" {
		if err := CheckAgent(c.Agent); err != nil {
			return nil, err
		}
	}
	switch c.Action {
	case Add:
		if length := utf8.RuneCountInString(c.Text); length > maxDescription {
			return nil, Refuse(InvalidInput, fmt.Sprintf("the description has %d characters, over the limit of %d", length, maxDescription),
				"keep the details in a file, and name that")
		}
		return c.add, nil
	case Claim, Complete, Release:
		return c.update, nil
	}
	return nil, Refuse(InvalidInput, fmt.Sprintf("%q is not an action", c.Action), "use add, claim, complete or release")
}

func (c Request) add(p *page, _ time.Time) (entry, Item, error) {
	same := p.filter(func(e entry) bool { return strings.EqualFold(e.Description, c.Text) })
	for _, e := range same {
		if e.Status != Completed {
			return e, Item{}, e.refuse(Duplicate, "is already on the board, "+e.statusInWords(), hintDescribeAnew)
		}
	}
	e := newEntry(c.Text)
	if len(same) > 0 {
		e = same[0]
		if !c.Force {
			return e, Item{}, e.refuse(Duplicate, "is already on the board, completed", hintDescribeAnew).withForceHint(hintReopen)
		}
	}
	return e, e.available(), nil
}

func (c Request) update(p *page, now time.Time) (entry, Item, error) {
	e, err := p.match(c.Text)
	if err != nil {
		return entry{}, Item{}, err
	}
	if err := c.check(e, now); err != nil {
		return entry{}, Item{}, err
	}
	switch c.Action {
	case Claim:
		return e, e.claimedBy(c.Agent, now), nil
	case Complete:
		return e, e.completedBy(cmp.Or(c.Agent, e.ClaimedBy), now), nil
	default:
		return e, e.available(), nil
	}
}

// check returns a refusal if the request's agent may not claim, complete or release an entry.
func (c Request) check(e entry, now time.Time) error {
	held := "is " + e.statusInWords()
	if age := e.Age(now); age != "" {
		held += " (" + age + " ago)"
	}
	switch {
	case e.Status == Completed:
		return e.refuse(AlreadyComplete, "is already "+e.statusInWords(), "choose another item").withForceHint(hintReopen)
	case c.Force, c.Action == Claim && e.Status == Available:
		return nil
	case c.Action == Claim && e.ClaimedBy == c.Agent:
		// A second claim under the same id is refused, since two processes may share the id.
		return e.refuse(NotAvailable, held, "that is your own id: go on with the work, unless another process shares the id")
	case c.Action == Claim:
		return e.refuse(NotAvailable, held, "choose another item").withForceHint("if that agent is gone, take over with --force")
	case e.Status == Available && c.Action == Complete:
		return e.refuse(NotOwner, "is claimed by nobody", "claim it first").withForceHint("--force completes it without a claim")
	case e.Status == Available:
		return e.refuse(NotOwner, "is claimed by nobody", "it is available already")
	case e.ClaimedBy != c.Agent:
		return e.refuse(NotOwner, held+", not by "+c.Agent, "leave it to its owner").withForceHint("if that agent is gone, use --force")
	}
	return nil
}
