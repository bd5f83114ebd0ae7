package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A taskHistory is a Task with the bookkeeping that is needed while its events are collected.
type taskHistory struct {
	Task
	key    string
	first  time.Time // of its events
	after  time.Time // the end of the same task's previous history
	end    int       // the index of its last event
	number int       // the number of the last commit among its events
	streak []Event
	ending *completion
}

// histories groups events by task, in the order in which the groups end. A completion ends its
// group, since the same id can come back in a later milestone or after a revert.
func (p *past) histories(events []Event, open map[string]plan.Plan) []*taskHistory {
	var histories []*taskHistory
	latest := map[string]*taskHistory{}
	for i, e := range events {
		r := latest[e.key]
		if e.IsNote() {
			if r != nil {
				r.streak = nil
			}
			continue
		}
		if r == nil || r.ending != nil || r.State == Done {
			next := &taskHistory{Task: Task{Plan: Plan{ID: e.ID}}, key: e.key, first: e.Time}
			if r != nil {
				next.after = r.Last
			}
			r = next
			latest[e.key] = next
			histories = append(histories, next)
		}
		r.add(e, open)
		r.end, r.number = i, max(r.number, e.number)
	}
	slices.SortFunc(histories, func(a, b *taskHistory) int { return a.end - b.end })

	signs := slices.Clone(p.planning)
	for _, e := range events {
		signs = append(signs, e.Time)
	}
	slices.SortFunc(signs, time.Time.Compare)
	for _, commits := range p.work {
		slices.SortFunc(commits, time.Time.Compare)
	}
	for _, r := range histories {
		if i, _ := slices.BinarySearchFunc(signs, r.firstWork(p.work[r.key]), time.Time.Compare); i > 0 {
			r.Started, r.Seconds = signs[i-1], r.Last.Unix()-signs[i-1].Unix()
		}
	}
	forgetSharedTime(histories)
	return histories
}

// forgetSharedTime gives no time to the boxes that one commit ticked together,
// since git cannot say how long each took.
func forgetSharedTime(histories []*taskHistory) {
	together := map[git.ID][]*taskHistory{}
	for _, r := range histories {
		if r.ending != nil && r.ending.commit != "" && r.ending.plan.Summary.Path == "" {
			together[r.ending.commit] = append(together[r.ending.commit], r)
		}
	}
	for _, boxes := range together {
		for _, r := range boxes {
			if len(boxes) > 1 {
				r.Started, r.Seconds = time.Time{}, 0
			}
		}
	}
}

func (r *taskHistory) add(e Event, open map[string]plan.Plan) {
	pending, isOpen := open[e.key]
	r.Last, r.State, r.Title = e.Time, Open, cmp.Or(r.Title, pending.Title)
	if e.Outcome != skipped {
		r.Attempts++
	}
	if e.Failed() {
		r.Failures++
		r.streak = append(r.streak, e)
		return
	}
	r.streak = nil
	switch {
	case e.completes != nil:
		r.ending, r.State = e.completes, Complete
		r.ID, r.Title = r.ending.plan.ID.String(), cmp.Or(r.ending.plan.Title, e.Text)
		if r.ending.reopened {
			r.State = Reopened
		}
	case e.Outcome == skipped:
		r.State = Skipped
	case !isOpen:
		r.State, r.Title = Done, e.Text
	}
}

// firstWork returns the time of the task's first event, or of an earlier commit that names the
// task, as "feat(02-01): …" does.
func (r *taskHistory) firstWork(commits []time.Time) time.Time {
	from := r.after
	if r.ending != nil && r.ending.written.time.After(from) && r.ending.written.time.Before(r.Last) {
		from = r.ending.written.time
	}
	i, _ := slices.BinarySearchFunc(commits, from.Add(time.Second), time.Time.Compare)
	if i < len(commits) && commits[i].Before(r.first) {
		return commits[i]
	}
	return r.first
}

// stuck returns the tasks whose last attempts failed. A task that is not an open plan counts
// only until some plan is completed after it.
func stuck(histories []*taskHistory, open map[string]plan.Plan) []Stuck {
	found, movedOn := []Stuck{}, false
	for _, r := range slices.Backward(histories) {
		if _, isPlan := open[r.key]; len(r.streak) > 0 && (isPlan || !movedOn) {
			found = append(found, Stuck{r.Plan, r.streak})
		}
		movedOn = movedOn || r.ending != nil
	}
	return found
}
