package board

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// An Offer is the work that an agent may be given.
type Offer struct {
	// Project is the plans' planning directory from the top of the working
	// tree, such as ".planning".
	Project string
	// Ready are the plans that may be worked on, best first.
	Ready []Plan
	// Undone reports whether the work on a completed item was reverted or lost, so that its
	// plan may be claimed again. If it is nil, no completed item is claimed again.
	Undone func(Plan, Item) bool
	// If Any is set, items that were added by hand are offered after the plans. Known lists
	// all the project's plans, so that their items can be told from those.
	Any   bool
	Known []Plan
}

// ClaimFirst claims the first of the offered work that is neither held nor
// completed, and adds its item if that is missing.
func (b *Board) ClaimFirst(o Offer, agent string) (Result, error) {
	if err := CheckAgent(agent); err != nil {
		return Result{}, err
	}
	// Send the unsent completions first, so that Undone sees them and can tell if one was
	// reverted since.
	if ref, ok := b.store.(*remoteRef); ok && len(ref.outbox.completions()) > 0 {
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
			return entry{}, Item{}, refusal(NotAvailable, "every plan that is ready is taken",
				"later plans become ready once the summaries of these are merged here").or(reopen).among(taken)
		case o.Any:
			return entry{}, Item{}, refusal(NotFound, "no plan is ready, and no other item is available", "`gsd-state work list` shows the board")
		}
		return entry{}, Item{}, refusal(NotFound, "no plan is ready in the current commit", "the project's status says what comes next")
	}
}

// entryFor returns the entry that says where a plan stands, and whether it may
// be claimed. An earlier milestone's plan with that id keeps its own item.
func (o Offer) entryFor(p *page, next Plan) (_ entry, free bool) {
	entries := p.filter(func(e entry) bool { return e.IsPlan(o.Project, next.ID) })
	fresh := newEntry(describePlan(o.Project, next))
	for _, test := range []struct {
		decides func(entry) bool
		free    bool
	}{
		{func(e entry) bool { return e.Status == InProgress }, false},
		{func(e entry) bool { return e.Status == Available }, true},
		{func(e entry) bool { return o.Undone == nil || !o.Undone(next, e.Item) }, false},
		{func(e entry) bool { return e.Description == fresh.Description }, true},
	} {
		if i := slices.IndexFunc(entries, test.decides); i >= 0 {
			return entries[i], test.free
		}
	}
	return fresh, true
}

func (o Offer) offersByHand(e entry) bool {
	return o.Any && e.Status == Available && !strings.Contains(e.Description, projectTag) &&
		!slices.ContainsFunc(o.Known, func(p Plan) bool { return e.IsPlan(o.Project, p.ID) })
}

// ReleasePlan ends an agent's claim of a plan, if it holds one.
func (b *Board) ReleasePlan(project, id, agent string) error {
	_, err := b.change(func(p *page, _ time.Time) (entry, Item, error) {
		for _, e := range p.entries {
			if e.Status == InProgress && e.ClaimedBy == agent && e.IsPlan(project, id) {
				return e, e.as(Available), nil
			}
		}
		return entry{}, Item{}, refusal(NotOwner, agent+" does not hold "+id, "there is nothing to release")
	}, agent)
	if refused, ok := errors.AsType[*Refusal](err); ok && refused.Reason == NotOwner {
		return nil
	}
	return err
}
