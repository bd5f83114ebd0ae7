package report

import (
	"path"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
)

const settingsFile = ".gsd-state.yml"

// A Flag is something in a completion that a person should look at.
type Flag = evidence.Flag

// Evidence is what git holds of the work on a task. The lists that JSON always has are never nil.
type Evidence struct {
	// Commits are oldest first.
	Commits []string `json:"commits"`
	// Files are those that they changed, but for plans and state. Added and
	// Removed count their lines.
	Files   []string `json:"files"`
	Added   int      `json:"added"`
	Removed int      `json:"removed"`
	// Checks are those that passed when a run landed the completion.
	Checks []string `json:"checks"`
	// Unchecked is set if they pass without the project's source files too, and so say nothing of the work.
	Unchecked bool     `json:"unchecked,omitempty"`
	Agent     string   `json:"agent,omitempty"`
	CostUSD   *float64 `json:"cost_usd"`
	Flags     []Flag   `json:"flags"`
	// Partial is set if a shallow clone may lack some of the work, and so its
	// flags and checks.
	Partial bool `json:"partial,omitempty"`

	// TestsChanged is the agent's reason for changing what tests expect, and PutBack
	// are the files with which the checks as they were failed.
	TestsChanged string   `json:"tests_changed,omitempty"`
	PutBack      []string `json:"put_back,omitempty"`
	// NoChange is its reason for changing nothing.
	NoChange string `json:"no_change,omitempty"`
	// AgentNotes are what it assumed, decided or left.
	AgentNotes []string `json:"agent_notes,omitempty"`

	spans []git.Span
	// line has the commits of the spans' first-parent lines.
	line []git.ID
}

// Spans returns the commits as changes, oldest first.
func (e *Evidence) Spans() []git.Span { return e.spans }

// NoEvidence returns that of a task that nobody has worked on.
func NoEvidence() *Evidence {
	return &Evidence{Commits: []string{}, Files: []string{}, Checks: []string{}, Flags: []Flag{}}
}

// Unjudged is the doubt that is left when git cannot read what completions changed.
func Unjudged(err error) Doubt {
	return Doubt{Path: ".git", Message: "flags may be missing: " + err.Error()}
}

// A Focus narrows the search for Evidence.
type Focus struct {
	// Tasks picks by their id those that get any, complete or not.
	Tasks func(id string) bool
	// Open names a step to tell of, even if it has had no attempt.
	Open string
	// Commits, if set, are all that may count.
	Commits map[git.ID]bool
}

// An inquiry gathers the Evidence of a project's tasks.
type inquiry struct {
	Source
	*lineage
	now *plan.Tree
}

// addEvidence gives each run its Evidence.
func (q inquiry) addEvidence(runs []*run, open map[string]plan.Plan, since time.Time) error {
	q.learnTasks(runs, open)
	var credits []credit
	previous := map[string]int{}
	for _, r := range runs {
		r.Evidence = NoEvidence()
		after, end := previous[r.key], q.end(r)
		if end == 0 {
			continue
		}
		previous[r.key] = end
		wanted := r.State == Complete && !r.Last.Before(since)
		if q.Focus != nil {
			wanted = q.Focus.Tasks(r.ID)
		}
		if wanted {
			credits = append(credits, q.withinClone(q.creditFor(r, after, end), end))
		} else if r.State != Complete && len(q.landingsOf(r)) > 0 {
			// What was assumed in planning a phase matters as much as in doing it.
			r.AgentNotes = q.remarksOn(q.creditFor(r, after, end)).Notes
		}
	}
	if err := q.gather(credits); err != nil {
		return err
	}
	return q.lookAgain(credits)
}

// withinClone marks work that may have begun beyond the edge of a shallow clone.
// The commit at that edge only seems to complete all that was complete by then.
func (q inquiry) withinClone(c credit, end int) credit {
	if c.ending == nil || len(c.landings) > 0 {
		return c
	}
	if q.Repo.IsShallow(q.commit(end).ID) {
		c.numbers, c.partial = nil, true
		return c
	}
	edge := c.ending.written
	if !q.Repo.IsShallow(edge.commit) || !q.mayCount(edge.commit) || q.isMergeOfBranch(end) {
		return c
	}
	for n := edge.number + 1; n < end; n++ {
		if q.completes[n] || q.landedBy[n] != nil {
			return c
		}
	}
	c.partial = true
	return c
}

func (q inquiry) mayCount(commit git.ID) bool {
	return q.Focus == nil || q.Focus.Commits == nil || q.Focus.Commits[commit]
}

