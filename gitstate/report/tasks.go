package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// tasksOf groups events into Tasks, ordered by their last event. An event after a plan's completion starts a new
// Task, since the same id can come back in a later milestone or after a revert.
func tasksOf(events []Event, open map[string]plan.Plan) []*Task {
	var tasks []*Task
	latest, lastEvent := map[string]*Task{}, map[*Task]int{}
	for i, e := range events {
		t := latest[e.key]
		if e.IsNote() {
			if t != nil {
				t.streak = nil
			}
			continue
		}
		if t == nil || t.hasEnded() {
			t = &Task{Plan: Plan{ID: e.ID}, Evidence: noEvidence(), key: e.key, previous: t}
			latest[e.key] = t
			tasks = append(tasks, t)
		}
		t.add(e, open)
		lastEvent[t] = i
	}
	slices.SortFunc(tasks, func(a, b *Task) int { return lastEvent[a] - lastEvent[b] })
	return tasks
}

func (t *Task) add(e Event, open map[string]plan.Plan) {
	pending, isOpen := open[e.key]
	t.events = append(t.events, e)
	t.Last, t.State, t.Title = e.Time, Open, cmp.Or(t.Title, pending.Title)
	if e.Outcome != history.Skipped {
		t.Attempts++
	}
	if e.Outcome.Failed() {
		t.Failures++
		t.streak = append(t.streak, e)
		return
	}
	t.streak = nil
	switch {
	case e.completion != nil:
		t.completion, t.State = e.completion, Complete
		t.ID, t.Title = t.completion.plan.ID.String(), cmp.Or(t.completion.plan.Title, e.Text)
		if t.completion.reopened {
			t.State = Reopened
		}
	case e.Outcome == history.Skipped:
		t.State = Skipped
	case !isOpen:
		t.State, t.Title = Done, e.Text
	}
}

func (t *Task) hasEnded() bool { return t.completion != nil || t.State == Done }

// wasPlanned reports whether the task's plan was committed before it was complete. If not,
// there is no telling where the work on it began.
func (t *Task) wasPlanned() bool {
	return t.completion != nil && t.completion.plan.Was != (plan.ID{}) && t.completion.written < t.completion.number
}

// formerKey returns the normalised id that the task had while it was open. That differs from t.key if the commit
// that ticked the task's box also reworded it.
func (t *Task) formerKey() string {
	if t.completion == nil || t.completion.plan.Was == (plan.ID{}) {
		return t.key
	}
	return plan.TaskKey(t.completion.plan.Was.String())
}

func (t *Task) isCalled(id string) bool {
	return plan.TaskKey(id) == t.key || plan.TaskKey(id) == t.formerKey()
}

// setStartTimes estimates when each task began: at the last outcome, or change to a plan, before the task's first
// commit or event.
func (p *past) setStartTimes(tasks []*Task, events []Event) {
	activity := slices.Clone(p.listsExtended)
	for _, e := range events {
		activity = append(activity, e.Time)
	}
	// mentioned has the times of the commits that name each task, as "feat(02-01): …" does.
	mentioned := map[string][]time.Time{}
	for _, c := range p.commits {
		if slices.ContainsFunc(c.Changes, func(change git.BlobDiff) bool { return p.planFiles[change.Path] }) {
			activity = append(activity, c.Time)
			continue
		}
		for _, id := range history.TasksOf(c.Message) {
			mentioned[plan.TaskKey(id)] = append(mentioned[plan.TaskKey(id)], c.Time)
		}
	}
	slices.SortFunc(activity, time.Time.Compare)

	boxesTicked := map[int]int{}
	for _, t := range tasks {
		boxesTicked[t.tickedIn()]++
	}
	for _, t := range tasks {
		if t.tickedIn() > 0 && boxesTicked[t.tickedIn()] > 1 {
			continue // one commit ticked several boxes, so the time that each took is unknown
		}
		if i, _ := slices.BinarySearchFunc(activity, p.firstWork(t, mentioned[t.key]), time.Time.Compare); i > 0 {
			t.startAt(activity[i-1])
		}
	}
}

func (t *Task) startAt(start time.Time) { t.Started, t.Seconds = start, t.Last.Unix()-start.Unix() }

// tickedIn returns the commit that ticked the task's box, or 0 if the task has no ticked box.
func (t *Task) tickedIn() int {
	if t.completion == nil || t.completion.plan.Summary.Path != "" {
		return 0
	}
	return t.completion.number
}

// firstWork returns the time of the task's first event, or of an earlier commit that names the task. Such a commit
// must follow the writing of the plan, and the end of any earlier task with the same id.
func (p *past) firstWork(t *Task, mentions []time.Time) time.Time {
	var after time.Time
	if t.previous != nil {
		after = t.previous.Last
	}
	if t.completion != nil {
		if written := p.commits[t.completion.written].Time; written.After(after) && written.Before(t.Last) {
			after = written
		}
	}
	first := t.events[0].Time
	for _, mention := range mentions {
		if mention.After(after) && mention.Before(first) {
			first = mention
		}
	}
	return first
}

// stuck returns the tasks whose last attempts failed. A step that is not an open plan, such as planning a phase,
// is dropped once a later plan is completed, or its own plan is removed.
func (p *past) stuck(tasks []*Task, open map[string]plan.Plan) []Stuck {
	found, hasMovedOn := []Stuck{}, false
	for _, t := range slices.Backward(tasks) {
		_, isOpenPlan := open[t.key]
		isRemoved := !p.removed[t.key].Before(t.Last)
		if len(t.streak) > 0 && (isOpenPlan || !hasMovedOn && !isRemoved) {
			found = append(found, Stuck{t.Plan, t.streak})
		}
		hasMovedOn = hasMovedOn || t.completion != nil
	}
	return found
}
