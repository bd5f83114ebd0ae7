package report

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// Evidence is what a task's commits show: the files changed, the checks passed, the cost and any warnings.
// Commits, Files, Checks and Flags are never nil.
type Evidence struct {
	// Commits are the ids of the task's commits, oldest first.
	Commits []string `json:"commits"`
	// Files are the changed files, apart from plans, STATE.md and the like. Added and Removed count changed lines.
	Files   []string `json:"files"`
	Added   int      `json:"added"`
	Removed int      `json:"removed"`
	// Checks are the commands that passed when "gsd-state run" landed the completed task.
	Checks []string `json:"checks"`
	// Unchecked is set if the checks also pass without the project's source files, so that
	// they prove nothing about the work.
	Unchecked bool            `json:"unchecked,omitempty"`
	Agent     string          `json:"agent,omitempty"`
	CostUSD   *float64        `json:"cost_usd"`
	Flags     []evidence.Flag `json:"flags"`
	// Partial is set if a shallow clone may lack some of the task's commits, so that Flags and Checks may be
	// incomplete.
	Partial bool `json:"partial,omitempty"`

	// TestsChanged is the agent's reason for changing what tests expect. PutBack lists the
	// test files whose earlier versions failed on the new code.
	TestsChanged string   `json:"tests_changed,omitempty"`
	PutBack      []string `json:"put_back,omitempty"`
	// NoChange is the agent's reason for changing nothing.
	NoChange string `json:"no_change,omitempty"`
	// AgentNotes are the agent's notes on what it assumed, decided or left undone.
	AgentNotes []string `json:"agent_notes,omitempty"`

	// Spans are the task's commit ranges, oldest first.
	Spans []git.Span `json:"-"`
	// firstParents are the task's commits without those of merged branches, oldest first.
	firstParents []git.ID
	// subjects has the subject line of each of the task's commits.
	subjects []string
}

func noEvidence() Evidence {
	return Evidence{Commits: []string{}, Files: []string{}, Checks: []string{}, Flags: []evidence.Flag{}}
}

// FlagsMayBeMissing returns the notice that a report may lack warnings, because git failed to read some commits.
func FlagsMayBeMissing(err error) Doubt {
	return Doubt{Path: ".git", Message: "flags may be missing: " + err.Error()}
}

// An evidenceFinder finds each task's commits, and what they changed.
type evidenceFinder struct {
	*past
	repo *git.Repo
	Options
}

// addEvidence finds the commits, changed files and warnings of each task that the report's Options select.
func (f evidenceFinder) addEvidence(tasks []*Task, open map[string]plan.Plan) error {
	var wanted []*Task
	previousEnd := map[string]int{}
	// standing has, by id, the latest completed Task of each plan that has not been reopened.
	standing := map[string]*Task{}
	for _, t := range tasks {
		if _, isOpen := open[t.key]; t.completion != nil && !isOpen {
			standing[t.key] = t
		}
		after, end := previousEnd[t.key], f.endOfWork(t)
		if end == 0 {
			continue
		}
		previousEnd[t.key] = end
		if f.wants(t) {
			f.findWork(t, after, end)
			f.markPartial(t, end)
			wanted = append(wanted, t)
		} else if t.State != Complete && len(f.landingsOf(t)) > 0 {
			// For a landed step that completes no plan, such as planning a phase, read only the agent's notes.
			f.findWork(t, after, end)
			t.AgentNotes = f.remarksOn(t, t.numbers).Notes
		}
	}
	if err := f.gather(wanted); err != nil {
		return err
	}
	return f.reconsiderNoWork(wanted, standing)
}

func (f evidenceFinder) wants(t *Task) bool {
	if f.Focus != nil {
		return f.Focus.Tasks(t.ID)
	}
	return t.State == Complete && !t.Last.Before(f.Since)
}

func (f evidenceFinder) isInFocus(n int) bool {
	return f.Focus == nil || f.Focus.Commits == nil || f.Focus.Commits[f.commits[n].ID]
}