// gather has git compare the commits of all at once.
func (q inquiry) gather(credits []credit) error {
	var requests []gather.Request
	var askers [][]credit
	for _, c := range credits {
		c.Evidence = q.recorded(c)
		request := gather.Request{Spans: c.spans, Change: q.changeOf(c)}
		switch last := len(requests) - 1; {
		case len(c.spans) == 0:
		case last >= 0 && request.IsSame(requests[last]): // boxes that were ticked together
			askers[last] = append(askers[last], c)
		default:
			requests, askers = append(requests, request), append(askers, []credit{c})
		}
	}
	return gather.Each(q.Repo, requests, func(i int, result gather.Result) {
		files, added, removed := []string{}, 0, 0
		for _, file := range result.Files {
			if !q.isState(file.Path) {
				files, added, removed = append(files, file.Path), added+file.Added, removed+file.Removed
			}
		}
		for _, c := range askers[i] {
			c.Files, c.Added, c.Removed = files, added, removed
			if c.ending != nil {
				c.Flags = result.Flags
			}
		}
	})
}

// recorded returns what the commits themselves say of some work.
func (q inquiry) recorded(c credit) *Evidence {
	e := NoEvidence()
	c.numbers = slices.DeleteFunc(slices.Clone(c.numbers), func(n int) bool { return !q.mayCount(q.commit(n).ID) })
	e.spans, e.Partial = q.spans(c.numbers), c.partial
	for _, n := range c.numbers {
		e.Commits = append(e.Commits, string(q.commit(n).ID))
	}
	for _, span := range e.spans {
		at := len(e.line)
		for n := q.numbers[span.To]; q.commit(n).ID != span.From; n = q.parent(n) {
			e.line = slices.Insert(e.line, at, q.commit(n).ID)
		}
	}
	remarks := q.remarksOn(c)
	e.TestsChanged, e.NoChange, e.AgentNotes = remarks.TestsChanged, remarks.NoChange, remarks.Notes
	for _, landed := range c.landings {
		e.Agent, e.PutBack = landed.Agent, append(e.PutBack, landed.PutBack...)
		if c.ending != nil && landed.last() >= q.end(c.run) {
			e.Checks = append(e.Checks, landed.Checks...)
			e.Unchecked = e.Unchecked || landed.Unchecked
		}
		// What landed with another step cost nothing more.
		if landed.CostUSD != nil && c.isCalled(landed.Step) {
			e.CostUSD = new(e.cost() + *landed.CostUSD)
		}
	}
	return e
}

// remarksOn reads what agents said in the commits of some work.
func (q inquiry) remarksOn(c credit) history.Remarks {
	var messages []string
	for _, n := range c.numbers {
		brought := []int{n}
		if q.landedBy[n] == nil && q.isMergeOfBranch(n) {
			brought = q.between(q.parent(n), n)
		}
		for _, n := range brought {
			messages = append(messages, q.commit(n).Message)
		}
	}
	return history.RemarksOn(func(id string) bool { return c.isCalled(id) || plan.TaskKey(id) == path.Base(c.key) }, messages...)
}

func (e *Evidence) cost() float64 {
	if e.CostUSD == nil {
		return 0
	}
	return *e.CostUSD
}

func (r *run) isCalled(task string) bool {
	return plan.TaskKey(task) == r.key || plan.TaskKey(task) == r.formerKey()
}

// isState counts the settings too, since they are no work either.
func (q inquiry) isState(file string) bool { return q.now.IsState(file) || file == settingsFile }

// changeOf says how to judge the work on a task.
func (q inquiry) changeOf(c credit) evidence.Change {
	var change evidence.Change
	if c.ending != nil && c.ending.plan.Groups {
		return change // it has no work of its own, and is ticked with its last child
	}
	change.NoChange = c.NoChange
	for _, landed := range c.landings {
		change.Flaky = change.Flaky || landed.Flaky
		change.Checks, change.Dir, change.During = append(change.Checks, landed.Checks...), landed.Dir, ""
		if !c.isCalled(landed.Step) && !slices.ContainsFunc(landed.Carried, c.isCalled) {
			change.During = landed.Step
		}
	}
	if len(c.landings) > 0 || c.wasPlanned() && !c.partial {
		change.IsState = q.isState
	}
	return change
}

// withOpen adds a run for the open step in focus, if that has none.
func (f *Focus) withOpen(runs []*run, open map[string]plan.Plan) []*run {
	if f == nil || f.Open == "" {
		return runs
	}
	key := plan.TaskKey(f.Open)
	if slices.ContainsFunc(runs, func(r *run) bool { return r.key == key && r.ending == nil && r.State != Done }) {
		return runs
	}
	return append(runs, &run{Task: Task{Plan: Plan{f.Open, open[key].Title}, State: Open}, key: key})
}
