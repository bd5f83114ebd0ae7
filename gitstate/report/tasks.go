package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// A run is a Task while its events are gathered.
type run struct {
	Task
	key    string
	first  time.Time // of its events
	after  time.Time // the end of the task's run before this one
	end    int       // the index of its last event
	number int       // of the last commit that tells of one
	streak []Event
	ending *completion
}

// runs groups events by task, in the order in which the groups end. An id comes
// back in a later milestone, or after a revert, so a completion ends its group.
func (p *past) runs(events []Event, open map[string]plan.Plan) []*run {
	var runs []*run
	latest := map[string]*run{}
	for i, e := range events {
		r := latest[e.key]
		if e.IsNote() {
			if r != nil {
				r.streak = nil
			}
			continue
		}
		if r == nil || r.ending != nil || r.State == Done {
			next := &run{Task: Task{Plan: Plan{ID: e.ID}}, key: e.key, first: e.Time}
			if r != nil {
				next.after = r.Last
			}
			r, latest[e.key], runs = next, next, append(runs, next)
		}
		r.add(e, open)
		r.end, r.number = i, max(r.number, e.number)
	}
	slices.SortFunc(runs, func(a, b *run) int { return a.end - b.end })

	signs := slices.Clone(p.planning)
	for _, e := range events {
		signs = append(signs, e.Time)
	}
	slices.SortFunc(signs, time.Time.Compare)
	for _, commits := range p.work {
		slices.SortFunc(commits, time.Time.Compare)
	}
	for _, r := range runs {
		if i, _ := slices.BinarySearchFunc(signs, r.firstWork(p.work[r.key]), time.Time.Compare); i > 0 {
			r.Started, r.Seconds = signs[i-1], r.Last.Unix()-signs[i-1].Unix()
		}
	}
	forgetSharedTime(runs)
	return runs
}

// forgetSharedTime gives no time to the boxes that one commit ticked together,
// since git cannot say how long each took.
func forgetSharedTime(runs []*run) {
	together := map[git.ID][]*run{}
	for _, r := range runs {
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

func (r *run) add(e Event, open map[string]plan.Plan) {
	pending, isOpen := open[e.key]
	r.Last, r.State, r.Title = e.Time, Open, cmp.Or(r.Title, pending.Title)
	if e.Outcome != skipped {
		r.Attempts++
	}
	if e.Failed() {
		r.Failures, r.streak = r.Failures+1, append(r.streak, e)
		return
	}
	switch r.streak = nil; {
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

// firstWork returns the time of the run's first event, or of an earlier commit
// that names its task, as "feat(02-01): …" does.
func (r *run) firstWork(commits []time.Time) time.Time {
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

// stuck returns the runs that end in failures: those at an open plan, and those
// at another task, unless a plan has been completed since.
func stuck(runs []*run, open map[string]plan.Plan) []Stuck {
	found, movedOn := []Stuck{}, false
	for _, r := range slices.Backward(runs) {
		if _, isPlan := open[r.key]; len(r.streak) > 0 && (isPlan || !movedOn) {
			found = append(found, Stuck{r.Plan, r.streak})
		}
		movedOn = movedOn || r.ending != nil
	}
	return found
}