// markPartial sets t.Partial if the task may have begun before a shallow clone's oldest commit. That commit is no
// task's work, since it only appears to complete the plans that were complete by then.
func (f evidenceFinder) markPartial(t *Task, end int) {
	if t.completion == nil || len(t.landings) > 0 {
		return
	}
	if f.repo.IsShallow(f.commits[end].ID) {
		t.numbers, t.Partial = nil, true
		return
	}
	written := t.completion.written
	if !f.repo.IsShallow(f.commits[written].ID) || !f.isInFocus(written) || f.isMergeOfBranch(end) {
		return
	}
	// The task began within this clone if, before it ended, another task was completed or a run landed work.
	between := f.commits[min(written+1, end):end]
	t.Partial = !slices.ContainsFunc(between, func(c commit) bool { return c.completesTask || c.landing != nil })
}

// gather fills in the Evidence of tasks whose commits have been found, with one git process.
func (f evidenceFinder) gather(tasks []*Task) error {
	for _, t := range tasks {
		t.Evidence = f.readMessages(t)
	}
	tasks = seq.Filter(tasks, func(t *Task) bool { return len(t.Spans) > 0 })
	return gather.Each(f.repo, seq.Map(tasks, f.requestFor), f.isState, func(i int, result gather.Result) {
		t := tasks[i]
		t.Files, t.Added, t.Removed = result.Files, result.Added, result.Removed
		if t.completion != nil {
			t.Flags = result.Flags
		}
	})
}

// readMessages returns what a task's commit messages say: the agent, cost, checks and notes.
func (f evidenceFinder) readMessages(t *Task) Evidence {
	e := noEvidence()
	numbers := seq.Filter(t.numbers, f.isInFocus)
	for _, n := range numbers {
		subject, _, _ := strings.Cut(f.commits[n].Message, "\n")
		e.Commits = append(e.Commits, string(f.commits[n].ID))
		e.subjects = append(e.subjects, subject)
	}
	e.Spans, e.Partial = f.spans(numbers), t.Partial
	for _, span := range e.Spans {
		at := len(e.firstParents)
		for n := f.numbers[span.To]; f.commits[n].ID != span.From; n = f.commits[n].parent {
			e.firstParents = slices.Insert(e.firstParents, at, f.commits[n].ID)
		}
	}
	remarks := f.remarksOn(t, numbers)
	e.TestsChanged, e.NoChange, e.AgentNotes = remarks.TestsChanged, remarks.NoChange, remarks.Notes
	cost := 0.0
	for _, landed := range t.landings {
		e.Agent = landed.Agent
		e.PutBack = append(e.PutBack, landed.PutBack...)
		if t.completion != nil && landed.tip >= f.endOfWork(t) {
			e.Checks = append(e.Checks, landed.Checks...)
			e.Unchecked = e.Unchecked || landed.Unchecked
		}
		// If one attempt completed several tasks, its cost counts only for the task that the agent was given.
		if landed.CostUSD != nil && t.isCalled(landed.Step) {
			cost += *landed.CostUSD
			e.CostUSD = &cost
		}
	}
	return e
}

// remarksOn reads the agents' notes and reasons about a task from the messages of some commits, and of the
// branches that those commits merge.
func (f evidenceFinder) remarksOn(t *Task, numbers []int) history.Remarks {
	var messages []string
	for _, n := range numbers {
		merged := []int{n}
		if f.commits[n].landing == nil && f.isMergeOfBranch(n) {
			merged = f.between(f.commits[n].parent, n)
		}
		for _, n := range merged {
			messages = append(messages, f.commits[n].Message)
		}
	}
	return history.RemarksOn(func(id string) bool { return t.isCalled(id) || plan.TaskKey(id) == path.Base(t.key) }, messages...)
}

// isState reports whether a file is a plan, STATE.md or the settings. Changes to these do not
// count as work.
func (f evidenceFinder) isState(file string) bool {
	return f.now.Plans.IsState(file) || file == project.SettingsFile
}

