package board

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// A plan's item ends in " [project:DIR]" if its planning directory is not .planning.
const (
	usualProject = ".planning"
	projectTag   = " [project:"
)

// A Plan is a piece of a project's work. The plan's item on the board is the one that starts
// with the plan's id, which may be any text.
type Plan struct{ ID, Title string }

// describePlan returns the description of a plan's item, such as "02-01: Title".
func describePlan(project string, p Plan) string {
	description := p.ID
	if title := markdown.OneLine(strings.ReplaceAll(p.Title, projectTag, " [project: ")); title != "" {
		description += ": " + markdown.Shorten(title, 120)
	}
	if project != usualProject {
		description += projectTag + project + "]"
	}
	return markdown.OneLine(description)
}

// IsPlan reports whether the item stands for the plan with an id in a project.
func (i Item) IsPlan(project, id string) bool {
	text, own := i.Description, usualProject
	if at := strings.LastIndex(text, projectTag); at >= 0 && strings.HasSuffix(text, "]") {
		text, own = text[:at], text[at+len(projectTag):len(text)-1]
	}
	return own == markdown.OneLine(project) && startsWithID(text, markdown.OneLine(id))
}

// startsWithID reports whether a description starts with a plan's id. An id with no digit must
// be followed by a colon, so that the plan "build" does not match the item "Build auth".
func startsWithID(description, id string) bool {
	label := description
	if len(description) > len(id) && description[len(id)] == ':' {
		label = description[:len(id)]
	}
	if strings.EqualFold(label, id) {
		return true
	}
	word, _, _ := strings.Cut(description, " ")
	isLabel := strings.ContainsAny(word, "0123456789") || strings.HasSuffix(strings.TrimRight(word, "*`"), ":")
	return isLabel && plan.TaskKey(strings.Trim(word, "*`:")) == plan.TaskKey(id)
}

// An Offer is the work that an agent may be given.
type Offer struct {
	// Project is the planning directory, relative to the top of the working tree, such as ".planning".
	Project string
	// Ready are the plans that may be worked on, best first.
	Ready []Plan
	// Undone reports whether the work on a completed item was reverted or lost, so that its
	// plan may be claimed again. If it is nil, no completed item is claimed again.
	Undone func(Plan, Item) bool
	// If Any is set, items that were added by hand are offered after the plans. An item counts
	// as added by hand if it belongs to none of the plans in Known.
	Any   bool
	Known []Plan
}

// ClaimFirst claims for agent the first work in o that is neither claimed nor completed. It adds the plan's item
// to the board if that is missing.
func (b *Board) ClaimFirst(o Offer, agent string) (Result, error) {
	if err := CheckAgent(agent); err != nil {
		return Result{}, err
	}
	// First tell the remote board which plans this clone has completed. Any that were reverted since can then be
	// recognised, and claimed again.
	if ref, ok := b.store.(remoteRef); ok && len(ref.unsent()) > 0 {
		if err := ref.update(func(old []byte) ([]byte, string, error) { return old, unsentSummary, nil }); err != nil {
			return Result{}, err
		}
	}
	return b.change(o.claimFor(agent), agent)
}

func (o Offer) claimFor(agent string) rule {
	return func(p *page, now time.Time) (entry, Item, error) {
		var taken []entry
		for _, next := range o.Ready {
			e, free := o.entryFor(p, next)
			if free {
				return e, e.claimedBy(agent, now), nil
			}
			taken = append(taken, e)
		}
		if i := slices.IndexFunc(p.entries, o.offersByHand); i >= 0 {
			return p.entries[i], p.entries[i].claimedBy(agent, now), nil
		}
		switch {
		case len(taken) > 0:
			return entry{}, Item{}, Refuse(NotAvailable, "every plan that is ready is taken",
				"later plans become ready once these are complete and merged here").withForceHint(hintReopen).withCandidates(taken)
		case o.Any:
			return entry{}, Item{}, Refuse(NotFound, "no plan is ready, and no other item is available", "`gsd-state work list` shows the board")
		}
		return entry{}, Item{}, Refuse(NotFound, "no plan is ready in the current commit", "the project's status says what comes next")
	}
}

// entryFor returns a plan's entry, and whether it may be claimed. The entry is new if the board
// has none, or has only the completed item of an earlier milestone's plan with the same id.
func (o Offer) entryFor(p *page, next Plan) (_ entry, free bool) {
	entries := p.filter(func(e entry) bool { return e.IsPlan(o.Project, next.ID) })
	for _, status := range []Status{InProgress, Available} {
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.Status == status }); i >= 0 {
			return entries[i], status == Available
		}
	}
	if i := slices.IndexFunc(entries, func(e entry) bool { return o.Undone == nil || !o.Undone(next, e.Item) }); i >= 0 {
		return entries[i], false
	}
	description := describePlan(o.Project, next)
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.Description == description }); i >= 0 {
		return entries[i], true
	}
	return newEntry(description), true
}

// offersByHand reports whether e is an available item that someone added by hand, and the offer includes those.
func (o Offer) offersByHand(e entry) bool {
	return o.Any && e.Status == Available && !strings.Contains(e.Description, projectTag) &&
		!slices.ContainsFunc(o.Known, func(p Plan) bool { return e.IsPlan(o.Project, p.ID) })
}

// ReleasePlan makes a plan's item available again, if agent has claimed it.
func (b *Board) ReleasePlan(project, id, agent string) error {
	_, err := b.change(func(p *page, _ time.Time) (entry, Item, error) {
		for _, e := range p.entries {
			if e.Status == InProgress && e.ClaimedBy == agent && e.IsPlan(project, id) {
				return e, e.available(), nil
			}
		}
		return entry{}, Item{}, Refuse(NotOwner, agent+" does not hold "+id, "there is nothing to release")
	}, agent)
	if refused, ok := errors.AsType[*Refusal](err); ok && refused.Reason == NotOwner {
		return nil
	}
	return err
}
