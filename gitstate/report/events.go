package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// maxZoneOffset is the most that a time in an old history row, which has no zone, can differ
// from UTC.
const maxZoneOffset = 14 * time.Hour

// events returns the project's outcomes, oldest first, from three overlapping sources: history rows, commit
// trailers and completed plans. Only the rows survive a squash, and only the other two cover the time before
// gsd-state was installed. isOwn reports whether a commit's trailers are meant for this project.
func (p *past) events(isOwn func(git.ID) bool) []Event {
	var events []Event
	for _, row := range slices.Backward(p.now.Log.All()) {
		e := eventOf(row)
		e.hasRow, e.lacksZone = true, !row.Zoned()
		events = append(events, e)
	}
	events = p.withTrailers(events, isOwn)
	events = p.withCompletions(events)
	sortEvents(events)
	return events
}

func eventOf(row history.Row) Event {
	id, text, _ := strings.Cut(row.Task, ": ")
	// One history row may name several ticked boxes. Use the first: withCompletions adds events for the others.
	if ids, count := row.Tasks(); count > 1 {
		id, text = ids[0], ""
	}
	return Event{Time: row.Time, Outcome: row.Outcome, ID: id, Text: text, key: plan.TaskKey(id)}
}

// sortEvents sorts by time, and within a second in commit order. An event whose commit is gone, as after a squash,
// takes its place within the second from the history row above it.
func sortEvents(events []Event) {
	for i := range events {
		e := &events[i]
		e.sortTime, e.sortNumber = cmp.Or(e.sortTime, e.Time), e.number
		if i == 0 || !e.hasRow || e.number != 0 {
			continue
		}
		before := events[i-1]
		// A success can have an older author date than the failed attempts that it follows.
		followsAttempts := e.Outcome == history.Success && e.key == before.key && e.Time.Before(before.sortTime)
		if followsAttempts || e.Time.Equal(before.sortTime) {
			e.sortTime, e.sortNumber = before.sortTime, before.sortNumber
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Or(a.sortTime.Compare(b.sortTime), a.sortNumber-b.sortNumber) })
}

// withTrailers links each outcome trailer to the event of its history row, or adds an event if
// the trailer has no row.
func (p *past) withTrailers(events []Event, isOwn func(git.ID) bool) []Event {
	rowsAt := map[int64][]int{}
	for i, e := range events {
		rowsAt[e.Time.Unix()] = append(rowsAt[e.Time.Unix()], i)
	}
	for n, c := range p.commits {
		for _, trailer := range history.ParseTrailers(c.Message) {
			// A success trailer on a branch that a run merged is ignored, since the run may have
			// refused that attempt.
			if trailer.Outcome == "" || trailer.Outcome == history.Success && p.isMergedByRun(n) || !isOwn(c.ID) {
				continue
			}
			declared := eventOf(history.Events(c.Time, nil, p.withFullID(trailer, n, events), p.now.Plans)[0].Row)
			i := rowOf(declared, trailer, c.Time, events, rowsAt[declared.Time.Unix()])
			if i < 0 && trailer.Squashed && isSquashedAgain(declared, c, events) {
				continue
			}
			if i < 0 {
				i = len(events)
				events = append(events, declared)
			}
			events[i].Commit, events[i].number = string(c.ID), n
			if trailer.Earlier && declared.Time.After(c.Time) {
				events[i].sortTime = c.Time // a GSD-Attempt trailer sorts before its commit's own outcome, even if dated later
			}
		}
	}
	return events
}

// rowOf returns the index in events of the history row that was made from a trailer, or -1. declared is the
// trailer as an event, and sameSecond has the indexes of the rows with the same time.
func rowOf(declared Event, trailer history.Declaration, committed time.Time, events []Event, sameSecond []int) int {
	isFree := func(e Event) bool { return e.Commit == "" && e.Outcome == declared.Outcome }
	free := seq.Filter(sameSecond, func(i int) bool { return isFree(events[i]) })
	for _, i := range free {
		if events[i].key == declared.key {
			return i
		}
	}
	if trailer.TaskID == "" && len(free) > 0 {
		return free[0] // with no GSD-Task trailer, the row named the task by the commit's subject, since reworded
	}
	if trailer.Squashed && !trailer.Earlier {
		// The row has the date of the original commit, which may be earlier than that of the squash commit.
		return slices.IndexFunc(events, func(e Event) bool { return isFree(e) && e.key == declared.key && !e.Time.After(committed) })
	}
	return -1
}

// isSquashedAgain reports whether an outcome in a squash commit is among the events already,
// as when one branch was squashed twice.
func isSquashedAgain(declared Event, squash commit, events []Event) bool {
	return !declared.Time.Equal(squash.Time) && slices.ContainsFunc(events, func(e Event) bool {
		return e.key == declared.key && e.Outcome == declared.Outcome && e.Time.Equal(declared.Time) && e.Commit != string(squash.ID)
	})
}

// withFullID returns commit n's trailer with a short task id such as T1 expanded to LIST/T1. LIST is taken from
// the commit's history row, or from a box that the commit ticked.
func (p *past) withFullID(trailer history.Declaration, n int, events []Event) history.Trailers {
	if !p.now.Plans.OfLists() {
		return history.Trailers{trailer}
	}
	task, _ := trailer.Task()
	for _, e := range events {
		if e.Time.Equal(p.commits[n].Time) && strings.HasSuffix(e.key, "/"+plan.TaskKey(task)) {
			trailer.TaskID = e.ID
			return history.Trailers{trailer}
		}
	}
	return history.Trailers{trailer}.InFull(p.ticked[n], p.now.Plans)
}

// withCompletions links each completed plan to its last SUCCESS event, or adds such an event. The plan's
// completion time becomes the event's, which is more exact.
func (p *past) withCompletions(events []Event) []Event {
	successes := map[string][]int{}
	for i, e := range events {
		if e.Outcome == history.Success {
			successes[e.key] = append(successes[e.key], i)
		}
	}
	previous := map[string]time.Time{}
	for _, c := range p.completions {
		key, match := plan.TaskKey(c.plan.ID.String()), -1
		for _, i := range successes[key] {
			e := events[i]
			fits := e.completion == nil && !e.Time.Before(previous[key]) && !c.isBefore(e)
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
		case events[match].lacksZone && !c.inherited:
			events[match].Time = c.time
		}
		e := &events[match]
		if c.plan.InList {
			e.Text = cmp.Or(e.Text, c.plan.Title)
		}
		e.completion = c
		if e.Time.Equal(c.time) {
			e.Commit, e.number = string(p.commits[c.number].ID), c.number
		}
		c.time, previous[key] = e.Time, e.Time
	}
	return events
}

// isBefore reports whether the plan was completed before e, even if e's time zone is unknown.
func (c *completion) isBefore(e Event) bool {
	if e.lacksZone {
		e.Time = e.Time.Add(-maxZoneOffset)
	}
	return !c.time.IsZero() && c.time.Before(e.Time)
}