// requestFor returns the request with which package gather finds a task's changed files and warnings.
func (f evidenceFinder) requestFor(t *Task) gather.Request {
	request := gather.Request{Spans: t.Spans}
	if t.completion != nil && t.completion.plan.Groups {
		return request // a checkbox with sub-tasks has no work of its own, and is ticked with the last of them
	}
	request.NoChange = t.NoChange
	for _, landed := range t.landings {
		request.Flaky = request.Flaky || landed.Flaky
		request.Checks = append(request.Checks, landed.Checks...)
		request.Dir = landed.Dir
		request.During = ""
		if !t.isCalled(landed.Step) && !slices.ContainsFunc(landed.Carried, t.isCalled) {
			request.During = landed.Step
		}
	}
	if len(t.landings) > 0 || t.wasPlanned() && !t.Partial {
		request.IsState = f.isState
	}
	return request
}

// maxWaveCommits is how many commits before or after a plan's SUMMARY are searched for the plan's work. A GSD wave
// of plans is short, and the search should not grow with the history.
const maxWaveCommits = 50

// reconsiderNoWork rechecks each completed plan that got the warning "no-work", by reading its PLAN file. The plan
// may have asked for no change. Or several plans ran side by side, and their summaries were committed together,
// before or after the work. The plan's work is then the later commits that name it, or the earlier commits that
// changed its files.
func (f evidenceFinder) reconsiderNoWork(tasks []*Task, standing map[string]*Task) error {
	var extended []*Task
	var searches []fileSearch
	for _, t := range tasks {
		if !t.hasFlag(evidence.NoWork) || t.completion.plan.Summary.Path == "" {
			continue
		}
		// Read the PLAN file as it was before the work began.
		file := path.Join(f.now.Plans.Source.Dir, t.completion.plan.Path())
		planned, err := gather.Planned(f.repo, t.Spans[0].From, file, f.now.Project.Owner(), f.isState)
		if err != nil {
			return err
		}
		end := t.numbers[len(t.numbers)-1]
		later := f.mentionsOf(t, end, end+maxWaveCommits)
		switch {
		case planned.NoWork:
			t.Flags = seq.Filter(t.Flags, func(flag evidence.Flag) bool { return flag.Kind != evidence.NoWork })
		case len(t.landings) > 0:
		case len(later) > 0 && standing[t.key] == t:
			t.numbers = append(t.numbers, later...)
			extended = append(extended, t)
		case len(planned.Files) > 0:
			searches = append(searches, fileSearch{t, planned.Files, f.probableWork(t, max(t.completion.written, end-maxWaveCommits), end)})
		}
	}
	found, err := f.addCommitsByFile(searches)
	if err != nil {
		return err
	}
	return f.gather(append(extended, found...))
}

// A fileSearch looks among some commits for those that changed one of a plan's files.
type fileSearch struct {
	task    *Task
	files   []string
	numbers []int
}

// addCommitsByFile adds to each search's task the commits that changed a file which its plan lists. It returns the
// tasks that gained commits.
func (f evidenceFinder) addCommitsByFile(searches []fileSearch) (extended []*Task, err error) {
	var candidates []int
	for _, search := range searches {
		candidates = append(candidates, search.numbers...)
	}
	spans := f.spans(seq.Distinct(candidates))
	changed := map[git.ID][]git.FileDiff{}
	err = f.repo.Diffs(spans, func(i int, files []git.FileDiff) error {
		changed[spans[i].To] = files
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, search := range searches {
		isPlanned := func(d git.FileDiff) bool { return slices.Contains(search.files, d.Path) }
		own := seq.Filter(search.numbers, func(n int) bool { return slices.ContainsFunc(changed[f.commits[n].ID], isPlanned) })
		if len(own) > 0 {
			search.task.numbers = seq.Distinct(append(own, search.task.numbers...))
			slices.Sort(search.task.numbers)
			extended = append(extended, search.task)
		}
	}
	return extended, nil
}
