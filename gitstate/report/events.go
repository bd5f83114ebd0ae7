package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// zoneSlack is the most that a time in an old history row, which has no zone, can differ from
// UTC.
const zoneSlack = 14 * time.Hour

// events merges three overlapping sources: history rows, commit trailers and completed plans.
// Only the rows survive a squash, and only the other two cover the time before gsd-state was
// installed. The result is oldest first.
func (p *past) events(now Standing) []Event {
	events := make([]Event, len(now.Rows))
	slack := make([]time.Duration, len(now.Rows))
	for i, row := range now.Rows {
		last := len(events) - 1 - i
		events[last] = eventOf(row)
		if !row.Zoned() {
			slack[last] = zoneSlack
		}
	}
	events = p.addDeclared(events, now.Tree)
	events = p.addCompletions(events, slack)
	sortEvents(events, len(now.Rows))
	return events
}

// sortEvents sorts by time, and within a second by commit. The first rows events must be those
// made from history rows. One whose commit is gone keeps its place after the row before it.
func sortEvents(events []Event, rows int) {
	for i := range events {
		e := &events[i]
		e.turn = moment{time: cmp.Or(e.turn.time, e.Time), number: e.number}
		if i == 0 || i >= rows || e.number != 0 {
			continue
		}
		before := events[i-1]
		// A success can have an older author date than the attempts that it carries.
		endsAttempts := e.Outcome == success && e.key == before.key && e.Time.Before(before.turn.time)
		if endsAttempts || e.Time.Equal(before.turn.time) {
			e.turn = before.turn
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Or(a.turn.time.Compare(b.turn.time), a.turn.number-b.turn.number) })
}

func eventOf(row history.Row) Event {
	id, text, _ := strings.Cut(row.Task, ": ")
	// A row may cover several boxes. This event is for the first, and addCompletions adds the
	// others.
	if ids, count := row.Tasks(); count > 1 {
		id, text = ids[0], ""
	}
	return Event{Time: row.Time, Outcome: string(row.Outcome), ID: id, Text: text, key: plan.TaskKey(id)}
}

// addDeclared links each outcome trailer to the event of its history row, or adds an event if
// it has no row.
func (p *past) addDeclared(events []Event, tree *plan.Tree) []Event {
	type outcomeAt struct {
		time    int64
		outcome string
	}
	rows := map[outcomeAt][]int{}
	for i, e := range events {
		at := outcomeAt{e.Time.Unix(), e.Outcome}
		rows[at] = append(rows[at], i)
	}
	for _, d := range p.declared {
		declared := eventOf(history.Events(d.time, nil, p.inFull(d, events, tree), tree)[0].Row)
		at := outcomeAt{declared.Time.Unix(), declared.Outcome}
		match := slices.IndexFunc(rows[at], func(i int) bool { return events[i].key == declared.key })
		if match < 0 && d.trailers.TaskID == "" && len(rows[at]) > 0 {
			match = 0 // its task came from a subject that has been reworded
		}
		if match < 0 && d.trailers.Squashed {
			// Its row has the date of the commit that was squashed.
			if i := slices.IndexFunc(events, func(e Event) bool {
				return e.Commit == "" && e.key == declared.key && e.Outcome == declared.Outcome && !e.Time.After(d.time)
			}); i >= 0 && !d.trailers.Earlier {
				at = outcomeAt{events[i].Time.Unix(), declared.Outcome}
				match = slices.Index(rows[at], i)
			} else if !declared.Time.Equal(d.time) && slices.ContainsFunc(events, func(e Event) bool {
				return e.key == declared.key && e.Outcome == declared.Outcome && e.Time.Equal(declared.Time) && e.Commit != string(d.commit)
			}) {
				continue // a second squash of one branch repeats it
			}
		}
		i := len(events)
		if match < 0 {
			events = append(events, declared)
		} else {
			i = rows[at][match]
			rows[at] = slices.Delete(rows[at], match, match+1)
		}
		events[i].Commit, events[i].number = string(d.commit), d.number
		if d.trailers.Earlier && declared.Time.After(d.time) {
			events[i].turn.time = d.time // sort it before the completion in the same commit, whose author date is older
		}
	}
	return events
}

// inFull returns a trailer with a short id such as T1 expanded to LIST/T1. The list is that of
// the commit's history row, or of a box that the commit ticked.
func (p *past) inFull(d declaration, rows []Event, tree *plan.Tree) history.Trailers {
	trailers := history.Trailers{d.trailers}
	if !p.ofLists {
		return trailers
	}
	task, _ := d.trailers.Task()
	for _, e := range rows {
		if e.Time.Equal(d.time) && strings.HasSuffix(e.key, "/"+plan.TaskKey(task)) {
			trailers[0].TaskID = e.ID
			return trailers
		}
	}
	return trailers.InFull(p.ticked[d.commit], tree)
}

// addCompletions links each completed plan to its last SUCCESS event, and takes that event's
// time, which is more exact. If there is no such event, it adds one.
func (p *past) addCompletions(events []Event, slack []time.Duration) []Event {
	successes := map[string][]int{}
	for i, e := range events {
		if e.Outcome == success {
			successes[e.key] = append(successes[e.key], i)
		}
	}
	previous := map[string]time.Time{}
	for _, c := range p.completions {
		key, match := plan.TaskKey(c.plan.ID.String()), -1
		for _, i := range successes[key] {
			e, limit := &events[i], c.time
			if i < len(slack) {
				limit = limit.Add(slack[i])
			}
			fits := e.completes == nil && !e.Time.Before(previous[key]) && (c.time.IsZero() || !e.Time.After(limit))
			if fits && (match < 0 || e.Time.After(events[match].Time) || e.number == c.number && c.number > 0) {
				match = i
			}
		}
		switch {
		case match < 0 && c.inherited:
			continue
		case match < 0:
			match = len(events)
			events = append(events, eventOf(history.NewRow(c.time, history.Success, c.plan.Task())))
		case match < len(slack) && slack[match] > 0 && !c.inherited:
			events[match].Time = c.time
		}
		e := &events[match]
		if c.plan.InList {
			e.Text = cmp.Or(e.Text, c.plan.Title)
		}
		e.completes = c
		if e.Time.Equal(c.time) {
			e.Commit, e.number = string(c.commit), c.number
		}
		c.time, previous[key] = e.Time, e.Time
	}
	return events
}

// catchUp gives the plans their present titles, and adds the complete ones that
// no commit completed.
func (p *past) catchUp(tree *plan.Tree) {
	standing := make(map[planName]*completion, len(p.completions))
	for _, c := range p.completions {
		standing[nameOf(c.plan)] = c
	}
	p.tracked = len(p.completions) > 0 || len(p.scope) > 0
	for _, now := range tree.Plans() {
		if c := standing[nameOf(now)]; c != nil {
			c.plan.Title = cmp.Or(now.Title, c.plan.Title)
		} else if now.Complete {
			p.completions = append(p.completions, &completion{plan: now, inherited: true})
		}
		if !p.tracked {
			p.scope = append(p.scope, growth{plans: 1})
		}
	}
}
