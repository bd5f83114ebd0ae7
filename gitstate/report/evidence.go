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
	// Unchecked is set if the checks also pass without the project's source files, so that
	// they prove nothing about the work.
	Unchecked bool     `json:"unchecked,omitempty"`
	Agent     string   `json:"agent,omitempty"`
	CostUSD   *float64 `json:"cost_usd"`
	Flags     []Flag   `json:"flags"`
	// Partial is set if a shallow clone may lack some of the work, and so its
	// flags and checks.
	Partial bool `json:"partial,omitempty"`

	// TestsChanged is the agent's reason for changing what tests expect. PutBack lists the
	// test files whose earlier versions failed on the new code.
	TestsChanged string   `json:"tests_changed,omitempty"`
	PutBack      []string `json:"put_back,omitempty"`
	// NoChange is the agent's reason for changing nothing.
	NoChange string `json:"no_change,omitempty"`
	// AgentNotes are the agent's notes on what it assumed, decided or left undone.
	AgentNotes []string `json:"agent_notes,omitempty"`

	spans []git.Span
	// line has the commits of the spans' first-parent lines.
	line []git.ID
}

// Spans returns the work as ranges of commits, oldest first.
func (e *Evidence) Spans() []git.Span { return e.spans }

// NoEvidence returns the Evidence of a task that nobody has worked on.
func NoEvidence() *Evidence {
	return &Evidence{Commits: []string{}, Files: []string{}, Checks: []string{}, Flags: []Flag{}}
}

// Unjudged returns the warning that flags may be missing, because git could not read some
// commits.
func Unjudged(err error) Doubt {
	return Doubt{Path: ".git", Message: "flags may be missing: " + err.Error()}
}

// A Focus narrows the search for Evidence.
type Focus struct {
	// Tasks reports whether to gather Evidence for the task with an id, complete or not.
	Tasks func(id string) bool
	// Open names a step to include, even if it has had no attempt.
	Open string
	// Commits, if set, limits the Evidence to these commits.
	Commits map[git.ID]bool
}

// An inquiry gathers the Evidence of a project's tasks.
type inquiry struct {
	Source
	*lineage
	now *plan.Tree
}

// addEvidence fills in the Evidence of each task.
func (q inquiry) addEvidence(histories []*taskHistory, open map[string]plan.Plan, since time.Time) error {
	q.learnTasks(histories, open)
	var credits []credit
	previous := map[string]int{}
	for _, r := range histories {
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
			// Agents' notes are kept for other steps too, such as planning a phase.
			r.AgentNotes = q.remarksOn(q.creditFor(r, after, end)).Notes
		}
	}
	if err := q.gather(credits); err != nil {
		return err
	}
	return q.lookAgain(credits)
}

// withinClone marks work as partial if it may have begun before a shallow clone's oldest
// commit. That commit gets no credit, since it only appears to complete the plans that were
// complete by then.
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

// gather fills in the files and flags of all the credits, with one git process.
func (q inquiry) gather(credits []credit) error {
	var requests []gather.Request
	var askers [][]credit
	for _, c := range credits {
		c.Evidence = q.recorded(c)
		request := gather.Request{Spans: c.spans, Work: q.workOf(c)}
		switch last := len(requests) - 1; {
		case len(c.spans) == 0:
		case last >= 0 && request.IsSame(requests[last]): // boxes that were ticked together
			askers[last] = append(askers[last], c)
		default:
			requests = append(requests, request)
			askers = append(askers, []credit{c})
		}
	}
	return gather.Each(q.Repo, requests, func(i int, result gather.Result) {
		files, added, removed := []string{}, 0, 0
		for _, file := range result.Files {
			if !q.isState(file.Path) {
				files = append(files, file.Path)
				added += file.Added
				removed += file.Removed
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
		e.Agent = landed.Agent
		e.PutBack = append(e.PutBack, landed.PutBack...)
		if c.ending != nil && landed.last() >= q.end(c.taskHistory) {
			e.Checks = append(e.Checks, landed.Checks...)
			e.Unchecked = e.Unchecked || landed.Unchecked
		}
		// The cost belongs to the step that was attempted, not to others that landed with it.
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

func (r *taskHistory) isCalled(task string) bool {
	return plan.TaskKey(task) == r.key || plan.TaskKey(task) == r.formerKey()
}

// isState reports whether a file is a plan, STATE.md or the settings. Changes to these do not
// count as work.
func (q inquiry) isState(file string) bool { return q.now.IsState(file) || file == settingsFile }

// workOf says how to judge the work on a task.
func (q inquiry) workOf(c credit) evidence.Work {
	var work evidence.Work
	if c.ending != nil && c.ending.plan.Groups {
		return work // it has no work of its own, and is ticked with its last child
	}
	work.NoChange = c.NoChange
	for _, landed := range c.landings {
		work.Flaky = work.Flaky || landed.Flaky
		work.Checks = append(work.Checks, landed.Checks...)
		work.Dir = landed.Dir
		work.During = ""
		if !c.isCalled(landed.Step) && !slices.ContainsFunc(landed.Carried, c.isCalled) {
			work.During = landed.Step
		}
	}
	if len(c.landings) > 0 || c.wasPlanned() && !c.partial {
		work.IsState = q.isState
	}
	return work
}

// withOpen adds an empty history for the step that Open names, if it has none that is still
// open.
func (f *Focus) withOpen(histories []*taskHistory, open map[string]plan.Plan) []*taskHistory {
	if f == nil || f.Open == "" {
		return histories
	}
	key := plan.TaskKey(f.Open)
	if slices.ContainsFunc(histories, func(r *taskHistory) bool { return r.key == key && r.ending == nil && r.State != Done }) {
		return histories
	}
	return append(histories, &taskHistory{Task: Task{Plan: Plan{f.Open, open[key].Title}, State: Open}, key: key})
}
